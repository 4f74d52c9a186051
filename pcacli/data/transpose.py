"""Make a table's columns the samples."""

import numpy as np

from pcacli.data import arrow
from pcacli.data.array_source import array_source, with_label
from pcacli.data.names import ROW, numbered, repeated_among, unique
from pcacli.data.roles import choose_roles
from pcacli.data.source import Block, Source
from pcacli.errors import Note, PcaError, listing
from pcacli.options import ReadOptions
from pcacli.system.memory import require_memory
from pcacli.system.threads import threaded


def transposed(source: Source, reading: ReadOptions) -> Source:
    """The first label names the variables, and the old names become the label `row`."""
    roles, blocks, size = choose_roles(source, reading), list[Block](), 0
    for block in threaded(lambda read: read(), source.pieces(roles.selection)):
        blocks.append(block)
        require_memory(
            2 * (size := size + block.values.nbytes), "transposing", "pick fewer samples with --columns"
        )
    notes = source.notes_for(roles.selection)
    if not blocks:
        raise PcaError("there are no rows of data")
    matrix = np.concatenate([block.values for block in blocks]).T
    first = roles.labels.index(source.index_name) if source.index_name in roles.labels else 0
    if roles.labels:
        names = [name.strip() for block in blocks for name in arrow.as_text(block.labels[first]).to_pylist()]
    else:
        names = list(numbered(matrix.shape[1]))
    if len(roles.labels) > 1:
        unused = roles.labels[:first] + roles.labels[first + 1 :]
        notes.append(Note(f"'{roles.labels[first]}' names the variables; not used: {listing(unused)}"))
    empty = np.isnan(matrix).all(axis=1)
    if empty.any():
        notes.append(
            Note(f"dropped as empty: {listing([roles.numbers[at] for at in np.flatnonzero(empty)])}")
        )
        matrix = matrix[~empty]
    samples = [name for name, is_empty in zip(roles.numbers, empty, strict=True) if not is_empty]
    variables = unique([ROW, *names], notes)[1:]
    result = array_source(source.name, f"{source.form}, transposed", matrix, ReadOptions(), variables)
    result.notes = notes
    result.names_tell_roles = False
    result.has_own_names = bool(roles.labels)
    result.repeated = repeated_among(names, variables)
    result.usual = source.convention(roles.selection.numbers)
    return with_label(result, ROW, samples)
