"""An explanation's tables. The text, the page, the workbook and CSV all show these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcacli.options import ExplainOptions
from pcacli.pca.adequacy import Adequacy
from pcacli.pca.arrays import Floats, Indices, Mask
from pcacli.pca.solution import Solution, component_names
from pcacli.report.explanation import Explanation, Recall

_LARGE = 0.4  # of a column's standard deviation: the usual mark of a loading that counts
_KAISERS_WORDS = {0.9: "marvellous", 0.8: "meritorious", 0.7: "middling", 0.6: "mediocre", 0.5: "miserable"}


@dataclass(frozen=True, eq=False)
class Table:
    title: str  # short enough for a sheet
    header: Sequence[str]
    names: Sequence[str]  # of the rows
    values: Floats  # NaN where there is none
    formats: Sequence[str]  # one for each column of values, or one for all
    remark: str = ""
    is_of_columns: bool = False  # and so may be very long
    marked: Mask | None = None
    order: Indices | None = None  # for reading, if not the columns' own

    def cells(self) -> list[list[str]]:
        formats = list(self.formats) * (self.values.shape[1] // len(self.formats))
        return [
            ["" if value != value else form.format(value) for form, value in zip(formats, row, strict=True)]
            for row in self.values.tolist()
        ]

    def rows_at(self, rows: Indices) -> Table:
        marked = None if self.marked is None else self.marked[rows]
        names = [self.names[at] for at in rows.tolist()]
        return replace(self, names=names, values=self.values[rows], marked=marked, order=None)

    def for_reading(self) -> Table:
        return self if self.order is None else self.rows_at(self.order)


def asked_for(explanation: Explanation, options: ExplainOptions) -> list[Table]:
    tables = []
    if options.loadings:
        if not options.correlations:
            tables.append(weights(explanation, explanation.k))
        tables += [
            _with_communalities(correlations(explanation, explanation.k), explanation),
            _contributions(explanation),
        ]
    if rotated := explanation.rotated:
        tables += [rotated_loadings(explanation, rotated), _rotated_variance(rotated)]
    if adequacy := explanation.adequacy:
        tables += [_adequacy(adequacy, explanation), kmo_by_column(explanation, adequacy)]
    if explanation.recall:
        tables.append(recall(explanation.recall))
    if explanation.associations:
        tables.append(associations(explanation, max(explanation.k, *options.pcs)))
    return tables


def variance(explanation: Explanation, count: int) -> Table:
    values = np.column_stack([explanation.spectrum, explanation.shares, explanation.cumulative])[:count]
    header = ("Component", "Eigenvalue", "Share", "Cumulative")
    return Table("Variance", header, component_names(len(values)), values, ("{:.6g}", "{:.1%}", "{:.1%}"))


def rules(explanation: Explanation) -> Table:
    answers = explanation.advice.rules()
    counts = np.array([k for _, k in answers], float).reshape(-1, 1)
    return Table(
        "Components to keep", ("By", "Components"), [rule for rule, _ in answers], counts, ["{:.0f}"]
    )


def weights(explanation: Explanation, k: int) -> Table:
    remark = "Each component is the scaled columns times these weights."
    return _by_column("Weights", explanation, explanation.solution.components[:k], "{:.4f}", remark)


def correlations(explanation: Explanation, k: int) -> Table:
    remark = "Of each column with each component."
    if (
        explanation.solution.scaling.method.scale == "std"
        and not explanation.solution.scaling.method.categories
    ):
        remark += " For standardised columns, these are the loadings."
    return _by_column("Correlations", explanation, explanation.solution.correlations[:k], "{:.4f}", remark)


def rotated_loadings(explanation: Explanation, rotated: Solution) -> Table:
    """Read by the component that each column loads on most, largest first."""
    assert rotated.rotation
    loadings = rotated.loadings
    sizes = np.abs(loadings) / np.sqrt(np.where(rotated.scaling.constant, 1, rotated.scaling.variances))
    are_standard = np.allclose(rotated.scaling.variances[~rotated.scaling.constant], 1)
    large = f"{_LARGE} or more" + ("" if are_standard else " of the column's standard deviation")
    remark = f"By {rotated.rotation.method}. Those of {large} are marked."
    table = _by_column("Rotated loadings", explanation, loadings, "{:.4f}", remark, rotated.score_prefix)
    marked = np.pad(sizes.T >= _LARGE, ((0, 0), (0, 1)))
    order = np.lexsort((-sizes.max(axis=0), sizes.argmax(axis=0)))
    return replace(_with_communalities(table, explanation), marked=marked, order=order)


def kmo_by_column(explanation: Explanation, adequacy: Adequacy) -> Table:
    values = adequacy.kmo_by_column[:, None]
    remark = "A column under 0.5 shares little with the others."
    return Table("KMO by column", ("Column", "KMO"), explanation.columns, values, ["{:.4f}"], remark, True)


def recall(found: Recall) -> Table:
    remark = (
        f"The share of a row's {found.neighbours} nearest neighbours, by cosine, that are still so between"
        f" its first k scores. It is the mean over {found.queries:,} rows."
    )
    values = np.array(list(found.by_k.values()))[:, None]
    return Table("Neighbours kept", ("k", "Recall"), list(map(str, found.by_k)), values, ["{:.1%}"], remark)


def associations(explanation: Explanation, k: int) -> Table:
    found = explanation.associations
    values = np.array([association.values[:k] for association in found])
    names = [f"{association.name} ({association.measure})" for association in found]
    remark = "r is a correlation. η² is the share of a component's variance that lies between the groups."
    if np.isnan(values).any():
        remark += " There is none where a column's values are all the same, or are names that all differ."
    header = ("Column", *explanation.view.score_names[: values.shape[1]])
    return Table("Associations", header, names, values, ["{:.4f}"], remark)


def _by_column(
    title: str, explanation: Explanation, values: Floats, form: str, remark: str, prefix: str = "PC"
) -> Table:
    header = ("Column", *component_names(len(values), prefix))
    return Table(title, header, explanation.columns, values.T, [form], remark, is_of_columns=True)


def _with_communalities(table: Table, explanation: Explanation) -> Table:
    values = np.column_stack([table.values, explanation.communalities])
    remark = f"{table.remark} A communality is the share of a column's variance that these components hold."
    return replace(table, header=(*table.header, "Communality"), values=values, remark=remark)


def _contributions(explanation: Explanation) -> Table:
    remark = "Each column's part in each component, in per cent."
    return _by_column(
        "Contributions", explanation, explanation.contributions[: explanation.k], "{:.2f}", remark
    )


def _rotated_variance(rotated: Solution) -> Table:
    """With their correlations, where they have any."""
    assert rotated.rotation
    header = ["Component", "Variance", "Share"]
    formats = ["{:.6g}", "{:.1%}"]
    values = np.column_stack([rotated.score_shares * rotated.scaling.total_variance, rotated.score_shares])
    remark = ""
    if rotated.rotation.method == "promax":
        header += rotated.score_names
        formats += ["{:.4f}"] * rotated.k
        values = np.hstack([values, rotated.rotation.correlations])
        remark = "The last columns are their correlations with each other."
    return Table("Rotated components", header, rotated.score_names, values, formats, remark)


def _adequacy(adequacy: Adequacy, explanation: Explanation) -> Table:
    word = next((word for least, word in _KAISERS_WORDS.items() if adequacy.kmo >= least), "unacceptable")
    finding = "are" if adequacy.p < 0.05 else "may not be"
    remark = f"By Kaiser's scale, this KMO is {word}. By Bartlett's test, the columns {finding} correlated."
    if explanation.solution.scaling.effective_count:
        remark += " That test counts every row in full, so under uneven weights its p is too small."
    values = np.array([[adequacy.kmo, adequacy.chisq, adequacy.df, adequacy.p]])
    header = ("Columns", "KMO", "Bartlett's χ²", "df", "p")
    return Table("Adequacy", header, ["all"], values, ("{:.4f}", "{:.2f}", "{:.0f}", "{:.3g}"), remark)
