"""The lines that a reader leaves out of a table's body. They go with its blocks, to be told at the end."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
from pcacli.data.cells.tricks import as_mask
from pcacli.data.names import pattern_of
from pcacli.errors import Note, PcaError, counted, listing, place
from pcacli.pca.arrays import Indices, Mask

MOST_KEPT = 20
_MOST_SHOWN = 40  # characters of a line


class Line(NamedTuple):
    file: str
    number: int
    text: str


class Lines(NamedTuple):
    """Some lines: how many, and the first few."""

    size: int = 0
    first: tuple[Line, ...] = ()

    @classmethod
    def of(cls, file: str, numbers: Indices, texts: Sequence[str]) -> Lines:
        """`texts` are those of the first MOST_KEPT."""
        first = zip(numbers[:MOST_KEPT].tolist(), texts, strict=True)
        return cls(len(numbers), tuple(Line(file, number, text) for number, text in first))

    def __bool__(self) -> bool:
        return self.size > 0

    @property
    def files(self) -> set[str]:
        return {line.file for line in self.first}

    def joined(self, later: Lines) -> Lines:
        return Lines(self.size + later.size, (self.first + later.first)[:MOST_KEPT])

    def places(self, names_files: bool) -> str:
        places = [place(line.file, line.number, names_files) for line in self.first]
        more = self.size - len(places)
        return ", ".join(places) + (f" and {more:,} more" if more else "")

    def texts(self) -> str:
        shown = ", ".join(shortened(line.text) for line in self.first[:3])
        return f"{shown} and {self.size - 3:,} more" if self.size > 3 else shown


class Omissions(NamedTuple):
    excluded: Lines = Lines()  # by --exclude-rows
    headers: Lines = Lines()  # repeated among the rows
    ends: Lines = Lines()  # footnotes and the like
    names_met: frozenset[str] = frozenset()  # of those that --exclude-rows gave

    def joined(self, later: Omissions) -> Omissions:
        if not any(later):
            return self
        return Omissions(
            self.excluded.joined(later.excluded),
            self.headers.joined(later.headers),
            self.ends.joined(later.ends),
            self.names_met | later.names_met,
        )

    def notes(self) -> list[Note]:
        notes = []
        if self.excluded:
            rows = counted(self.excluded.size, "row")
            notes.append(Note(f"left out {rows} by --exclude-rows: {self.excluded.texts()}"))
        if self.headers:
            notes.append(
                Note(f"left out, as a repeated header: {self.headers.places(len(self.headers.files) > 1)}")
            )
        if self.ends:
            notes.append(Note(f"left {counted(self.ends.size, 'line')} below the table: {self.ends.texts()}"))
        return notes

    def require_rows(self, specs: Sequence[str], heading_labels: Sequence[str]) -> None:
        """A name with a slip in it would leave its row in the fit."""
        if not specs:
            return
        _, met = rows_named(arrow.strings([*heading_labels, *(line.text for line in self.ends.first)]), specs)
        met |= self.names_met
        absent = []
        for spec in specs:
            whole, *items = _readings(spec)
            if whole in met and met.intersection(items):
                message = f"--exclude-rows: '{spec}' is a row's label, and also a list of others"
                raise PcaError(message, "for that one row, put * in place of its comma")
            if whole not in met:
                absent += [f"'{item}'" for item in items or [whole] if item not in met]
        if absent:
            hint = "it goes by the first column that is carried as a label, letter for letter; * is any text"
            raise PcaError(f"--exclude-rows: there is no row {listing(absent)}", hint)


def rows_named(labels: pa.Array, specs: Sequence[str]) -> tuple[Mask, frozenset[str]]:
    """Which labels --exclude-rows names, and which of its names those are."""
    texts = pc.utf8_trim_whitespace(arrow.as_text(labels))
    names = [name for spec in specs for name in _readings(spec)]
    is_named = pc.is_in(texts, arrow.strings(names))
    met = set(texts.filter(is_named).unique().to_pylist())
    mask = as_mask(is_named)
    for name in names:
        if "*" in name:
            matches = as_mask(pc.match_substring_regex(texts, pattern_of(name)))
            mask = mask | matches
            if matches.any():
                met.add(name)
    return mask, frozenset(met)


def exclude_rows(labels: pa.Array, specs: Sequence[str], file: str, lines: Indices) -> tuple[Mask, Omissions]:
    """The rows that --exclude-rows names, and the record of them."""
    is_named, met = rows_named(labels, specs)
    rows = np.flatnonzero(is_named)
    texts = arrow.as_text(arrow.take(labels, rows[:MOST_KEPT])).to_pylist()
    return is_named, Omissions(excluded=Lines.of(file, lines[rows], texts), names_met=met)


def shortened(text: str) -> str:
    """A line of the user's, for a message."""
    text = re.sub(r"\s+", " ", text.strip())
    return f"'{text[:_MOST_SHOWN]}...'" if len(text) > _MOST_SHOWN else f"'{text}'"


def _readings(spec: str) -> list[str]:
    """As one label, and then as a list, since a label may hold commas."""
    items = [item.strip() for item in spec.split(",") if item.strip()] if "," in spec else []
    return [spec.strip(), *items]
