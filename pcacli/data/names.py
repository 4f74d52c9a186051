"""Column names: making them unique, matching them, and those that mark a label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from pcacli.errors import Note, PcaError, listing

ROW = "row"  # the name of a column of row names that has none
_LABEL_NAMES = frozenset(["index", "idx", "rownames", "class", "label", "target", "unnamed: 0"])
_LAST_WORD_IS_ID = re.compile(r"(?:^|[\W\d_])[iI][dD]$|[a-z]I[dD]$")
_TOTAL = (
    r"\W*(grand |sub-? ?)?(totals?|totale|totaal|totalt|sum|summe|summa|somme|suma|(ins)?gesamt|gesamtsumme"
    r"|all|overall|ensemble|razem|итого|всего|合计|合計|总计|総計|합계)\W*"
)
_LABEL_ENDINGS = frozenset([*(name[-2:] for name in _LABEL_NAMES), "id"])


def label_names(names: Sequence[str]) -> list[str]:
    """Those that mark their column as a label."""
    likely = [name for name in names if name[-2:].lower() in _LABEL_ENDINGS]  # wide tables have many names
    return [name for name in likely if name.lower() in _LABEL_NAMES or _LAST_WORD_IS_ID.search(name)]


def says_total(label: str) -> bool:
    """Of a row's whole label. ALL in capitals is rather a kind of leukaemia."""
    return label != "ALL" and not label[-1:].isdigit() and re.fullmatch(_TOTAL, label.lower()) is not None


def numbered(count: int) -> tuple[str, ...]:
    """The names of columns that have none: x1, x2, ..."""
    return tuple([f"x{number}" for number in range(1, count + 1)])


def is_numbered(name: str) -> bool:
    return name.startswith("x") and name[1:].isdigit()


def unique(names: Sequence[str], notes: list[Note]) -> tuple[str, ...]:
    """Name the unnamed by position, and turn a second `x` into `x.1`."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return tuple(names)
    result: list[str] = []
    renamed: list[str] = []
    repeats: dict[str, int] = {}
    for position, given in enumerate(names, 1):
        stem = given or f"x{position}"
        name = stem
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


def output_names(labels: Sequence[str], results: Sequence[str], notes: list[Note]) -> tuple[str, ...]:
    """The labels, then the results. On a clash, the label gives way."""
    results_first = unique([*results, *labels], notes)
    return (*results_first[len(results) :], *results)


def positions(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Where each wanted name is. Failing an exact match, letter case and accents' encoding do not count."""
    exact = dict(zip(names, range(len(names)), strict=True))
    found = [exact.get(name) for name in wanted]
    if None not in found:
        return found
    spare = set(range(len(names))).difference(found)
    folded = {position: _folded(names[position]) for position in spare}
    uses = Counter(folded.values())
    loose = {name: position for position, name in folded.items() if uses[name] == 1}
    for number, name in enumerate(wanted):
        if found[number] is None:
            found[number] = loose.pop(_folded(name), None)
    return found


def names_picked(specs: Sequence[str], names: Sequence[str], option: str) -> set[str]:
    """The columns that an option's names, comma lists, ranges and patterns stand for."""
    if not specs:
        return set()
    where = {_composed(name): position for position, name in enumerate(names)}

    def is_a_name(text: str) -> bool:
        return _composed(text.strip()) in where

    def position_of(name: str) -> int:
        if not is_a_name(name):
            raise PcaError(f"{option}: there is no column '{name}'", _nearest_hint(name, names))
        return where[_composed(name.strip())]

    picked: set[str] = set()
    for spec in specs:
        items = [spec] if is_a_name(spec) else [item for item in spec.split(",") if item]
        for item in items:
            if "*" in item and not is_a_name(item):
                picked.update(_names_like(item, names, option))
                continue
            ends = [item] if is_a_name(item) else item.split("..", 1)
            places = [position_of(end) for end in ends]
            picked.update(names[min(places) : max(places) + 1])
    return picked


def pattern_of(text: str) -> str:
    """The regular expression for a name in which * stands for any text. Arrow takes it too."""
    parts = (re.sub(r"([^\w\s\x80-\U0010ffff])", r"\\\1", part) for part in re.split(r"\*+", text))
    return f"(?s)^{'.*'.join(parts)}$"


def _names_like(pattern: str, names: Sequence[str], option: str) -> list[str]:
    matches = re.compile(pattern_of(_composed(pattern.strip()))).match
    found = [name for name in names if matches(_composed(name))]
    if not found:
        raise PcaError(f"{option}: no column is like '{pattern}'", f"the columns are {listing(names, 12)}")
    return found


def without(names: tuple[str, ...], unwanted: tuple[str, ...]) -> tuple[str, ...]:
    if names is unwanted:  # as it mostly is, and wide tables have many
        return ()
    known = set(unwanted)
    return tuple(name for name in names if name not in known)


def _nearest_hint(name: str, names: Sequence[str]) -> str:
    from difflib import get_close_matches

    by_fold = {_folded(known): known for known in names}
    if nearest := get_close_matches(_folded(name), by_fold, n=1, cutoff=0.5):
        return f"did you mean '{by_fold[nearest[0]]}'?"
    return f"the columns are {listing(names, 12)}"


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name).casefold()
