"""Make a table's columns the samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcacli.data import arrow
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
from pcacli.data.turned import Turned, TurnedSparse
from pcacli.errors import Note, PcaError, listing
from pcacli.options import ReadOptions
from pcacli.pca.arrays import Floats, Indices, is_sparse

_FAINT = 0.01  # of the usual sample's size

type Labels = Sequence[pa.Array]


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
    turned = TurnedSparse() if source.is_sparse else Turned()
    variable_labels, counts, sizes = _read_into(turned, rows)
    notes = source.notes_for(roles.selection) + roles.notes() + rows.notes
    given = _variable_names(roles, variable_labels, expected, notes)

    samples = roles.selection.numbers
    is_empty = counts == 0
    if is_empty.all():
        raise PcaError("there are no rows of numbers")
    if is_empty.any():
        notes.append(Note(f"dropped as empty: {listing([source.names[at] for at in samples[is_empty]])}"))
        samples = samples[~is_empty]
    if source.geometry is None:
        notes += _about_faint_samples(
            sizes[~is_empty] / counts[~is_empty], [source.names[at] for at in samples]
        )

    labels = _sample_labels(source, samples)
    label_names = unique([name for name, _ in labels], notes)
    names = unique([*label_names, *(given or numbered(turned.width))], notes)
    variables = names[len(labels) :]
    options = ReadOptions(suspects=source.options.suspects, na=source.options.na)
    labelled = dict(zip(label_names, (texts for _, texts in labels), strict=True))
    return replace(
        turned.source(
            source.name, f"{source.form}, transposed", np.flatnonzero(counts), options, variables, labelled
        ),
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


def _read_into(turned: Turned | TurnedSparse, rows: Dataset) -> tuple[list[Labels], Floats, Floats]:
    """Gives each block's labels, and for each column the count of its values and the sum of their sizes."""
    labels: list[Labels] = []
    counts = np.zeros(len(rows.columns))
    sizes = np.zeros(len(rows.columns))
    for block, own_counts, own_sizes in rows.as_sparse().map(_measured, "reading"):
        turned.add(block.stored)
        labels.append(block.labels)
        counts += own_counts
        sizes += own_sizes
    if not labels:
        raise PcaError("there are no rows of data")
    return labels, counts, sizes


@np.errstate(over="ignore")
def _measured(block: Block) -> tuple[Block, Floats, Floats]:
    ones = np.ones(len(block))
    magnitudes = abs(block.stored if is_sparse(block.stored) else block.values)
    sizes = ones @ magnitudes
    if not np.isnan(sizes).any():
        return block, np.full(len(sizes), len(block)), sizes
    return block, ones @ ~np.isnan(magnitudes), np.nansum(magnitudes, axis=0)


def _variable_names(
    roles: Roles, by_block: list[Labels], expected: Sequence[str], notes: list[Note]
) -> list[str]:
    """Empty where no label gives them. A model goes on with the label that it was fitted by, or with none."""
    about_variables = features(roles.labels)
    labels = [at for at, name in enumerate(roles.labels) if name not in about_variables]
    labels = labels or list(range(len(roles.labels)))
    if not labels:
        return []
    naming = roles.selection.first_label if roles.selection.first_label in labels else labels[0]
    names = _texts(by_block, naming)
    if expected and expected[0] not in names:
        if all(map(is_numbered, expected)) and all(roles.labels[at] in roles.reasons for at in labels):
            return []
        naming = next((at for at in labels if expected[0] in _texts(by_block, at)), naming)
        names = _texts(by_block, naming)
    if unused := [name for at, name in enumerate(roles.labels) if at != naming]:
        notes.append(Note(f"'{roles.labels[naming]}' names the variables; not used: {listing(unused)}"))
    return names


def _texts(by_block: list[Labels], label: int) -> list[str]:
    stripped = (pc.utf8_trim_whitespace(arrow.as_text(labels[label])) for labels in by_block)
    return [text for texts in stripped for text in texts.to_pylist()]


def _sample_labels(source: Source, samples: Indices) -> list[tuple[str, list[str]]]:
    """Each with its name: the old names, and then each annotation that --exclude-rows leaves."""
    labels = [(ROW, [source.names[at] for at in samples])]
    for row in source.annotations:
        is_excluded, _ = rows_named(arrow.strings(row[:1]), source.options.exclude_rows)
        if not is_excluded[0]:
            name = row[0].rstrip(": ") if samples[0] else ""
            labels.append((name, [row[at] for at in samples]))
    return labels


def _about_faint_samples(sizes: Floats, names: Sequence[str]) -> list[Note]:
    """A column that describes the variables, such as a p-value, is often far smaller than the samples."""
    if len(sizes) < 3:
        return []
    faint = [f"'{names[at]}'" for at in np.flatnonzero(sizes < _FAINT * np.median(sizes)).tolist()]
    if not faint:
        return []
    text = f"{listing(faint)}: the values are under a hundredth of the other samples'"
    return [Note(f"{text}. If it is no sample, drop it with --exclude", warning=True)]
