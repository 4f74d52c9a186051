"""Make a table's columns the samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcacli.data import arrow
from pcacli.data.array_source import array_source
from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.names import ROW, is_numbered, names_picked, numbered, repeated_among, unique
from pcacli.data.non_measurements import features
from pcacli.data.omissions import rows_named
from pcacli.data.roles import Roles, choose_roles
from pcacli.data.screening import drop_suspects, screening_of
from pcacli.data.source import Source, Transposition
from pcacli.data.suspects.evidence import Scope
from pcacli.data.suspects.watch import Watch
from pcacli.errors import Note, PcaError, listing
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Floats, Indices
from pcacli.system.memory import require_memory

_FAINT = 0.01  # of the usual sample's size


def transpose(source: Source, remembered: Transposition, expected: Sequence[str] = ()) -> Source:
    """The first label names the variables. The old names become the label `row`, and annotations others.

    A model sets `remembered` aside first, beside what the options do, and `expected` are its variables.
    """
    label = _set_aside(source, source.options.label, "--label", remembered.label)
    exclude = _set_aside(source, source.options.exclude, "--exclude", remembered.exclude)
    source = replace(source, options=replace(source.options, label=label, exclude=exclude))
    roles = choose_roles(source)
    screening = screening_of(source, Scope.TOTALS, is_fit=not expected)
    rows, _ = drop_suspects(Dataset.of(source, roles, Watch.of(screening)))
    blocks = _read_whole(rows)
    notes = source.notes_for(roles.selection) + roles.notes() + rows.notes
    matrix = np.concatenate([block.values for block in blocks]).T
    given = _variable_names(roles, blocks, expected, notes)

    samples = roles.selection.numbers
    is_empty = np.isnan(matrix).all(axis=1)
    if is_empty.all():
        raise PcaError("there are no rows of numbers")
    if is_empty.any():
        notes.append(Note(f"dropped as empty: {listing([source.names[at] for at in samples[is_empty]])}"))
        samples = samples[~is_empty]
        matrix = matrix[~is_empty]
    if source.geometry is None:
        notes += _about_faint_samples(matrix, [source.names[at] for at in samples])

    labels = _sample_labels(source, samples)
    label_names = unique([name for name, _ in labels], notes)
    names = unique([*label_names, *(given or numbered(matrix.shape[1]))], notes)
    variables = names[len(labels) :]
    options = ReadOptions(suspects=source.options.suspects, na=source.options.na)
    labelled = dict(zip(label_names, (texts for _, texts in labels), strict=True))
    return replace(
        array_source(source.name, f"{source.form}, transposed", matrix, options, variables, labelled),
        notes=notes,
        has_own_names=bool(given),
        repeated=repeated_among(given or variables, variables),
        usual_convention=source.convention(roles.selection.numbers),
        default_scale=source.default_scale,
        transposition=Transposition(label, exclude),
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


def _variable_names(
    roles: Roles, blocks: list[Block], expected: Sequence[str], notes: list[Note]
) -> list[str]:
    """Empty where no label gives them. A model goes on with the label that it was fitted by, or with none."""
    about_variables = features(roles.labels)
    labels = [at for at, name in enumerate(roles.labels) if name not in about_variables]
    labels = labels or list(range(len(roles.labels)))
    if not labels:
        return []
    naming = roles.selection.first_label if roles.selection.first_label in labels else labels[0]
    names = _texts(blocks, naming)
    if expected and expected[0] not in names:
        if all(map(is_numbered, expected)) and all(roles.labels[at] in roles.reasons for at in labels):
            return []
        naming = next((at for at in labels if expected[0] in _texts(blocks, at)), naming)
        names = _texts(blocks, naming)
    if unused := [name for at, name in enumerate(roles.labels) if at != naming]:
        notes.append(Note(f"'{roles.labels[naming]}' names the variables; not used: {listing(unused)}"))
    return names


def _texts(blocks: list[Block], label: int) -> list[str]:
    return [text.strip() for block in blocks for text in arrow.as_text(block.labels[label]).to_pylist()]


def _sample_labels(source: Source, samples: Indices) -> list[tuple[str, list[str]]]:
    """Each with its name: the old names, and then each annotation that --exclude-rows leaves."""
    labels = [(ROW, [source.names[at] for at in samples])]
    for row in source.annotations:
        is_excluded, _ = rows_named(arrow.strings(row[:1]), source.options.exclude_rows)
        if not is_excluded[0]:
            name = row[0].rstrip(": ") if samples[0] else ""
            labels.append((name, [row[at] for at in samples]))
    return labels


def _about_faint_samples(matrix: Floats, names: Sequence[str]) -> list[Note]:
    """A column that describes the variables, such as a p-value, is often far smaller than the samples."""
    if len(matrix) < 3:
        return []
    with np.errstate(over="ignore"):
        sizes = np.array([np.nanmean(np.abs(sample)) for sample in matrix])
    faint = [f"'{names[at]}'" for at in np.flatnonzero(sizes < _FAINT * np.median(sizes)).tolist()]
    if not faint:
        return []
    text = f"{listing(faint)}: the values are under a hundredth of the other samples'"
    return [Note(f"{text}. If it is no sample, drop it with --exclude", warning=True)]
