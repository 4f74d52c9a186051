"""The keys and types of a model's file. A key that is added later needs a default."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from pcacli.data.vector import Vector
from pcacli.gate.histograms import MOST_CUTS
from pcacli.gate.relations import MOST_PARTNERS
from pcacli.options import Below, Suspects
from pcacli.pca.method import Rotate, Scale
from pcacli.system.validation import Validated

Count = Annotated[int, Field(ge=0, lt=1 << 53)]
PositiveCount = Annotated[int, Field(ge=1, lt=1 << 53)]
Share = Annotated[float, Field(ge=0, le=1)]
Correlation = Annotated[float, Field(ge=-1, le=1)]


@dataclass(slots=True)  # a wide table has many
class SavedColumn(Validated):
    name: str
    mean: float
    scale: PositiveFloat
    variance: NonNegativeFloat
    components: tuple[float, ...]
    gaps: Count = 0
    cuts: Annotated[tuple[float, ...], Field(max_length=MOST_CUTS)] = ()
    counts: tuple[Count, ...] = ()
    follows: Annotated[dict[str, Correlation], Field(max_length=MOST_PARTNERS)] | None = None
    follows_spread: NonNegativeFloat = 0


@dataclass
class SavedBaseline(Validated):
    rows: PositiveCount
    incomplete: Count
    lone_share: Share
    repeats: list[tuple[PositiveCount, PositiveCount]]
    correlated: Count
    ranks: Annotated[list[PositiveCount], Field(min_length=1)]
    t2: list[list[PositiveFloat]]
    spe: list[list[PositiveFloat]]


@dataclass
class SavedRotation(Validated):
    method: Rotate
    matrix: list[list[float]]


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
    gap_share: Share | None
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
    weights: str | None = None
    effective_rows: Annotated[float, Field(ge=1)] | None = None
    robust: bool = False
    rotate: SavedRotation | None = None
    vector: Vector | None = None
    baseline: SavedBaseline | None = None


def require(holds: Any, key: str) -> None:
    if not holds:
        raise ValueError(f"'{key}' is not valid")
