"""Everything that a command was told, and what it reports back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pcacli.errors import Note
from pcacli.settings import Fitting, Models, Reading, Running, Writing
from pcacli.system.threads import Workers

Progress = Callable[[str, float], None]  # what is being done, and the share of it so far (0 where unknown)


def unwatched(stage: str, share: float) -> None:
    pass


class Item(NamedTuple):
    path: str
    name: str  # within its folder: what its output is called, and its label


@dataclass(frozen=True)
class Job:
    reading: Reading = field(default_factory=Reading)
    fitting: Fitting = field(default_factory=Fitting)
    models: Models = field(default_factory=Models)
    writing: Writing = field(default_factory=Writing)
    running: Running = field(default_factory=Running)
    progress: Progress = unwatched
    cluster: Workers | None = None

    def for_worker(self) -> "Job":
        return replace(self, progress=unwatched, cluster=None)


@dataclass
class Summary:
    file: str
    facts: list[str]  # what was decided
    notes: list[Note]
    text: str = ""  # a result for standard output
    gate_failed: bool = False
