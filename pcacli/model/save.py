"""A model to its file: JSON with a line for each fact and each column, so that a diff can be read."""

from itertools import repeat
from typing import Any

import numpy as np
import orjson

from pcacli.errors import PcaError
from pcacli.formats import require_suffix
from pcacli.model.identity import FORMAT, LARGEST_BYTES, VERSION
from pcacli.model.model import Model
from pcacli.model.save_baseline import keys_of_columns, keys_of_whole, on_one_line
from pcacli.pca.rotation import Rotation
from pcacli.system.drafts import Draft
from pcacli.system.outputs import Outputs


def draft_model_file(path: str, outputs: Outputs) -> Draft:
    require_suffix(path, [".json"], "a model", "a model is JSON, so name it .json")
    return outputs.draft(path)


def save_model(model: Model, draft: Draft) -> None:
    text = orjson.dumps(_document(model), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if len(text) > LARGEST_BYTES:
        message = f"the model would pass the limit of {LARGEST_BYTES >> 30} GB"
        raise PcaError(message, "keep fewer with -k or --top")
    draft.write(text)


def _document(model: Model) -> dict[str, Any]:
    solution = model.kept
    method = solution.scaling.method
    dropped = solution.dropped
    convention = model.convention
    geometry = model.geometry
    baseline = model.baseline() if model.baseline else None
    estimate = baseline.dropped_squares if baseline else None
    return {
        "format": FORMAT,
        "version": VERSION,
        "rows": model.row_count,
        "rows_used": solution.scaling.count,
        "gap_share": model.gap_share,
        "inputs": None if model.inputs == model.columns else model.inputs,
        "labels": model.labels,
        "ignored": model.ignored,
        **vars(model.reading),
        "decimal": convention.mark if convention else None,
        "grouped": convention.grouped if convention else (),
        "transpose": None if model.transposition is None else model.transposition._asdict(),
        "geometry": None if geometry is None else {"format": geometry.format, **geometry.save()},
        "vector": model.vector,
        "steps": [{"name": step.name, **step.save()} for step in model.steps],
        "scale": str(method.scale),
        "center": bool(method.centred),
        "ddof": int(method.ddof),
        "whiten": bool(method.whiten),
        "weights": model.weights,
        "effective_rows": solution.scaling.effective_count,
        "robust": bool(model.robust),
        "rotate": _rotation(solution.rotation) if solution.rotation else None,
        "eigenvalues": solution.eigenvalues.tolist(),
        "dropped_sum": dropped.total,
        "dropped_sum_of_squares": estimate or dropped.squares,
        "dropped_eigenvalues": None if dropped.values is None else dropped.values.tolist(),
        "baseline": keys_of_whole(baseline, model.k) if baseline else None,
        "columns": _column_lines(model),
    }


def _rotation(rotation: Rotation) -> dict[str, Any]:
    return {"method": str(rotation.method), "matrix": list(map(on_one_line, rotation.matrix.tolist()))}


def _column_lines(model: Model) -> list[orjson.Fragment]:
    """Each is printed already, so that the indenting leaves it on one line."""
    scaling = model.kept.scaling
    columns = zip(
        model.columns,
        scaling.means.tolist(),
        scaling.scales.tolist(),
        scaling.variances.tolist(),
        np.ascontiguousarray(model.kept.components.T),
        keys_of_columns(model.baseline(), model.columns)
        if model.baseline
        else repeat({}, len(model.columns)),
        strict=True,
    )
    lines = []
    for name, mean, scale, variance, components, of_baseline in columns:
        column = {"name": name, "mean": mean, "scale": scale, "variance": variance, "components": components}
        line = orjson.dumps(column | of_baseline, option=orjson.OPT_SERIALIZE_NUMPY)
        lines.append(orjson.Fragment(line.decode()))  # orjson's own bytes each hold on to kilobytes
    return lines
