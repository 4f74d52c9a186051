"""How closely each column follows its nearest others. By ranks, so that no few rows decide it."""

import math
from dataclasses import dataclass

import numpy as np

from pcacli.pca.arrays import Floats, Indices, spans
from pcacli.pca.moments import NARROW

MOST_PARTNERS = 4
_WEAKEST = 0.2
LEAST_ROWS = 20
_MOST_CELLS = 1 << 19
_STEPS = 24


@dataclass(frozen=True, eq=False)
class Relations:
    """A row for each column, closest partner first. A correlation of 0 stands for none."""

    partners: Indices
    correlations: Floats
    spreads: Floats  # the standard error of a column's strength, times the root of the number of rows
    rows: int

    @classmethod
    def none(cls, width: int, rows: int = 0) -> Relations:
        shape = width, MOST_PARTNERS
        return cls(np.zeros(shape, np.intp), np.zeros(shape), np.zeros(width), rows)

    @classmethod
    def of(cls, columns: Floats) -> Relations:
        """A wide table has too many pairs to try. SPE watches over those."""
        width, rows = columns.shape
        relations = cls.none(width)
        if width > NARROW or rows < LEAST_ROWS:
            return relations
        ranks = _standard_ranks(columns)
        rows = ranks.shape[1]
        matrix = (ranks @ ranks.T / rows).round(3)
        np.fill_diagonal(matrix, 0)
        is_rare = np.count_nonzero(ranks != np.median(ranks, axis=1, keepdims=True), axis=1) < LEAST_ROWS
        matrix[is_rare] = matrix[:, is_rare] = 0  # a few rows that are not 0 may meet by chance
        by_chance = (math.sqrt(2 * math.log(width)) + 1.5) / math.sqrt(rows)  # for the closest of so many
        matrix[np.abs(matrix) < max(by_chance, _WEAKEST)] = 0
        closest = np.argsort(-np.abs(matrix), axis=1, kind="stable")[:, :MOST_PARTNERS]
        relations.partners[:, :width] = closest
        relations.correlations[:, :width] = np.take_along_axis(matrix, closest, axis=1)
        spreads = relations._measured_on(ranks).spreads.round(3)
        return cls(relations.partners, relations.correlations, spreads, rows)

    @property
    def weights(self) -> Floats:
        """With which a column's correlations make its strength."""
        squares = self.correlations * np.abs(self.correlations)
        return squares / np.maximum(np.abs(squares).sum(axis=1, keepdims=True), 1e-9)

    def among(self, columns: Floats) -> Relations | None:
        """The same pairs in other rows. A correlation is NaN where a column does not vary there."""
        if columns.shape[1] < LEAST_ROWS or not self.correlations.any():
            return None
        ranks = _standard_ranks(columns)
        measured = self._measured_on(ranks)
        is_flat = np.count_nonzero(ranks, axis=1) == 0
        measured.correlations[is_flat[:, None] | is_flat[self.partners]] = np.nan
        return measured

    def _measured_on(self, ranks: Floats) -> Relations:
        width, rows = ranks.shape
        correlations = np.empty_like(self.correlations)
        spreads = np.empty(width)
        weights = self.weights
        for span in spans(width, MOST_PARTNERS * rows):
            own = ranks[span, None]
            others = ranks[self.partners[span]]
            products = own * others
            correlations[span] = products.mean(axis=2)
            influences = products - correlations[span, :, None] * (own**2 + others**2) / 2
            spreads[span] = (weights[span, None] @ influences)[:, 0].std(axis=1)
        return Relations(self.partners, correlations, spreads, rows)


def _standard_ranks(columns: Floats) -> Floats:
    """In a few steps, and of mean 0 and variance 1, or all 0. A gap has the middle rank."""
    columns = np.ascontiguousarray(columns[:, :: math.ceil(columns.size / _MOST_CELLS)])
    sizes = np.count_nonzero(~np.isnan(columns), axis=1, keepdims=True)
    quantiles = np.take_along_axis(np.sort(columns), np.arange(1, _STEPS) * sizes // _STEPS, axis=1)
    steps = np.zeros(columns.shape, np.int8)
    for quantile in quantiles.T:
        steps += (columns > quantile[:, None]).view(np.int8)
        steps -= (columns < quantile[:, None]).view(np.int8)
    ranks = steps.astype(float)
    ranks -= ranks.mean(axis=1, keepdims=True)
    spreads = ranks.std(axis=1, keepdims=True)
    ranks /= np.where(spreads > 1e-9, spreads, np.inf)
    return ranks
