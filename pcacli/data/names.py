"""Column names: making them unique, matching them, and those that mark a label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from pcacli.errors import Note, PcaError, listing

ROW = "row"
_LABEL_NAMES = frozenset(["index", "idx", "rownames", "class", "label", "target", "unnamed: 0"])
_LAST_WORD_IS_ID = re.compile(r"(?:^|[\W\d_])[iI][dD]$|[a-z]I[dD]$")
_LABEL_ENDINGS = frozenset([*(name[-2:] for name in _LABEL_NAMES), "id"])


def label_names(names: Sequence[str]) -> list[str]:
    """Those that mark their column as a label."""
    likely = [name for name in names if name[-2:].lower() in _LABEL_ENDINGS]  # wide tables have many names
    return [name for name in likely if name.lower() in _LABEL_NAMES or _LAST_WORD_IS_ID.search(name)]


def numbered(count: int) -> tuple[str, ...]:
    return tuple([f"x{number}" for number in range(1, count + 1)])


def is_numbered(name: str) -> bool:
    return name[:1] == "x" and name[1:].isdigit()


def unique(names: Sequence[str], notes: list[Note]) -> tuple[str, ...]:
    """Name the unnamed by position, and turn a second `x` into `x.1`."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return tuple(names)
    result: list[str] = []
    renamed: list[str] = []
    repeats: dict[str, int] = {}
    for position, given in enumerate(names, 1):
        name = stem = given or f"x{position}"
        if stem in repeats or (not given and stem in taken):
            while name in taken:
                repeats[stem] = repeats.get(stem, 0) + 1
                name = f"{stem}.{repeats[stem]}"
            renamed.append(name)
        repeats.setdefault(stem, 0)
        taken.add(name)
        result.append(name)
    if renamed:
        notes.append(Note(f"repeated column names were renamed: {listing(renamed)}"))
    return tuple(result)


def repeated_among(given: Sequence[str], names: Sequence[str]) -> frozenset[str]:
    """Those of the `unique` names that only their order tells apart."""
    if tuple(given) == tuple(names):
        return frozenset()
    uses = Counter(given)
    return frozenset(name for own, name in zip(given, names, strict=True) if own and uses[own] > 1)


def beside_labels(labels: Sequence[str], results: Sequence[str], notes: list[Note]) -> tuple[str, ...]:
    """The names of an output's columns. On a clash, the label gives way."""
    return (*unique([*results, *labels], notes)[len(results) :], *results)


def positions(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Where each wanted name is. Failing an exact match, letter case and accents' encoding do not count."""
    exact = dict(zip(names, range(len(names)), strict=True))
    found = [exact.get(name) for name in wanted]
    if None in found:
        spare = sorted(set(range(len(names))).difference(found))
        folded = {index: _folded(names[index]) for index in spare}
        uses = Counter(folded.values())
        loose = {name: index for index, name in folded.items() if uses[name] == 1}
        found = [
            loose.pop(_folded(n), None) if at is None else at for n, at in zip(wanted, found, strict=True)
        ]
    return found


def picked(specs: Sequence[str], names: Sequence[str], option: str) -> set[str]:
    """The columns that an option's names, comma lists and ranges stand for."""
    where = {_composed(name): index for index, name in enumerate(names)} if specs else {}

    def position(name: str) -> int:
        if (index := where.get(_composed(name.strip()))) is not None:
            return index
        from difflib import get_close_matches

        by_fold = {_folded(known): known for known in names}
        nearest = get_close_matches(_folded(name), by_fold, 1, 0.5)
        hint = (
            f"did you mean '{by_fold[nearest[0]]}'?" if nearest else f"the columns are {listing(names, 12)}"
        )
        raise PcaError(f"{option}: there is no column '{name}'", hint)

    chosen: set[str] = set()
    for spec in specs:
        for item in [spec] if _composed(spec.strip()) in where else filter(None, spec.split(",")):
            ends = [item] if _composed(item.strip()) in where else item.split("..", 1)
            first, last = sorted([position(ends[0]), position(ends[-1])])
            chosen.update(names[first : last + 1])
    return chosen


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name).casefold()


def without(names: tuple[str, ...], unwanted: tuple[str, ...]) -> tuple[str, ...]:
    if names is unwanted:
        return ()
    known = set(unwanted)
    return tuple(name for name in names if name not in known)
