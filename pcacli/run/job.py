"""Everything that a command was told, and what it reports back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from pcacli.errors import Note
from pcacli.options import FitOptions, ModelOptions, ReadOptions, RunOptions, WriteOptions
from pcacli.system.inputs import Input
from pcacli.system.outputs import Outputs
from pcacli.system.threads import Workers

if TYPE_CHECKING:
    from pcacli.model.model import Fit

Progress = Callable[[str, float], None]  # what is being done, and the share of it so far (0 where unknown)


def unwatched(stage: str, share: float) -> None:
    pass


class Item(NamedTuple):
    path: str
    name: str  # within its folder: what its output is called, and its label


@dataclass(frozen=True)
class Job:
    reading: ReadOptions = field(default_factory=ReadOptions)
    fitting: FitOptions = field(default_factory=FitOptions)
    models: ModelOptions = field(default_factory=ModelOptions)
    writing: WriteOptions = field(default_factory=WriteOptions)
    running: RunOptions = field(default_factory=RunOptions)
    progress: Progress = unwatched
    cluster: Workers | None = None
    outputs: Outputs = field(default_factory=Outputs)
    saved: "Fit | None" = None  # what --model names, read once
    # The client's, since a cluster's workers have their own.
    folder: str = ""  # where relative paths start
    umask: int | None = None

    def options_that_refit(self) -> list[str]:
        """Those given that a saved fit cannot take."""
        names = [name for name in self.fitting.given() if name not in ("components", "missing")]
        if self.reading.columns:
            names.append("columns")
        return names

    def input(self, item: Item) -> Input:
        return Input(item.path, folder=self.folder)

    def for_worker(self) -> "Job":
        return replace(self, progress=unwatched, cluster=None, outputs=Outputs())


@dataclass
class Summary:
    file: str
    facts: list[str]  # what was decided
    notes: list[Note]
    text: str = ""  # a result for standard output
    gate_failed: bool = False
    sizes: tuple[int, int] | None = None  # of the input and the output, where making it smaller is the aim
