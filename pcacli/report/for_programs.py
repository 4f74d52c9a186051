"""An explanation for programs: JSON, CSV or TSV."""

import csv
import io
import math
from typing import Any

import numpy as np
import orjson

from pcacli.options import ExplainOptions
from pcacli.report import tables
from pcacli.report.explanation import Explanation
from pcacli.report.tables import Table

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
        "eigenvalues": explanation.spectrum[:shown],
        "variance_ratio": explanation.shares[:shown],
        "cumulative_ratio": explanation.cumulative[:shown],
        "k": explanation.k,
        "suggested_k": explanation.advice.by_rule,
        "pitfalls": explanation.pitfalls,
        **_asked_for(explanation, options),
    }
    settings = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps(document, np.ascontiguousarray, settings).decode()


def _asked_for(explanation: Explanation, options: ExplainOptions) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if options.loadings:
        correlations = explanation.solution.correlations[: explanation.shown]
        keys["components"] = (
            correlations if options.correlations else explanation.solution.components[: explanation.shown]
        )
        keys["correlations"] = correlations
        keys["contributions"] = explanation.contributions[: explanation.shown]
    if explanation.rotated and explanation.rotated.rotation:
        keys["rotated"] = explanation.rotated.loadings
        keys["rotated_ratio"] = explanation.rotated.score_shares
        keys["rotated_correlations"] = explanation.rotated.rotation.correlations
    if options.loadings or explanation.rotated:
        keys["communalities"] = explanation.communalities
    if adequacy := explanation.adequacy:
        keys["kmo"] = adequacy.kmo
        keys["kmo_by_column"] = adequacy.kmo_by_column
        keys["bartlett"] = {"chisq": adequacy.chisq, "df": adequacy.df, "p": adequacy.p}
    if explanation.recall:
        keys["recall"] = {str(k): share for k, share in explanation.recall.by_k.items()}
    if explanation.associations:
        keys["associations"] = {own.name: own.values for own in explanation.associations if not own.is_second}
        keys["associations_as_groups"] = {
            own.name: own.values for own in explanation.associations if own.is_second
        }
    return keys


def as_csv(explanation: Explanation, options: ExplainOptions, with_file: bool) -> str:
    """One line for each component or, where a table was asked for, for each of its rows."""
    table = _table_asked_for(explanation, options)
    if explanation.recall:
        lines = [["k", "recall"], *lines_of(tables.recall(explanation.recall))[1:]]
    elif table is None:
        header = ["component", "eigenvalue", "variance_ratio", "cumulative_ratio"]
        lines = [header, *lines_of(tables.variance(explanation, explanation.shown))[1:]]
    else:
        lines = lines_of(table)
        lines[0][0] = "column"
        if with_file:  # files differ in their number of components, so they share a long form
            lines = _in_long_form(lines)
    if with_file:
        header, *body = lines
        lines = [["file", *header]] + [[explanation.file, *line] for line in body]
    text = io.StringIO()
    delimiter = "\t" if options.format == "tsv" else ","
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(lines)
    return text.getvalue()


def lines_of(table: Table) -> Lines:
    """With all the digits."""
    rows = zip(table.names, table.values.tolist(), strict=True)
    body = [[name, *(None if math.isnan(value) else value for value in values)] for name, values in rows]
    return [list(table.header), *body]


def _table_asked_for(explanation: Explanation, options: ExplainOptions) -> Table | None:
    if options.loadings:
        return (tables.correlations if options.correlations else tables.weights)(
            explanation, explanation.shown
        )
    if explanation.adequacy:
        return tables.kmo_by_column(explanation, explanation.adequacy)
    if options.supplementary and explanation.associations:
        return tables.associations(explanation, explanation.shown)
    return tables.rotated_loadings(explanation, explanation.rotated) if explanation.rotated else None


def _in_long_form(wide: Lines) -> Lines:
    (_, *components), *body = wide
    lines: Lines = [["column", "component", "loading"]]
    for column, *loadings in body:
        for component, loading in zip(components, loadings, strict=True):
            lines.append([column, component, loading])
    return lines
