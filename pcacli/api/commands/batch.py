"""Run a command once, or once for each input on all cores."""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pcacli.api.data.paths import find_items, is_data_name, is_picture_name, of_one_kind, output_paths
from pcacli.api.job import Item, Job, Summary
from pcacli.errors import PcaError, UsageError, explained
from pcacli.system.outputs import discard_unfinished, protect
from pcacli.system.threads import Workers, cores, keep_to_one_core

Outcome = Summary | PcaError
Task = tuple[Item, str | None]  # an input and its output

_GROUP_BYTES, _GROUP_FILES = 1 << 19, 32  # small files go to a worker together


@dataclass(frozen=True)
class Command:
    run: Callable[[Sequence[Item], Job], Summary]
    suffix: Callable[[Item], str]  # of an input's output under --out-dir
    reads: Callable[[str], bool] = is_data_name  # which of a folder's files
    needs_out_dir: bool = True  # for several inputs
    prints_text: bool = False  # and so several inputs can share one output
    side_outputs: tuple[str | None, ...] = ()
    splits: bool = False  # one input gives many files, so --out-dir is the command's own business


def is_batch(command: Command, paths: Sequence[str], job: Job) -> bool:
    several = len(paths) > 1 or any(map(os.path.isdir, paths))
    return not job.running.combine and (several or (job.writing.out_dir is not None and not command.splits))


def outcomes(command: Command, paths: Sequence[str], job: Job) -> Generator[Outcome, None, None]:
    """In a batch, an input's failure is its outcome and the rest go on. Otherwise it is raised."""
    writing = job.writing
    if writing.to and not writing.out_dir:
        raise UsageError("--to names the format under --out-dir", "for one output, give -o a suffix")
    if writing.to and not (is_data_name(f"a.{writing.to}") or writing.to.lstrip(".") == "pcai"):
        raise UsageError(f"--to: there is no format '{writing.to}'", "try csv, tsv, parquet, png or pcai")
    items = find_items(paths, command.reads, writing.out_dir, writing.output)
    inputs = [*(item.path for item in items), job.models.model]
    protect(inputs, [writing.output, job.models.save_model, *command.side_outputs])
    with ExitStack() as stack:
        if (job := stack.enter_context(on_cluster(job))).cluster:
            items, job = _with_absolute_paths(items, job)
        if not is_batch(command, paths, job):
            items, notes = of_one_kind(items, paths)
            summary = command.run(items, job)
            yield replace(summary, notes=notes + summary.notes)
            return
        outputs = _outputs(command, items, job)
        protect(inputs, outputs)
        groups = list(_grouped(list(zip(items, outputs, strict=True))))
        work = partial(_run_group, command.run, job.for_worker())
        if job.cluster or (len(groups) > 1 and cores() > 1 and "-" not in paths):
            results = (job.cluster or stack.enter_context(_processes(len(groups)))).map(work, groups)
        else:
            results = map(work, groups)
        for done, group in enumerate(results, 1):
            job.progress(f"{len(items):,} files", done / len(groups))
            yield from group


@contextmanager
def on_cluster(job: Job) -> Iterator[Job]:
    """The job, connected to its cluster if it names one."""
    if job.running.cluster is None:
        yield job
        return
    from pcacli.api.data.cluster import connected

    with connected(job.running.cluster) as cluster:
        yield replace(job, cluster=cluster)


def _with_absolute_paths(items: list[Item], job: Job) -> tuple[list[Item], Job]:
    """Workers have their own working folders."""
    if any(item.path == "-" for item in items):
        raise UsageError("a cluster's workers cannot read a pipe", "give a file that they all see")
    models = replace(job.models, model=job.models.model and os.path.abspath(job.models.model))
    writing = replace(job.writing, out_dir=job.writing.out_dir and os.path.abspath(job.writing.out_dir))
    return [Item(os.path.abspath(item.path), item.name) for item in items], replace(
        job, models=models, writing=writing
    )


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


def _run_group(run: Callable[[Sequence[Item], Job], Summary], job: Job, tasks: list[Task]) -> list[Outcome]:
    results: list[Outcome] = []
    for item, output in tasks:
        try:
            if output:
                os.makedirs(os.path.dirname(output) or ".", exist_ok=True)
            results.append(
                run([item], replace(job, writing=replace(job.writing, output=output, out_dir=None, to=None)))
            )
        except (PcaError, OSError, MemoryError) as error:
            results.append(failure := explained(error))
            failure.file = failure.file or item.path
    return results


@contextmanager
def _processes(tasks: int) -> Iterator[Workers]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A fork starts with the imports done. The libraries' idle threads are safe under it, though Python warns.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    count = min(cores(), tasks)
    with ProcessPoolExecutor(count, context, _start_worker) as executor:
        try:
            yield Workers(executor, ahead=8 * count)
        except BrokenProcessPool as error:
            raise PcaError("a worker process was killed, perhaps for want of memory") from error
        except BaseException:
            for child in multiprocessing.active_children():
                child.terminate()
            raise


def _start_worker() -> None:
    def leave(*_: Any) -> None:
        discard_unfinished()
        os._exit(1)

    keep_to_one_core()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, and ends its workers
    signal.signal(signal.SIGTERM, leave)
