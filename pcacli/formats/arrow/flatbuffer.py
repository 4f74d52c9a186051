"""Just enough of FlatBuffers to read the sizes in Arrow's headers, which pyarrow does not show."""

import struct
from collections.abc import Iterator
from typing import NamedTuple


class Table(NamedTuple):
    """Its fields go by their numbers in the schema, from 0."""

    data: bytes
    at: int

    @classmethod
    def root(cls, data: bytes) -> Table:
        return cls(data, _number(data, "<I", 0))

    def has(self, field: int) -> bool:
        return self._place(field) is not None

    def number(self, field: int, form: str) -> int:
        place = self._place(field)
        return 0 if place is None else _number(self.data, form, place)

    def table(self, field: int) -> Table:
        return Table(self.data, self._target(field))

    def structs(self, field: int, form: str) -> Iterator[tuple[int, ...]]:
        if not self.has(field):
            return iter(())
        at = self._target(field)
        size = _number(self.data, "<I", at) * struct.calcsize(form)
        return struct.iter_unpack(form, self.data[at + 4 : at + 4 + size])

    def _target(self, field: int) -> int:
        place = self._place(field)
        if place is None:
            raise ValueError("a header is incomplete")
        return place + _number(self.data, "<I", place)

    def _place(self, field: int) -> int | None:
        """The list of places starts with its own size and the table's. A place of 0 marks a default."""
        places = self.at - _number(self.data, "<i", self.at)
        entry = 4 + 2 * field
        if entry >= _number(self.data, "<H", places):
            return None
        offset = _number(self.data, "<H", places + entry)
        return self.at + offset if offset else None


def _number(data: bytes, form: str, at: int) -> int:
    if not 0 <= at <= len(data) - struct.calcsize(form):
        raise ValueError("a header is damaged")
    return struct.unpack_from(form, data, at)[0]
