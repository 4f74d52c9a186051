"""What explain advises: how many components to keep, and what may be spoiling them."""

from statistics import median_low

import numpy as np

from pcacli.data.block import Block
from pcacli.data.dataset import Dataset
from pcacli.data.names import positions
from pcacli.errors import listing
from pcacli.model.model import Model
from pcacli.pca import pitfalls, suggest
from pcacli.pca.arrays import Floats
from pcacli.pca.method import Keep
from pcacli.pca.solution import Solution
from pcacli.report.explanation import Advice
from pcacli.run.depth import about_depth

_ROWS_TO_TELL_BY = 1000
_MOST_NAMED = 3
_MANY_GAPS = 0.02


def advice_on(solution: Solution, share: float, insists_on_parallel: bool) -> Advice:
    """Parallel analysis is the best of the rules; without it, the middle one is safest."""
    scaling = solution.scaling
    spectrum = solution.spectrum
    known = solution.known_eigenvalues
    counts: dict[str, int | None]
    if spectrum is None:  # only the leading eigenvalues are known, and a ceiling for the next
        at_most = np.append(known, min(solution.dropped.ceiling, known[-1]))
        counts = {
            "variance": _if_within(known, Keep(share=share).among(known, scaling.total_variance)),
            "kaiser": _if_within(known, suggest.by_kaiser(at_most, scaling)),
            "elbow": None,
        }
    else:
        at_most = spectrum
        counts = {
            "variance": suggest.by_variance(spectrum, scaling, share),
            "kaiser": suggest.by_kaiser(spectrum, scaling),
            "elbow": suggest.by_elbow(spectrum),
        }

    thresholds = None
    if insists_on_parallel or suggest.is_quick_to_simulate(scaling):
        thresholds = suggest.chance_thresholds(scaling)
        counts["parallel"] = _if_within(known, suggest.by_parallel_analysis(at_most, thresholds))
    k = counts.get("parallel")
    if k is None or scaling.greatest_rank == 1:  # a lone component has nothing to stand out from
        answers = [count for count in counts.values() if count]
        k = median_low(answers) if answers else len(known)
    return Advice(k, counts, share, thresholds)


def _if_within(known: Floats, count: int) -> int | None:
    """A rule that would keep more eigenvalues than are known has no answer."""
    return count if count <= len(known) else None


def pitfalls_of(model: Model, solution: Solution, fitted_rows: Dataset | None) -> list[str]:
    """They concern columns that someone chose, and so no picture."""
    if model.geometry:
        return []
    first = fitted_rows.cache.first_block if fitted_rows else None
    found = _dominant_column(model, solution) + _duplicates(model, solution, first)
    found += _imputed(model) + _smoothed(model)
    if fitted_rows and first:
        found += _counters(model, first) + about_depth(fitted_rows, model)
    return found


def _dominant_column(model: Model, solution: Solution) -> list[str]:
    scaling = solution.scaling
    dominant = pitfalls.dominant_column(scaling)
    if dominant is None:
        return []
    share = scaling.variances[dominant] / scaling.total_variance
    return [
        f"'{model.columns[dominant]}' alone holds {share:.1%} of the variance, so PC1 is little else. "
        "If the units differ, use --scale std."
    ]


def _duplicates(model: Model, solution: Solution, first: Block | None) -> list[str]:
    width = len(model.columns) - sum(solution.scaling.method.categories)
    pairs = [pair for pair in pitfalls.duplicate_columns(solution) if pair[1] < width]
    if first and pairs and len(first) >= min(_ROWS_TO_TELL_BY, model.row_count) / 2:
        places = positions([model.columns[one] for one, _ in pairs], first.columns)
        is_telling = pitfalls.vary_enough(first.values[:, np.array(places)], width)
        pairs = [pair for pair, tells in zip(pairs, is_telling, strict=True) if tells]
    if not pairs:
        return []
    named = listing(
        [f"'{model.columns[one]}' and '{model.columns[other]}'" for one, other in pairs], _MOST_NAMED
    )
    return [f"Duplicate columns, perhaps in other units, count twice: {named}. See --exclude."]


def _imputed(model: Model) -> list[str]:
    if model.gap_step.missing != "impute" or (model.gap_share or 0) < _MANY_GAPS:
        return []
    return [
        f"{model.gap_share:.0%} of the values are imputed from the components, so those look stronger. "
        "For how many to keep, and for tests, compare with --missing mean."
    ]


def _smoothed(model: Model) -> list[str]:
    if not any(step.name == "savgol" for step in model.steps):
        return []
    return [
        "savgol makes neighbouring columns alike, so even noise seems to have components. "
        "For how many to keep, compare with a run without it."
    ]


def _counters(model: Model, first: Block) -> list[str]:
    counters = pitfalls.counters(first.values[:_ROWS_TO_TELL_BY])[:_MOST_NAMED]
    names = [first.columns[at] for at in counters]
    return [
        f"'{name}' goes up by one on each row, like a row counter. Carry it with --label '{name}'."
        for name in names
        if name in model.columns
    ]
