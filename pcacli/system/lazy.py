"""A value that is worked out only if it is asked for."""

from collections.abc import Callable
from typing import Any


class Lazy[Value]:
    """It then lets go of what it was made from. To travel, it is worked out first."""

    def __init__(self, make: Callable[[], Value], needs_table: bool = False) -> None:
        self._make = make
        self.needs_table = needs_table  # whether the table that it is of must stay as it is until then

    @classmethod
    def of(cls, value: Value) -> Lazy[Value]:
        return cls(lambda: value)

    def __call__(self) -> Value:
        value = self._make()
        self._make = lambda: value
        self.needs_table = False
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Lazy.of, (self(),)
