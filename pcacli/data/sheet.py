"""--metadata: a sample sheet, whose columns join the rows as labels."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.faults import catching, until_bad_cells
from pcacli.data.dataset import Dataset
from pcacli.data.labels import Groups
from pcacli.data.names import positions, unique
from pcacli.data.source import Selection, Source
from pcacli.errors import Note, PcaError, listing
from pcacli.pca.arrays import Indices

_ABSENT = -1
_TWICE = -2


@dataclass(frozen=True, eq=False)
class Sheet:
    """It is held whole."""

    file: str
    names: tuple[str, ...]
    columns: tuple[pa.Array, ...]
    decimal: str

    @classmethod
    def of(cls, source: Source) -> Sheet:
        everything = Selection(np.empty(0, np.intp), np.arange(len(source.names)), ())
        blocks = list(until_bad_cells(map(catching, source.blocks(everything)))) if source.names else []
        if not any(blocks):
            raise PcaError("the sample sheet has no rows", file=source.name)
        parts = zip(*(block.labels for block in blocks), strict=True)
        convention = source.convention(np.flatnonzero(source.profile.numeric))
        columns = tuple(pa.concat_arrays(list(map(arrow.as_text, own))) for own in parts)
        return cls(source.name, source.names, columns, (convention and convention.mark) or ".")

    def rows_by_key(self, column: int) -> dict[str, int]:
        groups = Groups.of(self.columns[column])
        rows: dict[str, int] = {}
        for row, code in enumerate(groups.codes.tolist()):
            if code >= 0:
                key = groups.names[code]
                rows[key] = _TWICE if key in rows else row
        return rows


@dataclass(frozen=True, eq=False)
class _Join:
    label: int
    key: str  # in words
    rows_by_key: dict[str, int]
    columns: tuple[pa.Array, ...]
    keeps_zeros = True

    def apply(self, block: Block) -> Block:
        rows = _look_up(Groups.of(block.labels[self.label]), self.rows_by_key)
        if (rows < 0).any():
            raise self._no_match(block, rows)
        return replace(block, labels=(*block.labels, *(arrow.take(column, rows) for column in self.columns)))

    def columns_after(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        return columns

    def _no_match(self, block: Block, rows: Indices) -> PcaError:
        fault = rows[rows < 0][0]
        names = [f"'{texts[self.label]}'" for texts in block.label_texts(np.flatnonzero(rows == fault))]
        named = listing(list(dict.fromkeys(names)))
        if fault == _TWICE:
            return PcaError(f"--metadata: {self.key} has more than one row for {named}", "keep one of them")
        hint = "add them, letter for letter; or drop them with --exclude-rows (--exclude under --transpose)"
        return PcaError(f"--metadata: {self.key} has no row for {named}", hint)


def joined_with(rows: Dataset, sheet: Sheet, passed_over: Collection[str]) -> Dataset:
    """On the first label, bar those `passed_over`, and the sheet's column that holds its values."""
    roles = rows.roles
    order = [*range(roles.selection.first_label, len(roles.labels)), *range(roles.selection.first_label)]
    label = next((at for at in order if roles.labels[at] not in passed_over), None)
    if label is None:
        hint = "if a column of numbers names the rows, carry it with --label"
        raise PcaError("--metadata: the rows have no label to find them by", hint)
    first = rows.first_block
    keys = Groups.of(first.labels[label] if first else arrow.strings([]))
    key = _key_column(sheet, keys, roles.labels[label])

    others = [at for at in range(len(sheet.names)) if at != key]
    taken = (*roles.labels, *roles.analysed)
    names = unique([*taken, *(sheet.names[at] for at in others)], rows.notes)[len(taken) :]
    rows.notes.append(Note(f"joined {sheet.file}, by its column '{sheet.names[key]}'"))
    if lacking := [sheet.names[at] for at in others if (Groups.of(sheet.columns[at]).codes < 0).any()]:
        rows.notes.append(Note(f"{sheet.file} has cells with no value in {listing(lacking)}"))
    where = f"'{sheet.names[key]}' in {sheet.file}"
    join = _Join(label, where, sheet.rows_by_key(key), tuple(sheet.columns[at] for at in others))
    roles = replace(
        roles, labels=roles.labels + names, joined=names, joined_decimal=sheet.decimal, joined_file=sheet.file
    )
    return replace(rows.through(join), roles=roles)


def _look_up(keys: Groups, rows_by_key: dict[str, int]) -> Indices:
    return np.array([*(rows_by_key.get(key, _ABSENT) for key in keys.names), _ABSENT], np.intp)[keys.codes]


def _key_column(sheet: Sheet, keys: Groups, label: str) -> int:
    """The one of the label's own name, if that holds any of the first rows' keys; or else that with most."""
    found = [_look_up(keys, sheet.rows_by_key(at)) for at in range(len(sheet.names))]
    matches = Counter({at: np.count_nonzero(rows != _ABSENT) for at, rows in enumerate(found)})
    (namesake,) = positions([label], sheet.names)
    if namesake is not None and matches[namesake]:
        return namesake
    ((best, most),) = matches.most_common(1)
    if not most and len(keys.codes):
        examples = listing([f"'{key}'" for key in keys.names[:3]])
        hint = f"one of its columns must hold the values of '{label}', the first label"
        raise PcaError(f"--metadata: no column of {sheet.file} holds {examples or 'the rows'}", hint)
    rivals = [at for at in matches if matches[at] == most and (found[at] != found[best]).any()]
    if rivals := [at for at in rivals if (found[at] != _TWICE).all()]:
        if (found[best] == _TWICE).any() and len(rivals) == 1:
            return rivals[0]
        names = listing([f"'{sheet.names[at]}'" for at in (best, *rivals)])
        message = f"--metadata: several columns of {sheet.file} hold the rows' names: {names}"
        raise PcaError(message, f"call the right one '{label}'")
    return best
