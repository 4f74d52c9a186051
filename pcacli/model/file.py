"""The saved model: one versioned JSON file. docs/formats.md describes it."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np
import orjson

from pcacli.errors import PcaError, naming_file
from pcacli.formats.suffixes import require_suffix
from pcacli.model.model import Fit, Recipe, View
from pcacli.options import Missing, Scale, Transform
from pcacli.pca.rows import Floats
from pcacli.pca.scaling import Scaling
from pcacli.pca.solution import Dropped, Solution
from pcacli.system.drafts import Draft
from pcacli.system.inputs import Input
from pcacli.system.outputs import Outputs

FORMAT, VERSION = "pcacli model", 1
LARGEST_MODEL = 2 << 30


def model_draft(path: str, outputs: Outputs) -> Draft:
    require_suffix(path, [".json"], "a model", "a model is JSON, so name it .json")
    return outputs.draft(path)


def write_model(fit: Fit, draft: Draft) -> None:
    model, scaling = fit.model, fit.model.scaling
    document = {
        "format": FORMAT,
        "version": VERSION,
        "rows": fit.rows,
        "rows_used": scaling.count,
        "gap_share": fit.gap_share,
        **asdict(fit.recipe),
        "scale": scaling.method,
        "center": scaling.centred,
        "ddof": scaling.ddof,
        "whiten": model.whiten,
        "means": fit.means,
        "scales": scaling.scale,
        "variances": scaling.variances,
        "eigenvalues": model.eigenvalues,
        "dropped_sum": model.dropped.total,
        "dropped_sum_of_squares": model.dropped.squares,
        "dropped_eigenvalues": model.dropped.values,
        "components": model.components,
    }
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    text = orjson.dumps(document, default=_plain, option=options)
    if len(text) > LARGEST_MODEL:
        raise PcaError(
            f"the model would pass the limit of {LARGEST_MODEL >> 30} GB", "keep fewer with -k or --top"
        )
    draft.write(text)


def read_model(path: str) -> Fit:
    input, text = Input(path), bytearray()
    with naming_file(input.name):
        if not input.start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise PcaError("this is not a pcacli model", "write one with --save-model")
        for piece in input.pieces(1 << 22, last_time=True):
            text += piece
            if max(len(text), input.size) > LARGEST_MODEL:
                raise PcaError(f"the file is larger than a model's limit of {LARGEST_MODEL >> 30} GB")
        return parse_model(bytes(text))


def parse_model(text: bytes) -> Fit:
    try:
        document = orjson.loads(text.removeprefix(b"\xef\xbb\xbf"))
        if document.get("format") != FORMAT:
            raise PcaError("this is not a pcacli model", "write one with --save-model")
        if _whole(document, "version", 1) > VERSION:
            message = f"the model has version {document['version']}, newer than this pcacli's {VERSION}"
            raise PcaError(message, "upgrade pcacli")
        return _fit(document)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PcaError(f"the model is damaged: {reason}", "fit it again with --save-model") from error


def _plain(value: Any) -> Any:
    return value.tolist()  # arrays that are not contiguous


def _fit(document: dict[str, Any]) -> Fit:
    recipe = _recipe(document)
    width, k = len(recipe.columns), len(document["eigenvalues"])
    means, centred = _floats(document, "means", (width,)), _choice(document, "center", (True, False))
    scaling = Scaling(
        method=_choice(document, "scale", get_args(Scale)),
        centred=centred,
        ddof=_choice(document, "ddof", (0, 1)),
        count=_whole(document, "rows_used", max(k + centred, 2)),
        mean=means * centred,
        scale=_floats(document, "scales", (width,), above=0),
        variances=_floats(document, "variances", (width,), above=-1e-300),
    )
    eigenvalues, components = (
        _floats(document, "eigenvalues", (k,), 0),
        _floats(document, "components", (k, width)),
    )
    total, squares = (
        float(_floats(document, key, (), -1e-300)) for key in ("dropped_sum", "dropped_sum_of_squares")
    )
    rest = document["dropped_eigenvalues"]
    dropped = Dropped(
        total, squares, None if rest is None else _floats(document, "dropped_eigenvalues", (len(rest),), 0)
    )
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(components, axis=1)
        _require(k > 0 and np.allclose(lengths, 1) and (total > 0 or not squares), "components")
        _require(
            np.isclose(
                eigenvalues.sum() + total, scaling.total_variance, rtol=1e-6, atol=1e3 * scaling.noise
            ),
            "eigenvalues",
        )
    model = Solution(scaling, components, eigenvalues, dropped, _choice(document, "whiten", (True, False)))
    gap_share = document.get("gap_share")
    _require(gap_share is None or 0 <= gap_share <= 1, "gap_share")
    return Fit(recipe, model, k, means, _whole(document, "rows", scaling.count), gap_share)


def _recipe(document: dict[str, Any]) -> Recipe:
    inputs, columns, transpose = (
        _texts(document, "inputs"),
        _texts(document, "columns"),
        document["transpose"],
    )
    _require(len(set(inputs)) == len(inputs) and len(set(columns)) == len(columns), "columns")
    _require(inputs == columns or set(columns) < set(inputs), "columns")
    return Recipe(
        inputs=inputs,
        columns=columns,
        labels=_texts(document, "labels"),
        ignored=_texts(document, "ignored"),
        na=_texts(document, "na"),
        decimal=_choice(document, "decimal", (None, ".", ",")),
        grouped=_texts(document, "grouped") if "grouped" in document else (),
        transform=_choice(document, "transform", (None, *get_args(Transform))),
        missing=_choice(document, "missing", get_args(Missing)),
        transpose=None
        if transpose is None
        else {key: _texts(transpose, key) for key in ("label", "exclude")},
        view=None if document["view"] is None else _view(document["view"]),
    )


def _view(view: dict[str, Any]) -> View:
    height, width, channels = (_whole({"shape": size}, "shape", 1) for size in view["shape"])
    _require(np.dtype(view["dtype"]).kind in "uif", "dtype")
    sample = _choice(view, "sample", ("row", "pixel", "picture"))
    colour = _choice(view, "colour", ("grey", "rgb", "cmyk", "bands"))
    grey = _choice(view, "grey", (True, False))
    depth = None if view.get("depth") is None else _whole(view, "depth", 1)
    return View(sample, (height, width, channels), view["dtype"], colour, grey, depth)


def _require(holds: Any, key: str) -> None:
    if not holds:
        raise ValueError(f"'{key}' is not valid")


def _choice(document: dict[str, Any], key: str, choices: tuple[Any, ...]) -> Any:
    _require(document[key] in choices, key)
    return choices[choices.index(document[key])]


def _whole(document: dict[str, Any], key: str, least: int) -> int:
    _require(type(document[key]) is int and document[key] >= least, key)
    return document[key]


def _texts(document: dict[str, Any], key: str) -> tuple[str, ...]:
    _require(isinstance(document[key], list) and set(map(type, document[key])) <= {str}, key)
    return tuple(document[key])


def _floats(document: dict[str, Any], key: str, shape: tuple[int, ...], above: float = -np.inf) -> Floats:
    values = np.array(document[key], float)
    _require(values.shape == shape and (values > above).all() and np.isfinite(values).all(), key)
    return values
