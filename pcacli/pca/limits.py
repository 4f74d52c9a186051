"""The T² and SPE that a share `level` of healthy rows stay under."""

import numpy as np

from pcacli.pca.arrays import Floats
from pcacli.pca.scaling import ROUNDING
from pcacli.pca.solution import Solution


def t2_limit_for_new_rows(solution: Solution, level: float) -> float:
    """A scaled quantile of F."""
    from scipy.special import betaincinv

    scaling = solution.scaling
    beta = betaincinv(solution.k / 2, (scaling.freedom - solution.k + 1) / 2, level)
    rows_and_mean = scaling.count + 1 if scaling.method.centred else scaling.count
    return float(scaling.divisor * rows_and_mean / scaling.count * beta / max(1 - beta, ROUNDING))


def t2_limit_for_fitted_rows(solution: Solution, level: float) -> float:
    """A scaled quantile of beta. It takes more degrees of freedom than components."""
    from scipy.special import betaincinv

    scaling = solution.scaling
    beta = betaincinv(solution.k / 2, (scaling.freedom - solution.k) / 2, level)
    return float(scaling.divisor * scaling.freedom / scaling.count * beta)


def spe_limit(solution: Solution, level: float) -> float:
    """A scaled quantile of χ² with the dropped eigenvalues' mean and variance."""
    from scipy.special import gammaincinv

    scaling = solution.scaling
    dropped = solution.dropped
    rounding = spe_of_rounding(solution)
    if dropped.squares <= 0:
        return rounding
    chi2 = 2 * gammaincinv(dropped.total**2 / dropped.squares / 2, level)
    unbiased = scaling.divisor / (scaling.count - 1)  # so that the divisor changes no verdict
    return float(max(rounding, dropped.squares / dropped.total * unbiased * chi2))


def estimate_dropped_squares(solution: Solution, sample: Floats) -> float:
    """From some of the fitted rows. It is the sum of the squared products of all pairs of residuals."""
    scaling = solution.scaling
    residuals = (sample - scaling.centre) * scaling.inverse_scales
    residuals -= (residuals @ solution.components.T) @ solution.components
    squares = np.square(residuals @ residuals.T)
    of_itself = squares.trace() / len(sample)
    of_another = (squares.sum() - squares.trace()) / max(len(sample) * (len(sample) - 1), 1)
    return float(scaling.count * (of_itself + (scaling.count - 1) * of_another) / scaling.divisor**2)


def spe_of_rounding(solution: Solution) -> float:
    """All that is left where k is the rank."""
    scaling = solution.scaling
    return 1e4 * scaling.noise + 1e-18 * scaling.total_variance
