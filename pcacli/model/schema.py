"""The keys and types of a model's file. A key that is added later needs a default."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from pcacli.options import Below, Suspects
from pcacli.pca.method import Scale
from pcacli.system.validation import Validated


@dataclass(slots=True)  # a wide table has many
class SavedColumn(Validated):
    name: str
    mean: float
    scale: PositiveFloat
    variance: NonNegativeFloat
    components: tuple[float, ...]


@dataclass
class SavedTransposition(Validated):
    label: tuple[str, ...]
    exclude: tuple[str, ...]


@dataclass
class SavedModel(Validated):
    """The whole file. docs/formats.md says what each key means."""

    format: str
    version: int
    rows: int
    rows_used: Annotated[int, Field(ge=2, lt=1 << 63)]
    gap_share: Annotated[float, Field(ge=0, le=1)] | None
    inputs: tuple[str, ...] | None
    labels: tuple[str, ...]
    ignored: tuple[str, ...]
    na: tuple[str, ...]
    decimal: Literal[".", ","] | None
    grouped: tuple[str, ...]
    transpose: SavedTransposition | None
    geometry: dict[str, Any] | None  # its format checks it
    steps: list[dict[str, Any]]  # each checks its own
    scale: Scale
    center: bool
    ddof: Literal[0, 1]
    whiten: bool
    eigenvalues: Annotated[list[PositiveFloat], Field(min_length=1)]
    dropped_sum: NonNegativeFloat
    dropped_sum_of_squares: NonNegativeFloat
    dropped_eigenvalues: list[PositiveFloat] | None
    columns: Annotated[list[SavedColumn], Field(min_length=1)]
    flags: bool = False
    below: Below | None = None
    exclude_rows: tuple[str, ...] = ()
    suspects: Suspects | None = None
    fill_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    units: dict[str, Annotated[str, Field(min_length=1)]] = field(default_factory=dict)
