"""The names of a 10x folder's cells and genes."""

import os
from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from pcacli.data import arrow
from pcacli.data.source import Source
from pcacli.errors import Note, PcaError, counted, decoding, listing, naming_file
from pcacli.system.inputs import Input

_GENES = "Gene Expression"


class Names(NamedTuple):
    barcodes: pa.Array
    features: list[str]
    kinds: list[str]  # of the features

    def leave_out_other_features(self, source: Source) -> None:
        """Antibodies and peaks are counted on scales of their own, and would drown the genes."""
        others = [at for at, kind in enumerate(self.kinds) if kind != _GENES]
        if source.options.columns or len(others) in (0, len(self.kinds)):
            return
        names = tuple(source.names[1 + at] for at in others)
        source.set_aside = frozenset(names)
        kinds = listing(sorted({self.kinds[at] for at in others}))
        text = f"{counted(len(others), 'feature')} of other kinds than genes are dropped ({kinds})"
        source.notes.append(Note(f"{text}. To analyse them, name them in --columns"))


def names_in(paths: list[str], shape: tuple[int, int]) -> Names | None:
    """From the barcodes and the features beside a matrix of this shape."""
    if not paths:
        return None
    if len(paths) == 1:
        message = f"{os.path.basename(paths[0])} is beside it, but 10x has both barcodes and features"
        raise PcaError(message, "put the other file there; or move the matrix away, to read it with no names")
    gene_count, cell_count = shape
    barcodes = _rows_of(paths[0], cell_count, "column")
    features = _rows_of(paths[1], gene_count, "row")
    kinds = [row[2] if len(row) > 2 else _GENES for row in features]
    symbols = [row[1] if len(row) > 1 else row[0] for row in features]
    uses: Counter[str] = Counter()
    for at in sorted(range(len(symbols)), key=lambda at: kinds[at] != _GENES):  # a gene keeps its own name
        symbol = symbols[at]
        if uses[symbol]:
            symbols[at] = f"{symbol}-{uses[symbol]}"
        uses[symbol] += 1
    return Names(arrow.strings([row[0] for row in barcodes]), symbols, kinds)


def _rows_of(path: str, count: int, noun: str) -> list[list[str]]:
    with naming_file(path), decoding("the names"), Input(path).seekable() as stream:
        lines = stream.read().decode("utf-8-sig").rstrip().splitlines()
    if len(lines) != count:
        message = f"it has {counted(len(lines), 'name')}, and the matrix has {counted(count, noun)}"
        raise PcaError(message, "the three files must be of one run, with no header", file=path)
    return [line.split("\t") for line in lines]
