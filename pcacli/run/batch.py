"""Run a command once for each input, on all cores."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pcacli.errors import PcaError, UsageError, as_pca_error
from pcacli.formats import format_by_name
from pcacli.run.command import Command, Run
from pcacli.run.job import Item, Job, Summary
from pcacli.run.paths import output_paths
from pcacli.run.update import Recipes
from pcacli.system import quotas
from pcacli.system.outputs import Outputs
from pcacli.system.protection import Protection
from pcacli.system.signatures import Recipe

Outcome = Summary | PcaError

# Small files go to a worker together, up to these.
_GROUP_BYTES = 1 << 19
_GROUP_FILES = 32
_WORKER_BYTES = 256 << 20
_FAILURES = (PcaError, OSError, MemoryError)


class _Task(NamedTuple):
    item: Item
    output: str | None
    recipe: Recipe | None


def run_batch(command: Command, items: list[Item], job: Job) -> Generator[Outcome]:
    """Each input's failure is its outcome, and the rest go on."""
    recipes = Recipes(command, job)
    further = [path for path in (job.model_options.save_model, *command.side_outputs) if path]
    tasks = []
    for item, output in zip(items, _outputs(command, items, job), strict=True):
        recipe = recipes.of([item])
        if recipes.passes_over(recipe, [output, *further]):
            yield Summary(item.path, [], [], was_up_to_date=True)
        else:
            tasks.append(_Task(item, output, recipe))
    if len(items) == 1:
        yield from (_run_here(command.run, task, job) for task in tasks)
        return
    _make_room([task.output for task in tasks if task.output], job)
    groups = list(_in_groups(tasks))
    work = partial(_run_group, command.run, job.for_worker(), job.outputs.protection.folders)
    count = min(quotas.workers(_WORKER_BYTES), len(groups))
    with ExitStack() as stack:
        workers = job.cluster
        if workers is None and count > 1 and all(item.path != "-" for item in items):
            from pcacli.system.processes import processes

            workers = stack.enter_context(processes(count))
        outcomes = workers.map(work, groups) if workers else map(work, groups)
        for done, of_group in enumerate(outcomes, 1):
            job.progress(f"{len(items):,} files", done / len(groups))
            yield from of_group


def _outputs(command: Command, items: list[Item], job: Job) -> Sequence[str | None]:
    options = job.write_options
    are_several = len(items) > 1
    if are_several and (job.model_options.save_model or any(command.side_outputs)):
        hint = "add --combine to fit them as one"
        raise UsageError("several fits cannot share one model, plot or report", hint)
    if options.update and command.joint_output:
        raise UsageError("--verdict would lack the files that --update passes over", "give one of the two")
    if options.out_dir:
        return output_paths(items, options.out_dir, lambda item: options.to or command.suffix(item))
    if command.prints_text:
        return [None] * len(items)
    if command.needs_out_dir or (options.output and are_several):
        hint = "add --out-dir to treat each on its own, or --combine to join them"
        raise UsageError("there are several inputs", hint)
    if options.output:
        return [options.output]
    return output_paths(items, None, command.suffix)


def _make_room(outputs: list[str], job: Job) -> None:
    """Before any work, so that one refusal stands for all."""
    for output in outputs:
        job.outputs.protection.claim(output)
    out_dir = job.write_options.out_dir
    if out_dir:
        for folder in sorted({os.path.dirname(output) for output in outputs}):
            os.makedirs(folder, exist_ok=True)
        if not os.access(out_dir, os.W_OK):
            raise PcaError("cannot write in this folder", file=out_dir)


def _in_groups(tasks: list[_Task]) -> Iterator[list[_Task]]:
    group = []
    size = 0
    for task in tasks:
        group.append(task)
        path = task.item.path
        size_tells_work = os.path.isfile(path) and format_by_name(path).is_table
        size += os.path.getsize(path) if size_tells_work else _GROUP_BYTES
        if size >= _GROUP_BYTES or len(group) == _GROUP_FILES:
            yield group
            group = []
            size = 0
    if group:
        yield group


def _run_here(run: Run, task: _Task, job: Job) -> Outcome:
    """A lone task uses the job's own outputs, so that its output lands with any model, plot or page."""
    if task.output and job.write_options.out_dir:
        job.outputs.protection.require_free(task.output)
        job.outputs.make_folder(os.path.dirname(task.output))
    return _attempt(run, task, job)


def _run_group(run: Run, job: Job, input_folders: list[str], tasks: list[_Task]) -> list[Outcome]:
    """The outputs land after the last task, by when the disk has taken most of them."""
    protection = Protection(input_folders)
    attempts = []
    with ExitStack() as stack:
        for task in tasks:
            outputs = stack.enter_context(Outputs(protection, task.item.path, job.folder, job.umask))
            outcome = _attempt(run, task, replace(job, outputs=outputs))
            attempts.append((outcome, outputs))
        return [_land(outcome, outputs) for outcome, outputs in attempts]


def _attempt(run: Run, task: _Task, job: Job) -> Outcome:
    options = replace(job.write_options, output=task.output, out_dir=None, to=None)
    try:
        with job.true_hints():
            summary = run([task.item], replace(job, write_options=options))
    except _FAILURES as error:
        failure = as_pca_error(error)
        failure.file = failure.file or task.item.path
        return failure
    job.outputs.recipe = None if summary.gate_failed else task.recipe  # or next time it would seem to pass
    return summary


def _land(outcome: Outcome, outputs: Outputs) -> Outcome:
    try:
        if isinstance(outcome, Summary):
            outputs.land()
    except _FAILURES as error:
        return as_pca_error(error)
    return outcome
