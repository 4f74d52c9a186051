"""Each column's distribution, as the number of values between cuts. No cut is a value of the data."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcacli.gate.chance import normal_limit, surprise
from pcacli.pca.arrays import Floats, Indices, Mask, spans
from pcacli.pca.moments import NARROW

_BINS = 40
MOST_CUTS = 2 * _BINS
_BINS_OF_WIDE = 4  # more would outweigh the rest of the model
_LEAST_IN_A_BIN = 4  # so that no cut gives an extreme away
_FAR = 4  # standard deviations
_LEAST_FOR_RANKS = 20  # values, for their mean rank to be near normal


@dataclass(frozen=True, eq=False)
class Histograms:
    """A row for each column. One with fewer cuts than the others ends in infinite ones."""

    cuts: Floats
    counts: Indices  # below the first cut, between each two, and from the last on

    @classmethod
    def of(cls, columns: Floats, cuts: Floats) -> Histograms:
        """`columns` has a row for each. Its gaps go into one more bin, which is not counted."""
        slots = cuts.shape[1] + 2
        counts = np.empty((len(columns), slots), np.intp)
        for span in spans(len(columns), 8 * columns.shape[1]):
            values = np.ascontiguousarray(columns[span])
            bins = np.zeros(values.shape, np.uint8)
            for cut in cuts[span].T:
                bins += (values >= cut[:, None]).view(np.uint8)
            bins[np.isnan(values)] = slots - 1
            places = bins + slots * np.arange(len(values))[:, None]
            counts[span] = np.bincount(places.ravel(), minlength=slots * len(values)).reshape(-1, slots)
        return cls(cuts, counts[:, :-1])

    @cached_property
    def totals(self) -> Indices:
        return self.counts.sum(axis=1, keepdims=True)

    @cached_property
    def below(self) -> Indices:
        """The number of values under each cut."""
        return self.counts.cumsum(axis=1)[:, :-1]

    @cached_property
    def shares(self) -> Floats:
        return self.counts / np.maximum(self.totals, 1)

    @cached_property
    def shares_below(self) -> Floats:
        return self.below / np.maximum(self.totals, 1)

    @property
    def ranks(self) -> Floats:
        """Of each bin's middle, from -1/2 to 1/2."""
        return self.shares.cumsum(axis=1) - self.shares / 2 - 0.5


def cuts_for(columns: Floats, means: Floats, spreads: Floats) -> Floats:
    """A short decimal just above each inner quantile, and one just below it where many values are equal.

    Two more lie far out, where spikes fall and few healthy values do.
    """
    count = min(_BINS if len(columns) <= NARROW else _BINS_OF_WIDE, columns.shape[1] // _LEAST_IN_A_BIN)
    if count < 2:
        return np.empty((len(columns), 0))
    cuts = np.vstack(
        [_cuts(columns[span], means[span], spreads[span], count) for span in spans(*columns.shape)]
    )
    return cuts[:, np.isfinite(cuts).any(axis=0)]


def _cuts(columns: Floats, means: Floats, spreads: Floats, count: int) -> Floats:
    ordered = np.array(columns, order="C")
    ordered.sort()
    sizes = np.count_nonzero(~np.isnan(ordered), axis=1, keepdims=True)
    places = np.clip(np.arange(1, count) * sizes // count, _LEAST_IN_A_BIN - 1, sizes - _LEAST_IN_A_BIN)
    places = np.maximum(places, 0)

    def at(places: Indices) -> Floats:
        return np.take_along_axis(ordered, places, axis=1)

    quantiles = np.where(sizes >= 2 * _LEAST_IN_A_BIN, at(places), np.nan)
    near = np.maximum(sizes // 100, 1)
    is_common = (at(places - near) == quantiles) | (at(places + near) == quantiles)
    lower, upper = _decimals_around(quantiles, spreads[:, None])
    far = np.where(spreads > 0, means + _FAR * spreads * np.array([[-1], [1]]), np.nan).T
    _, far_cuts = _decimals_around(far, spreads[:, None])
    cuts = np.sort(np.hstack([np.where(is_common, lower, np.nan), upper, far_cuts]), axis=1)
    cuts[:, 1:][cuts[:, 1:] == cuts[:, :-1]] = np.nan
    return np.sort(np.where(np.isnan(cuts), np.inf, cuts), axis=1)


def _decimals_around(quantiles: Floats, spreads: Floats) -> tuple[Floats, Floats]:
    """Each ends in 5, so that a value stays on its side though another program rounds it."""
    inner_spreads = (quantiles[:, -1:] - quantiles[:, :1]) / 4
    spreads = np.where(inner_spreads > 0, inner_spreads, spreads)
    sizes = np.fmin(np.where(spreads > 0, spreads, np.nan), np.where(quantiles != 0, abs(quantiles), np.nan))
    digits = np.minimum(2 - np.floor(np.log10(np.nan_to_num(sizes, nan=1))), 290)
    cells = 10 * np.rint(quantiles * 10**digits)

    def decimal(tenths: Floats) -> Floats:
        return tenths * 10 ** np.maximum(-digits - 1, 0) / 10 ** np.maximum(digits + 1, 0)

    return decimal(cells - 5), decimal(cells + 5)


def largest_gaps(new: Histograms, old: Histograms) -> Floats:
    """Between the cumulative distributions; 0 where either has no values."""
    gaps = np.abs(new.shares_below - old.shares_below).max(axis=1, initial=0)
    return gaps * (np.minimum(new.totals, old.totals)[:, 0] > 0)


def differ_beyond_chance(new: Histograms, old: Histograms, chance: float) -> Mask:
    """At some cut, in their mean rank, or in their ranks' distance from the middle."""
    chance /= 3 * len(new.cuts)
    cuts = np.maximum(np.isfinite(new.cuts).sum(axis=1), 1)
    most = surprise(new.below, new.totals, old.below, old.totals).max(axis=1, initial=0)
    at_a_cut = most > np.log(2 * cuts) - math.log(chance)

    both = Histograms(new.cuts, new.counts + old.counts)
    errors = np.maximum(*(_errors_apart(scores, new, old, both) for scores in (both.ranks, abs(both.ranks))))
    has_enough = np.minimum(new.totals, old.totals)[:, 0] >= _LEAST_FOR_RANKS
    return at_a_cut | (has_enough & (errors > normal_limit(chance)))


def _errors_apart(scores: Floats, new: Histograms, old: Histograms, both: Histograms) -> Floats:
    """The difference of the mean scores, in standard errors. A few rare values must not seem a lot."""

    def mean(histograms: Histograms) -> Floats:
        return (histograms.shares * scores).sum(axis=1, keepdims=True)

    def variance(histograms: Histograms) -> Floats:
        return (histograms.shares * (scores - mean(histograms)) ** 2).sum(axis=1, keepdims=True)

    new_total = np.maximum(new.totals, 1)
    old_total = np.maximum(old.totals, 1)
    pooled = variance(both) * (1 / new_total + 1 / old_total)
    apart = variance(new) / new_total + variance(old) / old_total
    return (np.abs(mean(new) - mean(old)) / np.sqrt(np.maximum(pooled, apart) + 1e-18))[:, 0]
