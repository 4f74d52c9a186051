"""Parse a chunk whatever its keys and types are. Arrow is faster, but must be told both."""

import json
from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from pcacli.data import arrow
from pcacli.errors import PcaError
from pcacli.formats.jsonl.chunks import Chunk
from pcacli.system.memory import require_proportion

OWN_VALUE = ""  # the key for a plain value that stands where other rows have an object
_LINE_HINT = "each line must be one whole JSON object; mend or remove this one"
_NONE = type(None)


def parse(chunk: Chunk) -> pa.Table:
    """Objects within the rows are structs, as Arrow would give them."""
    lines = enumerate(chunk.text.split(b"\n"), chunk.line)
    rows = [_row(text, line) for line, text in lines if text.strip()]
    try:
        return pa.Table.from_struct_array(_objects(rows, len(chunk.text)))
    except RecursionError:
        raise PcaError("its objects are nested too deeply") from None


def as_text(values: list[Any]) -> pa.Array:
    """Texts as they are, and anything else as JSON."""
    texts = arrow.strings([value if type(value) is str else _printed(value) for value in values])
    _, offsets, data = texts.buffers()
    return pa.Array.from_buffers(pa.string(), len(values), [arrow.bits(_are_given(values)), offsets, data])


def require_shared_keys(rows: int, keys: int, size: int) -> None:
    """Where each row has keys of its own, the table grows as the square of the text's `size`."""
    try:
        require_proportion(8 * rows * keys, size)
    except PcaError:
        message = f"the rows have {keys:,} different keys or more, but each has only a few, past the limit"
        raise PcaError(message, "give each variable the same key in every row") from None


def _row(text: bytes, line: int) -> dict[str, Any]:
    try:
        row = _DECODER.decode(text.decode())
    except UnicodeDecodeError:
        raise PcaError("the text here is not UTF-8, as JSON must be", "save it as UTF-8", line=line) from None
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON, at character {error.pos + 1:,}: {error.msg}"
        raise PcaError(message, _LINE_HINT, line=line) from None
    except (ValueError, RecursionError) as error:
        raise PcaError(f"cannot read this JSON: {error}", _LINE_HINT, line=line) from None
    if not isinstance(row, dict):
        raise PcaError("this line is not a JSON object", _LINE_HINT, line=line)
    return row


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key '{key}' is given twice")
    return members


def _constant(name: str) -> float | None:
    """Python writes NaN and Infinity, though JSON has neither."""
    return None if name == "NaN" else float(name)


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_constant)


def _objects(rows: list[dict[str, Any]], size: int) -> pa.Array:
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    if not keys:
        return pa.Array.from_buffers(pa.struct([]), len(rows), [None], children=[])
    require_shared_keys(len(rows), len(keys), size)
    columns = [_column([row.get(key) for row in rows], size) for key in keys]
    names = [key.encode(errors="replace").decode() for key in keys]
    return pa.StructArray.from_arrays(columns, names)


def _column(values: list[Any], size: int) -> pa.Array:
    """Numbers among text become text, which is then judged as a CSV file's is."""
    types = set(map(type, values)) - {_NONE}
    if not types:
        return pa.nulls(len(values))
    if dict in types:
        return _objects([_as_object(value) for value in values], size)
    if types == {list}:
        return _lists(values, size)
    if types == {bool}:
        return _plain(values, np.bool_)
    if types <= {int, float}:
        return _plain(values, np.float64 if float in types else np.int64)
    return as_text(values)


def _as_object(value: Any) -> dict[str, Any]:
    if value is None:
        return {}
    return value if type(value) is dict else {OWN_VALUE: value}


def _plain(values: list[Any], dtype: Any) -> pa.Array:
    try:
        filled = np.array([0 if value is None else value for value in values], dtype)
    except OverflowError:  # as text, a long id keeps every digit
        return as_text(values)
    return arrow.from_numpy(filled, _are_given(values))


def _lists(values: list[Any], size: int) -> pa.Array:
    """Only those of numbers or of texts stay lists."""
    items = list(chain.from_iterable(filter(None, values)))
    types = set(map(type, items)) - {_NONE}
    if not (types <= {int, float} or types == {str}):
        return as_text(values)
    offsets = np.cumsum([0, *(len(value or ()) for value in values)], dtype=np.int32)
    are_null = arrow.from_numpy(~_are_given(values))
    return pa.ListArray.from_arrays(arrow.from_numpy(offsets), _column(items, size), mask=are_null)


def _are_given(values: list[Any]) -> Any:
    return np.array([value is not None for value in values], bool)


def _printed(value: Any) -> str:
    return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)
