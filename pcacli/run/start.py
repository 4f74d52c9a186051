"""What comes before any work, for the commands and for Python alike."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from pcacli.errors import Note, UsageError
from pcacli.formats import companions_of
from pcacli.options import flag
from pcacli.run.folders import Finder, of_one_kind
from pcacli.run.job import Item, Job
from pcacli.system.outputs import Outputs
from pcacli.system.protection import Protection, is_stream


class Started(NamedTuple):
    """The inputs, the job made ready, and notes on files that were left out."""

    items: list[Item]
    job: Job
    notes: list[Note]


@contextmanager
def start(
    paths: Sequence[str], wanted: Callable[[str], bool], job: Job, side_outputs: Sequence[str | None] = ()
) -> Iterator[Started]:
    """Find the inputs and protect them, read the model, and reach the cluster.

    The job's outputs are discarded at the end of the block, unless it has landed them.
    """
    combine = job.run_options.combine
    protection = Protection(paths)
    named_outputs = [job.write_options.output, job.model_options.save_model, *side_outputs]
    sheet = job.read_options.metadata
    finder = Finder(wanted, protection, list(filter(None, named_outputs)), job.write_options.out_dir, combine)
    items = finder.items(paths)
    if sheet:  # it may lie in the folder of the tables
        others = [
            item
            for item in items
            if item.path in paths or os.path.realpath(item.path) != os.path.realpath(sheet)
        ]
        items = others or items
    notes = finder.notes
    files = [path for item in items for path in (item.path, *companions_of(item.path))]
    protection.add_inputs([*files, job.model_options.model, sheet])
    if combine:
        items = of_one_kind(items, paths, notes)
    with ExitStack() as stack:
        outputs = stack.enter_context(Outputs(protection, paths[0] if paths else "-"))
        job = replace(_with_sheet(with_saved_model(job)), outputs=outputs)
        if job.run_options.cluster is not None:
            _refuse_pipes(items)
            from pcacli.system.scheduler import connect

            cluster = stack.enter_context(connect(job.run_options.cluster))
            job = replace(job, cluster=cluster, folder=os.getcwd(), umask=_umask())
        with job.true_hints():
            yield Started(items, job, notes)


def with_saved_model(job: Job) -> Job:
    """Read what --model names, unless that is done: it may come from a pipe."""
    path = job.model_options.model
    if path is None or job.saved_model:
        return job
    from pcacli.model.load import load_model

    model = load_model(path)
    if refitting := job.options_that_refit(model):
        hint = "leave it out, or fit anew"
        raise UsageError(f"{flag(refitting[0])} would change the fit, which --model has fixed", hint)
    return replace(job, saved_model=model.with_options(job.fit_options))


def _with_sheet(job: Job) -> Job:
    path = job.read_options.metadata
    if path is None:
        return job
    from pcacli.run.sheet_file import read_sheet

    return replace(job, sheet=read_sheet(path))


def _refuse_pipes(items: Sequence[Item]) -> None:
    for item in items:
        if is_stream(item.path):
            hint = "give a file that they all see"
            raise UsageError("a cluster's workers cannot read a pipe", hint, file=item.path)


def _umask() -> int:
    umask = os.umask(0o077)  # it can only be read by setting it
    os.umask(umask)
    return umask
