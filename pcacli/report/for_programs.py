"""An explanation for programs: JSON, CSV or TSV."""

import csv
import io
from typing import Any

import numpy as np
import orjson

from pcacli.options import ExplainOptions
from pcacli.pca.solution import component_names
from pcacli.report.explanation import Explanation

SCHEMA = 1
Lines = list[list[Any]]  # the first is the header


def as_json(explanation: Explanation, options: ExplainOptions, with_file: bool) -> str:
    scaling = explanation.solution.scaling
    shown = explanation.shown
    document: dict[str, Any] = {"schema": SCHEMA}
    if with_file:
        document["file"] = explanation.file.encode(errors="replace").decode()
    document |= {
        "rows": explanation.row_count,
        "rows_used": explanation.rows_used,
        "columns": explanation.columns,
        "labels": explanation.labels,
        "scale": scaling.method.scale,
        "ddof": scaling.method.ddof,
        "total_variance": scaling.total_variance,
        "eigenvalues": explanation.spectrum[:shown].tolist(),
        "variance_ratio": explanation.shares[:shown].tolist(),
        "cumulative_ratio": explanation.cumulative[:shown].tolist(),
        "suggested_k": explanation.suggested,
        "pitfalls": explanation.pitfalls,
    }
    if options.loadings:
        document["components"] = np.ascontiguousarray(explanation.loadings(options.correlations))
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE).decode()


def as_csv(explanation: Explanation, options: ExplainOptions, with_file: bool) -> str:
    """One line for each component; with --loadings, one for each column."""
    if not options.loadings:
        lines = _variances(explanation)
    elif with_file:  # files differ in their number of components, so they share a long form
        lines = _in_long_form(_loadings(explanation, options.correlations))
    else:
        lines = _loadings(explanation, options.correlations)
    if with_file:
        header, *body = lines
        lines = [["file", *header]] + [[explanation.file, *line] for line in body]
    text = io.StringIO()
    delimiter = "\t" if options.format == "tsv" else ","
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _variances(explanation: Explanation) -> Lines:
    header = ["component", "eigenvalue", "variance_ratio", "cumulative_ratio"]
    return [header, *map(list, explanation.variances(explanation.shown))]


def _loadings(explanation: Explanation, as_correlations: bool) -> Lines:
    by_column = explanation.loadings(as_correlations).T.tolist()
    lines: Lines = [["column", *component_names(explanation.shown)]]
    for column, loadings in zip(explanation.columns, by_column, strict=True):
        lines.append([column, *loadings])
    return lines


def _in_long_form(wide: Lines) -> Lines:
    (_, *components), *body = wide
    lines: Lines = [["column", "component", "loading"]]
    for column, *loadings in body:
        for component, loading in zip(components, loadings, strict=True):
            lines.append([column, component, loading])
    return lines
