"""Open what the user named as one source, whose rows are the samples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pcacli.data.keyed import with_keys
from pcacli.data.source import Source, Transposition
from pcacli.errors import PcaError, naming_file
from pcacli.formats import format_of, format_of_shard
from pcacli.formats.format import Expectation
from pcacli.model.model import Model
from pcacli.options import ReadOptions
from pcacli.run.job import Item, Job
from pcacli.system.inputs import Input
from pcacli.system.protection import is_stream

_FILE = "file"  # the label of each row's shard, for those who ask


def open_inputs(items: Sequence[Item], job: Job) -> Source:
    """In the way that the job's saved model was read, if it has one."""
    model = job.saved_model
    options = read_options_under(job.read_options, model)
    expected = Expectation()
    if model:
        names = model.inputs if model.transposition is None else ()
        expected = Expectation(names, model.convention, model.geometry, model.vector)
    return orient(read_inputs(items, job, options, expected), model)


def read_inputs(items: Sequence[Item], job: Job, options: ReadOptions, expected: Expectation) -> Source:
    """The first input's content gives the format."""
    first = job.input(items[0])
    format = format_of(first)
    if not job.run_options.combine:
        return with_keys(format.read(first, options, expected), items[0].keys)
    if not format.is_table:
        return format.read_together([first, *map(job.input, items[1:])], options, expected)
    from pcacli.data.shards import combine

    if _FILE in options.label:
        items = [item._replace(keys=(*item.keys, (_FILE, item.name))) for item in items]
    shards = [with_keys(format.read(first, options, expected), items[0].keys)]
    shards += job.spread(partial(_read_shard, options, expected, job.folder), items[1:])
    if vector := next((shard.vectors[0] for shard in shards if shard.vectors), None):
        # One with no rows, or only nulls, cannot have shown it.
        again = partial(_read_shard, options, expected._replace(vector=vector), job.folder)
        for at, item in enumerate(items):
            if vector.name in shards[at].names and not is_stream(item.path):
                shards[at] = again(item)
    return combine(shards, options)


def read_options_under(options: ReadOptions, model: Model | None) -> ReadOptions:
    """With what the model remembers added."""
    if model is None:
        return options
    return replace(
        model.reading.added_to(options), transpose=options.transpose or model.transposition is not None
    )


def orient(source: Source, model: Model | None) -> Source:
    """Make the rows the samples."""
    if not source.names:
        raise PcaError("there is no data", file=source.name)
    remembered = Transposition()
    if model:
        source.usual_convention = model.convention
        remembered = model.transposition or remembered
    if not source.options.transpose:
        return source
    from pcacli.data.transpose import transpose

    with naming_file(source.name):
        return transpose(source, remembered, model.inputs if model else ())


def _read_shard(options: ReadOptions, expected: Expectation, folder: str, item: Item) -> Source:
    input = Input(item.path, folder=folder)
    return with_keys(format_of_shard(input).read(input, options, expected), item.keys)
