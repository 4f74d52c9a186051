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


def as_json(explanation: Explanation, options: ExplainOptions, with_file: bool) -> str:
    scaling, shown = explanation.model.scaling, explanation.shown
    document: dict[str, Any] = {
        "schema": SCHEMA,
        **({"file": explanation.file.encode(errors="replace").decode()} if with_file else {}),
        "rows": explanation.rows,
        "rows_used": explanation.rows_used,
        "columns": explanation.columns,
        "labels": explanation.labels,
        "scale": scaling.method,
        "ddof": scaling.ddof,
        "total_variance": scaling.total_variance,
        "eigenvalues": explanation.spectrum[:shown].tolist(),
        "variance_ratio": explanation.shares[:shown].tolist(),
        "cumulative_ratio": explanation.cumulative[:shown].tolist(),
        "suggested_k": explanation.suggested,
        "pitfalls": explanation.pitfalls,
    }
    if options.loadings:
        document["components"] = np.ascontiguousarray(explanation.weights(options.correlations))
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE).decode()


def as_csv(explanation: Explanation, options: ExplainOptions, with_file: bool) -> str:
    """One line for each component; with --loadings, one for each column."""
    names = component_names(explanation.shown)
    if options.loadings:
        weights = explanation.weights(options.correlations).T.tolist()
        rows = [
            ["column", *names],
            *([name, *row] for name, row in zip(explanation.columns, weights, strict=True)),
        ]
        if with_file:  # files differ in their number of components, so they share a long form
            rows = [
                ["column", "component", "loading"],
                *([row[0], *pair] for row in rows[1:] for pair in zip(names, row[1:], strict=True)),
            ]
    else:
        figures = (
            explanation.spectrum.tolist(),
            explanation.shares.tolist(),
            explanation.cumulative.tolist(),
        )
        rows = [
            ["component", "eigenvalue", "variance_ratio", "cumulative_ratio"],
            *map(list, zip(names, *figures, strict=False)),
        ]
    if with_file:
        rows = [[explanation.file if at else "file", *row] for at, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if options.format == "tsv" else ",", lineterminator="\n").writerows(rows)
    return text.getvalue()
