"""Run a command once, or once for each input on all cores."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from pcacli.errors import PcaError, UsageError, as_pca_error
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import are_several, is_archive_name, is_data_name, is_picture_name, output_paths
from pcacli.system import quotas
from pcacli.system.outputs import Outputs
from pcacli.system.protection import Protection

Outcome = Summary | PcaError
Run = Callable[[Sequence[Item], Job], Summary]
Task = tuple[Item, str | None]  # an input and its output

_GROUP_BYTES, _GROUP_FILES = 1 << 19, 32  # small files go to a worker together
_WORKER_BYTES = 256 << 20
_FAILURES = (PcaError, OSError, MemoryError)


@dataclass(frozen=True)
class Command:
    run: Run
    suffix: Callable[[Item], str]  # of an input's output under --out-dir
    require_format: Callable[[str], object]  # refuses an output's name that it cannot honour
    reads: Callable[[str], bool] = is_data_name  # which of a folder's files
    needs_out_dir: bool = True  # for several inputs
    prints_text: bool = False  # and so several inputs can share one output
    side_outputs: tuple[str | None, ...] = ()
    splits: bool = False  # one input gives many files, so --out-dir is the command's own business


def is_batch(command: Command, paths: Sequence[str], job: Job) -> bool:
    has_out_dir = job.writing.out_dir is not None and bool(paths) and not command.splits
    return not job.running.combine and (are_several(paths) or has_out_dir)


def require_formats(command: Command, job: Job) -> None:
    writing = job.writing
    if writing.output:
        command.require_format(writing.output)
    if writing.to:
        if not writing.out_dir:
            raise UsageError("--to names the format under --out-dir", "for one output, give -o a suffix")
        name = f"*.{writing.to.lstrip('.')}"
        if not (is_data_name(name) or is_archive_name(name)):
            raise UsageError(f"--to: there is no format '{writing.to}'", "try csv, tsv, parquet, png or pcai")
        command.require_format(name)


def outcomes(command: Command, items: list[Item], job: Job) -> Generator[Outcome, None, None]:
    """Each input is a run of its own: its failure is its outcome, and the rest go on."""
    tasks = list(zip(items, _outputs(command, items, job), strict=True))
    if len(tasks) == 1:  # it stays here, so that its outputs land with any model, plot or page
        item, output = tasks[0]
        if output and job.writing.out_dir:
            job.outputs.protection.require_free(output)
            job.outputs.make_folder(os.path.dirname(output))
        yield _attempt(command.run, item, output, job)
        return
    _make_room([output for _, output in tasks if output], job)
    groups = list(_grouped(tasks))
    work = partial(_run_group, command.run, job.for_worker(), job.outputs.protection.folders)
    count = min(quotas.workers(_WORKER_BYTES), len(groups))
    with ExitStack() as stack:
        workers = job.cluster
        if workers is None and count > 1 and all(item.path != "-" for item in items):
            from pcacli.system.processes import processes

            workers = stack.enter_context(processes(count))
        for done, group in enumerate((workers.map if workers else map)(work, groups), 1):
            job.progress(f"{len(items):,} files", done / len(groups))
            yield from group


def _outputs(command: Command, items: list[Item], job: Job) -> Sequence[str | None]:
    if len(items) > 1 and (job.models.save_model or any(command.side_outputs)):
        raise UsageError(
            "several fits cannot share one model, plot or report", "add --combine to fit them as one"
        )
    if job.writing.out_dir:
        return output_paths(items, job.writing.out_dir, lambda item: job.writing.to or command.suffix(item))
    if command.needs_out_dir or (job.writing.output and not command.prints_text and len(items) > 1):
        raise UsageError(
            "there are several inputs", "add --out-dir to treat each on its own, or --combine to join them"
        )
    if command.prints_text or job.writing.output:
        return [None if command.prints_text else job.writing.output] * len(items)
    return output_paths(items, None, command.suffix)


def _make_room(outputs: list[str], job: Job) -> None:
    """Before any work, so that one refusal stands for all."""
    for output in outputs:
        job.outputs.protection.claim(output)
    if job.writing.out_dir:
        for folder in sorted({os.path.dirname(output) for output in outputs}):
            os.makedirs(folder, exist_ok=True)
        if not os.access(job.writing.out_dir, os.W_OK):
            raise PcaError("cannot write in this folder", file=job.writing.out_dir)


def _grouped(tasks: list[Task]) -> Iterator[list[Task]]:
    group, size = list[Task](), 0
    for task in tasks:
        group.append(task)
        is_small = os.path.isfile(task[0].path) and not is_picture_name(task[0].path)
        size += os.path.getsize(task[0].path) if is_small else _GROUP_BYTES
        if size >= _GROUP_BYTES or len(group) == _GROUP_FILES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _run_group(run: Run, job: Job, input_folders: list[str], tasks: list[Task]) -> list[Outcome]:
    """The outputs land after the last task, by when the disk has taken most of them."""
    protection = Protection(input_folders)
    attempts = []
    with ExitStack() as stack:
        for item, output in tasks:
            outputs = stack.enter_context(Outputs(protection, item.path, job.folder, job.umask))
            attempts.append((_attempt(run, item, output, replace(job, outputs=outputs)), outputs))
        return [_landed(outcome, outputs) for outcome, outputs in attempts]


def _attempt(run: Run, item: Item, output: str | None, job: Job) -> Outcome:
    try:
        return run([item], replace(job, writing=replace(job.writing, output=output, out_dir=None, to=None)))
    except _FAILURES as error:
        failure = as_pca_error(error)
        failure.file = failure.file or item.path
        return failure


def _landed(outcome: Outcome, outputs: Outputs) -> Outcome:
    try:
        if isinstance(outcome, Summary):
            outputs.land()
    except _FAILURES as error:
        return as_pca_error(error)
    return outcome
