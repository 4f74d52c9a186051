"""What the command line and a batch need to know of a command."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pcacli.errors import UsageError
from pcacli.formats import format_by_name, is_data_name
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import are_several, is_archive_name
from pcacli.system.protection import is_stream

Run = Callable[[Sequence[Item], Job], Summary]


class JointOutput(NamedTuple):
    """One file about all the inputs, written once they are done."""

    path: str
    content: Callable[[Sequence[Summary]], bytes]


@dataclass(frozen=True, kw_only=True)
class Command:
    """A command with its own options bound, ready for any inputs."""

    run: Run  # on one data set: one input, or several under --combine
    settings: object  # what tells it, with its own options, from any other
    suffix: Callable[[Item], str]  # of an input's output under --out-dir
    require_format: Callable[[str], object]  # refuses an output's name that it cannot honour
    reads: Callable[[str], bool] = is_data_name  # which of a folder's files
    needs_out_dir: bool = True  # for several inputs
    prints_text: bool = False  # and so several inputs can share one output
    has_header_line: bool = False  # in that text, and it is to stand only once
    side_outputs: tuple[str | None, ...] = ()
    joint_output: JointOutput | None = None
    splits: bool = False  # one input gives many files, so --out-dir is the command's own business

    @property
    def further_outputs(self) -> tuple[str | None, ...]:
        return (*self.side_outputs, self.joint_output.path if self.joint_output else None)

    def is_batch(self, paths: Sequence[str], job: Job) -> bool:
        """Whether each input is a run of its own."""
        if job.run_options.combine:
            return False
        has_out_dir = job.write_options.out_dir is not None and bool(paths) and not self.splits
        return has_out_dir or are_several(paths)

    def is_live(self, job: Job) -> bool:
        """Where a saved model gives each row its own line, and someone may be waiting for that."""
        output = job.write_options.output or "-"
        is_by_row = not (self.prints_text or job.run_options.combine or job.write_options.out_dir)
        return (
            is_by_row
            and bool(job.model_options.model)
            and is_stream(output)
            and format_by_name(output).is_text
        )

    def require_formats(self, job: Job) -> None:
        options = job.write_options
        if options.output:
            self.require_format(options.output)
        if options.to:
            if not options.out_dir:
                raise UsageError("--to names the format under --out-dir", "for one output, give -o a suffix")
            name = f"*.{options.to.lstrip('.')}"
            if not (is_data_name(name) or is_archive_name(name)):
                hint = "try csv, tsv, parquet, png or pcai"
                raise UsageError(f"--to: there is no format '{options.to}'", hint)
            self.require_format(name)
