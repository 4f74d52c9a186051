"""A carried column read as numbers or as groups: for weights, categories, colours and associations."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.block import Block
from pcacli.data.cells.cells import Cells
from pcacli.data.cells.notation import Notation
from pcacli.errors import PcaError
from pcacli.pca.arrays import Floats, Indices, Mask

# Fewer than among numbers: None and - may well be groups.
_NO_GROUP = frozenset(["", "na", "n/a", "nan", "null", "#n/a", "<na>", "?", "."])
_WHOLE = re.compile(r"(-?\d+)\.0+")


class Groups(NamedTuple):
    names: list[str]
    codes: Indices  # each row's place among the names; -1 for none

    @classmethod
    def of(cls, label: pa.Array, na: Collection[str] = ()) -> Groups:
        """2 and 2.0 are one group, since programs differ in that."""
        coded = arrow.as_text(label).dictionary_encode()
        marks = _NO_GROUP.union(mark.lower() for mark in na)
        places: dict[str, int] = {}
        recoded = []
        for text in coded.dictionary.to_pylist():
            name = text.strip()
            if whole := _WHOLE.fullmatch(name):
                name = whole[1]
            recoded.append(-1 if name.lower() in marks else places.setdefault(name, len(places)))
        return cls(list(places), np.array(recoded, np.intp)[arrow.to_numpy(coded.indices, np.int32)])


def numbers_in(label: pa.Array, notation: Notation) -> tuple[Floats, Mask]:
    """NaN where there is none, and which cells hold something else."""
    if not len(label):
        return np.empty(0), np.empty(0, bool)
    if pa.types.is_floating(label.type) or pa.types.is_integer(label.type):
        notation = Notation(na=notation.na)
    values, faults = notation.parse(Cells.of(arrow.as_text(label))[:, None], np.ones(1, bool))
    if faults is None:
        return values[:, 0], np.zeros(len(label), bool)
    return np.where(faults, np.nan, values)[:, 0], faults[:, 0]


class Label(NamedTuple):
    """One of the carried columns, and how to read it."""

    name: str
    place: int  # among a block's labels
    notation: Notation
    sheet: str | None = None  # the file that it was joined from

    def groups(self, block: Block) -> Groups:
        return Groups.of(block.labels[self.place], self.notation.na)

    def numbers(self, block: Block) -> Floats:
        values, faults = numbers_in(block.labels[self.place], self.notation)
        if faults.any():
            raise self.error(
                block, faults, "{} is not a number", "correct the cell or, if it has no value, see --na"
            )
        return values

    def holds_numbers(self, block: Block) -> bool:
        label = block.labels[self.place]
        if pa.types.is_dictionary(label.type):
            return False
        values, faults = numbers_in(label, self.notation)
        return bool(np.count_nonzero(~np.isnan(values)) > np.count_nonzero(faults))

    def error(self, block: Block, is_bad: Mask, message: str, hint: str) -> PcaError:
        """For the first bad cell, whose text stands in place of {}."""
        rows = is_bad.argmax(keepdims=True)
        (texts,) = block.label_texts(rows)
        error = block.error(message.replace("{}", f"'{texts[self.place][:40]}'", 1), hint, int(rows[0]))
        error.column = self.name
        if self.sheet:
            error.file = self.sheet
            error.line = None
        return error
