"""What comes before any work, for the commands and for Python alike."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from pcacli.errors import Note, UsageError
from pcacli.options import flag
from pcacli.run.folders import Finder, of_one_kind
from pcacli.run.job import Item, Job
from pcacli.system.outputs import Outputs
from pcacli.system.protection import Protection, is_stream


class Start(NamedTuple):
    items: list[Item]
    job: Job
    notes: list[Note]


@contextmanager
def started(
    paths: Sequence[str], wanted: Callable[[str], bool], job: Job, side_outputs: Sequence[str | None] = ()
) -> Iterator[Start]:
    """Find the inputs and protect them, read the model, and reach the cluster.

    The job's outputs are discarded at the end of the block, unless it has landed them.
    """
    protection = Protection(paths)
    named_outputs = list(filter(None, [job.writing.output, job.models.save_model, *side_outputs]))
    finder = Finder(wanted, protection, named_outputs, job.writing.out_dir, job.running.combine)
    items, notes = finder.items(paths), finder.notes
    protection.add_inputs([*(item.path for item in items), job.models.model])
    if job.running.combine:
        items, left_out = of_one_kind(items, paths)
        notes += left_out
    with ExitStack() as stack:
        outputs = stack.enter_context(Outputs(protection, paths[0] if paths else "-"))
        job = replace(with_saved_fit(job), outputs=outputs)
        if job.running.cluster is not None:
            if pipe := next((item.path for item in items if is_stream(item.path)), None):
                hint = "give a file that they all see"
                raise UsageError("a cluster's workers cannot read a pipe", hint, file=pipe)
            from pcacli.system.scheduler import connected

            cluster = stack.enter_context(connected(job.running.cluster))
            os.umask(umask := os.umask(0o077))  # it can only be read by setting it
            job = replace(job, cluster=cluster, folder=os.getcwd(), umask=umask)
        yield Start(items, job, notes)


def with_saved_fit(job: Job) -> Job:
    """Read what --model names, unless that is done: it may come from a pipe."""
    if job.models.model is None or job.saved:
        return job
    from pcacli.model.file import read_model
    from pcacli.run.prepare import adjusted

    if fixed := job.options_that_refit():
        hint = "leave it out, or fit anew"
        raise UsageError(f"{flag(fixed[0])} would change the fit, which --model has fixed", hint)
    return replace(job, saved=adjusted(read_model(job.models.model), job.fitting))
