"""What explain advises: how many components to keep, and what may be spoiling them."""

from pcacli.data.dataset import Dataset
from pcacli.errors import listing
from pcacli.model.model import Model
from pcacli.pca import pitfalls, suggest
from pcacli.pca.method import Keep
from pcacli.pca.solution import Solution

_ROWS_TO_TELL_A_COUNTER = 1000
_MOST_NAMED = 3


def suggested_counts(solution: Solution, share: float, with_parallel: bool) -> dict[str, int | None]:
    """By each rule; None where it has no answer."""
    scaling = solution.scaling
    spectrum = solution.spectrum
    counts: dict[str, int | None] = {"variance": None, "kaiser": None, "elbow": None}
    if with_parallel:
        counts["parallel"] = None
    if spectrum is None:  # a saved model of a table so large that only the leading eigenvalues were found
        by_variance = Keep(share=share).among(solution.eigenvalues, scaling.total_variance)
        if by_variance <= solution.k:
            counts["variance"] = by_variance
        return counts
    counts["variance"] = suggest.by_variance(spectrum, scaling, share)
    counts["kaiser"] = suggest.by_kaiser(spectrum, scaling)
    counts["elbow"] = suggest.by_elbow(spectrum)
    if with_parallel:
        counts["parallel"] = suggest.by_parallel_analysis(spectrum, scaling)
    return counts


def pitfalls_of(model: Model, solution: Solution) -> list[str]:
    """Those that the solution shows. They concern columns that someone chose, and so no picture."""
    if model.geometry:
        return []
    columns = model.columns
    scaling = solution.scaling
    found = []
    dominant = pitfalls.dominant_column(scaling)
    if dominant is not None:
        share = scaling.variances[dominant] / scaling.total_variance
        found.append(
            f"'{columns[dominant]}' alone holds {share:.1%} of the variance, so PC1 is little else. "
            "If the units differ, use --scale std."
        )
    if pairs := pitfalls.duplicate_columns(solution):
        named = listing(
            [f"'{columns[first]}' and '{columns[second]}'" for first, second in pairs], _MOST_NAMED
        )
        found.append(f"Duplicate columns, perhaps in other units, count twice: {named}. See --exclude.")
    return found


def counter_pitfalls(rows: Dataset, model: Model) -> list[str]:
    """Those that the first rows show, as they were read."""
    first = rows.cache.first_block
    if model.geometry or first is None:
        return []
    counters = pitfalls.counters(first.values[:_ROWS_TO_TELL_A_COUNTER])[:_MOST_NAMED]
    names = [first.columns[at] for at in counters]
    return [
        f"'{name}' goes up by one on each row, like a row counter. Carry it with --label '{name}'."
        for name in names
        if name in model.columns
    ]
