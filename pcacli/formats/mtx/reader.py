"""A Matrix Market file as a source. scipy parses it, a part at a time."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from scipy.io import mmread

from pcacli.data.array_source import array_source
from pcacli.data.source import Source
from pcacli.data.sparse_source import regrouped, sparse_source
from pcacli.errors import PcaError, decoding
from pcacli.formats.format import Expectation
from pcacli.formats.mtx.companions import files_beside
from pcacli.formats.mtx.tenx import names_in
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Sparse
from pcacli.system.inputs import Input
from pcacli.system.memory import require_proportion

_WHAT = "the Matrix Market file"
_PIECE_BYTES = 8 << 20
_HEADER = re.compile(
    rb"(?i)\W*MatrixMarket\s+matrix\s+(coordinate|array)\s+(\w+)\s+([\w-]+)\s*\n"
    rb"(?:\s*%[^\n]*\n)*\s*(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t\r]*(?:\n|\Z)"
)
_OF_NUMBERS = b"0123456789+-.eE \t\r\n"
_NOT_FINITE = re.compile(rb"(?i)nan|inf(inity)?")
_BLANK_LINE = re.compile(rb"\n\s*(?=\n)")


class _Header(NamedTuple):
    banner: bytes
    shape: tuple[int, int]
    entries: int  # the lines that follow
    size: int  # in bytes
    is_sparse: bool


def read(input: Input, options: ReadOptions, expected: Expectation) -> Source:
    header = _header(input)
    names = names_in(files_beside(input.path), header.shape) if not input.is_pipe else None
    if not header.is_sparse:
        with decoding(_WHAT), input.seekable() as stream:
            require_proportion(8 * header.shape[0] * header.shape[1], input.size)
            return array_source(input.name, "Matrix Market", mmread(stream), options)

    if names is None:
        return sparse_source(
            input.name, "Matrix Market", partial(_rows, input, header), header.shape, options
        )
    # In a 10x folder the columns are the samples, whether or not --transpose says so.
    source = sparse_source(
        input.name,
        "10x",
        partial(_columns, input, header),
        header.shape[::-1],
        replace(options, transpose=False),
        names.features,
        {"barcode": names.barcodes},
    )
    names.leave_out_other_features(source)
    return source


def _header(input: Input) -> _Header:
    with closing(input.pieces(1 << 20)) as pieces:
        found = _HEADER.match(next(pieces))
    if found is None or (found[1].lower() == b"coordinate") != (found[6] is not None):
        raise PcaError(f"cannot read {_WHAT}: its header is not that of a matrix")
    layout, field, symmetry = (part.lower() for part in found.group(1, 2, 3))
    if field == b"complex":
        raise PcaError("its numbers are complex", "save their real parts, or their sizes")
    shape = int(found[4]), int(found[5])
    # Blocks of nothing but empty rows take time too.
    require_proportion(8 * shape[0], max(input.size, int(found[6] or 0)))
    field = b"pattern" if field == b"pattern" else b"real"  # as an integer, scipy would cut 2.5 to 2
    banner = b"%%%%MatrixMarket matrix %b %b %b\n" % (layout, field, symmetry)
    return _Header(banner, shape, int(found[6] or 0), found.end(), layout == b"coordinate")


def _rows(input: Input, header: _Header) -> Iterator[Sparse]:
    return regrouped(_parts(input, header), header.shape, header.entries)


def _columns(input: Input, header: _Header) -> Iterator[Sparse]:
    return regrouped((part.T for part in _parts(input, header)), header.shape[::-1], header.entries)


def _parts(input: Input, header: _Header) -> Iterator[Sparse]:
    """Each run of lines, given to scipy as a file of its own."""
    found = 0
    for lines in _runs_of_lines(input, header.size):
        count = lines.count(b"\n")
        found += count
        text = header.banner + b"%d %d %d\n" % (*header.shape, count) + lines
        with decoding(_WHAT, "each line must have a row and a column within the matrix, and a number"):
            if stray := _NOT_FINITE.sub(b"", lines.translate(None, _OF_NUMBERS)):  # scipy would stop at it
                raise ValueError(f"there is a '{stray[:1].decode(errors='replace')}' among its numbers")
            try:
                part = mmread(io.BytesIO(text), spmatrix=False)
            except ValueError as error:  # its count of lines is not the file's
                raise ValueError(re.sub(r"^Line \d+: ", "", str(error))) from None
        yield part
    if found != header.entries:
        message = f"it has {found:,} values, and its header promises {header.entries:,}"
        raise PcaError(message, "the file may be cut short; copy it again from its source")


def _runs_of_lines(input: Input, start: int) -> Iterator[bytes]:
    """None is blank."""
    rest = b""
    for piece in input.pieces(_PIECE_BYTES, start):
        lines, _, rest = (rest + piece).rpartition(b"\n")
        if len(rest) > _PIECE_BYTES:
            raise PcaError(f"cannot read {_WHAT}: a line is too long")
        if lines := lines.strip():
            yield _BLANK_LINE.sub(b"", lines) + b"\n"
    if rest.strip():
        yield rest + b"\n"
