"""A model from its file. Whatever is wrong with the file gives a clear error."""

import codecs
from dataclasses import fields
from typing import Any

import numpy as np
import orjson

from pcacli.data.block import Block
from pcacli.data.cells.decimal_mark import Convention
from pcacli.data.source import Transposition
from pcacli.errors import PcaError, naming_file
from pcacli.formats import restore_geometry
from pcacli.model.identity import FORMAT, LARGEST_BYTES, VERSION
from pcacli.model.load_baseline import restore_baseline
from pcacli.model.migrate import from_version_1
from pcacli.model.model import Model
from pcacli.model.reading import Reading
from pcacli.model.schema import SavedModel, require
from pcacli.pca.method import Method
from pcacli.pca.rotation import Rotation
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Dropped, Solution
from pcacli.steps import step_class
from pcacli.steps.plan import are_in_order
from pcacli.steps.step import Step
from pcacli.system.inputs import Input
from pcacli.system.lazy import Lazy
from pcacli.system.validation import validate


def load_model(path: str) -> Model:
    input = Input(path)
    with naming_file(input.name):
        if not input.start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            raise _not_a_model()
        text = bytearray()
        for piece in input.pieces(1 << 22, last_time=True):
            text += piece
            if max(len(text), input.size) > LARGEST_BYTES:
                raise PcaError(f"the file is larger than a model's limit of {LARGEST_BYTES >> 30} GB")
        return parse_model(bytes(text))


def parse_model(text: bytes) -> Model:
    try:
        document = orjson.loads(text.removeprefix(codecs.BOM_UTF8))
        return _model(validate(SavedModel, _in_present_version(document)))
    except (ValueError, TypeError, KeyError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PcaError(f"the model is damaged: {reason}", "fit it again with --save-model") from error


def _in_present_version(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _not_a_model()
    version = document["version"]
    require(type(version) is int and version >= 1, "version")
    if version > VERSION:
        raise PcaError(
            f"the model has version {version}, newer than this pcacli's {VERSION}", "upgrade pcacli"
        )
    return from_version_1(document) if version == 1 else document


def _model(saved: SavedModel) -> Model:
    solution = _solution(saved)
    columns = tuple(column.name for column in saved.columns)
    inputs = columns if saved.inputs is None else saved.inputs
    steps = tuple(_step(step, solution) for step in saved.steps)
    require(len(set(inputs)) == len(inputs), "columns")
    require(are_in_order(steps), "steps")
    if _columns_after(steps, inputs) != columns:
        raise ValueError("its 'steps' do not turn its 'inputs' into its 'columns'")
    require(
        saved.vector is None or 0 < saved.vector.length <= len(inputs) + len(saved.ignored + saved.labels),
        "vector",
    )
    require(saved.rows >= saved.rows_used, "rows")
    baseline = saved.baseline and restore_baseline(saved.baseline, saved.columns, solution.k)
    return Model(
        inputs=inputs,
        labels=saved.labels,
        ignored=saved.ignored,
        reading=Reading(**{field.name: getattr(saved, field.name) for field in fields(Reading)}),
        convention=Convention(saved.decimal, saved.grouped) if saved.decimal else None,
        transposition=None if saved.transpose is None else Transposition(**vars(saved.transpose)),
        geometry=None if saved.geometry is None else restore_geometry(saved.geometry),
        vector=saved.vector,
        steps=steps,
        columns=columns,
        solution=solution,
        k=solution.k,
        rotate=solution.rotation.method if solution.rotation else None,
        weights=saved.weights,
        robust=saved.robust,
        row_count=saved.rows,
        gap_share=saved.gap_share,
        baseline=Lazy.of(baseline) if baseline else None,
    )


@np.errstate(all="ignore")
def _solution(saved: SavedModel) -> Solution:
    scaling = Scaling(
        method=Method(saved.scale, saved.center, saved.ddof, saved.whiten, _level_counts(saved)),
        count=saved.rows_used,
        means=np.array([column.mean for column in saved.columns]),
        scales=np.array([column.scale for column in saved.columns]),
        variances=np.array([column.variance for column in saved.columns]),
        effective_count=saved.effective_rows,
    )
    eigenvalues = np.array(saved.eigenvalues)
    require(len(eigenvalues) <= scaling.freedom, "rows_used")
    require(all(len(column.components) == len(eigenvalues) for column in saved.columns), "components")
    components = np.ascontiguousarray(np.array([column.components for column in saved.columns]).T)
    require(np.allclose(np.linalg.norm(components, axis=1), 1), "components")

    total = eigenvalues.sum() + saved.dropped_sum
    require(np.isclose(total, scaling.total_variance, rtol=1e-6, atol=1e3 * scaling.noise), "eigenvalues")
    require(saved.dropped_sum > 0 or not saved.dropped_sum_of_squares, "dropped_sum")
    each_dropped = None if saved.dropped_eigenvalues is None else np.array(saved.dropped_eigenvalues)
    dropped = Dropped(saved.dropped_sum, saved.dropped_sum_of_squares, each_dropped)
    return Solution(scaling, components, eigenvalues, dropped, _rotation(saved))


def _level_counts(saved: SavedModel) -> tuple[int, ...]:
    """The step checks the rest of its keys."""
    categories = [step["levels"] for step in saved.steps if step["name"] == "categories"]
    require(all(isinstance(levels, dict) for levels in categories), "levels")
    return tuple(len(own) for levels in categories for own in levels.values())


def _rotation(saved: SavedModel) -> Rotation | None:
    if saved.rotate is None:
        return None
    k = len(saved.eigenvalues)
    require(len(saved.rotate.matrix) == k and all(len(row) == k for row in saved.rotate.matrix), "rotate")
    rotation = Rotation(saved.rotate.method, np.array(saved.rotate.matrix))
    require(np.allclose(rotation.correlations.diagonal(), 1), "rotate")
    return rotation


def _step(saved: dict[str, Any], solution: Solution) -> Step:
    learned = dict(saved)
    name = learned.pop("name")
    kind = step_class(name)
    if kind is None:
        raise PcaError(f"the model has a step '{name}' that this pcacli does not know", "upgrade pcacli")
    return kind.restore(learned, solution)


def _columns_after(steps: tuple[Step, ...], columns: tuple[str, ...]) -> tuple[str, ...]:
    """Each step is tried on no rows, so that what it has saved shows now if it is of the wrong length."""
    for step in steps:
        step.apply(Block(np.empty((0, len(columns))), columns, labels=(), file="", lines=range(0)))
        columns = step.columns_after(columns)
    return columns


def _not_a_model() -> PcaError:
    return PcaError("this is not a pcacli model", "write one with --save-model")
