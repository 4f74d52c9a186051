"""Where rows stood in a file that was no table, so that results can be laid out in the same way."""

from typing import Any, ClassVar, Protocol


class Geometry(Protocol):
    """It passes from a format's reader, or a model's file, to that format's writer. Others know only this."""

    format: ClassVar[str]  # its name in FORMATS

    @property
    def width(self) -> int:
        """The number of values in a whole row."""

    @property
    def suffix(self) -> str:
        """Of a file that can hold such rows."""

    @property
    def shape_of_each_row(self) -> tuple[int, int, int] | None:
        """Where each row is a picture of its own."""

    @property
    def has_no_data(self) -> bool:
        """Whether rows may be empty by design, as a raster's are beyond the edge of its scene."""

    def for_model(self) -> Geometry:
        """Without what belongs to one file only."""

    def save(self) -> dict[str, Any]:
        """As JSON, for its format's `restore_geometry`."""
