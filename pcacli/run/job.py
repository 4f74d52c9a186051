"""Everything that a command was told, and what it reports back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from pcacli.data.partitions import Keys
from pcacli.errors import Note, PcaError
from pcacli.options import (
    FIT_OPTIONS_OF_MODELS,
    FitOptions,
    ModelOptions,
    ReadOptions,
    RunOptions,
    WriteOptions,
)
from pcacli.system.inputs import Input
from pcacli.system.outputs import Outputs
from pcacli.system.progress import Progress, unwatched
from pcacli.system.threads import Workers, threaded

if TYPE_CHECKING:
    from pcacli.data.sheet import Sheet
    from pcacli.gate.verdict import Verdict
    from pcacli.model.model import Model


class Item(NamedTuple):
    """One input, not yet opened."""

    path: str
    name: str  # within its folder: what its output is called, and its label
    keys: Keys = ()  # of the partition that it is in


@dataclass(frozen=True)
class Job:
    """A run's options, and what `start` has made ready for it."""

    read_options: ReadOptions = field(default_factory=ReadOptions)
    fit_options: FitOptions = field(default_factory=FitOptions)
    model_options: ModelOptions = field(default_factory=ModelOptions)
    write_options: WriteOptions = field(default_factory=WriteOptions)
    run_options: RunOptions = field(default_factory=RunOptions)

    saved_model: Model | None = None  # what --model names, read once
    sheet: Sheet | None = None  # and what --metadata does
    outputs: Outputs = field(default_factory=Outputs)
    progress: Progress = unwatched
    is_live: bool = False  # whether rows from a pipe are to be answered as they come
    cluster: Workers | None = None
    # The client's, since a cluster's workers have their own.
    folder: str = ""  # where relative paths start
    umask: int | None = None

    def __post_init__(self) -> None:
        if self.read_options.stack and not self.run_options.combine:  # its files are one data set
            object.__setattr__(self, "run_options", replace(self.run_options, combine=True))

    def options_that_refit(self, model: Model) -> list[str]:
        """Those given that a saved model cannot take. Before transposing, --columns only picks samples."""
        names = [name for name in self.fit_options.given() if name not in FIT_OPTIONS_OF_MODELS]
        if self.read_options.columns and model.transposition is None:
            names.append("columns")
        return names

    def input(self, item: Item) -> Input:
        return Input(item.path, folder=self.folder, short_name=item.name, is_live=self.is_live)

    def spread[Given, Made](self, work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
        """The results in order, from the cluster or else from this machine's threads."""
        return self.cluster.map(work, items) if self.cluster else threaded(work, items)

    @contextmanager
    def true_hints(self) -> Iterator[None]:
        """An error within must not advise what a saved model would refuse."""
        try:
            yield
        except PcaError as error:
            if self.saved_model:
                error.hint = error.hint.removesuffix(error.only_for_fits)
            raise

    def for_worker(self) -> Job:
        """Without what cannot leave this process."""
        return replace(self, progress=unwatched, cluster=None, outputs=Outputs())


@dataclass
class Summary:
    """How one data set's run went."""

    file: str
    facts: list[str]  # what was decided
    notes: list[Note]
    text: str = ""  # a result for standard output
    verdict: Verdict | None = None
    sizes: tuple[int, int] | None = None  # of the input and the output, where making it smaller is the aim
    was_up_to_date: bool = False

    @property
    def gate_failed(self) -> bool:
        return self.verdict is not None and not self.verdict.passed
