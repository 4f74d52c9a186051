"""Make a table's columns the samples."""

from dataclasses import replace

import numpy as np

from pcacli.data import arrow
from pcacli.data.array_source import RowNames, array_source
from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.names import ROW, names_picked, numbered, repeated_among, unique
from pcacli.data.roles import Roles, choose_roles
from pcacli.data.source import Source, Transposition
from pcacli.errors import Note, PcaError, listing
from pcacli.options import ReadOptions
from pcacli.system.memory import require_memory


def transpose(source: Source, remembered: Transposition) -> Source:
    """The first label names the variables, and the old names become the label `row`.

    `remembered` is what a model sets aside first, beside what the options do.
    """
    transposition = Transposition(
        label=_set_aside(source, source.options.label, "--label", remembered.label),
        exclude=_set_aside(source, source.options.exclude, "--exclude", remembered.exclude),
    )
    source = replace(source, options=replace(source.options, **transposition._asdict()))
    roles = choose_roles(source)
    blocks = _read_whole(Dataset.of(source, roles))
    notes = source.notes_for(roles.selection)
    matrix = np.concatenate([block.values for block in blocks]).T
    given = _variable_names(source, roles, blocks, notes)

    samples = roles.analysed
    is_empty = np.isnan(matrix).all(axis=1)
    if is_empty.any():
        notes.append(Note(f"dropped as empty: {listing([samples[at] for at in np.flatnonzero(is_empty)])}"))
        samples = tuple(samples[at] for at in np.flatnonzero(~is_empty))
        matrix = matrix[~is_empty]

    variables = unique([ROW, *given], notes)[1:]
    form = f"{source.form}, transposed"
    return replace(
        array_source(source.name, form, matrix, ReadOptions(), variables, RowNames(ROW, samples)),
        notes=notes,
        has_own_names=bool(roles.labels),
        repeated=repeated_among(given, variables),
        usual_convention=source.convention(roles.selection.numbers),
        default_scale=source.default_scale,
        transposition=transposition,
        geometry=source.geometry,
    )


def _set_aside(
    source: Source, specs: tuple[str, ...], option: str, remembered: tuple[str, ...]
) -> tuple[str, ...]:
    chosen = names_picked(specs, source.names, option).union(remembered)
    return tuple(name for name in source.names if name in chosen)


def _read_whole(rows: Dataset) -> list[Block]:
    blocks = []
    size = 0
    for block in rows.map(lambda block: block, "reading"):
        blocks.append(block)
        size += block.values.nbytes
        require_memory(2 * size, "transposing", "pick fewer samples with --columns")
    if not blocks:
        raise PcaError("there are no rows of data")
    return blocks


def _variable_names(source: Source, roles: Roles, blocks: list[Block], notes: list[Note]) -> list[str]:
    labels = roles.labels
    if not labels:
        return list(numbered(sum(map(len, blocks))))
    naming = labels.index(source.index_name) if source.index_name in labels else 0
    if unused := labels[:naming] + labels[naming + 1 :]:
        notes.append(Note(f"'{labels[naming]}' names the variables; not used: {listing(unused)}"))
    return [name.strip() for block in blocks for name in arrow.as_text(block.labels[naming]).to_pylist()]
