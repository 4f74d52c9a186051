"""A baseline from the keys of a model's file."""

from collections.abc import Sequence

import numpy as np

from pcacli.gate.baseline import Baseline
from pcacli.gate.histograms import Histograms
from pcacli.gate.relations import LEAST_ROWS, Relations
from pcacli.gate.tails import Tails
from pcacli.model.schema import SavedBaseline, SavedColumn, require
from pcacli.pca.arrays import Floats


def restore_baseline(saved: SavedBaseline, columns: Sequence[SavedColumn], k: int) -> Baseline:
    gaps = np.array([column.gaps for column in columns])
    require(gaps.max() <= saved.incomplete <= saved.rows, "gaps")
    return Baseline(
        rows=saved.rows,
        incomplete=saved.incomplete,
        gaps=gaps,
        histograms=_histograms(columns),
        relations=_relations(columns, saved.correlated),
        tails=_tails(saved, k),
        repeats=dict(saved.repeats),
        lone_share=saved.lone_share,
    )


def _histograms(columns: Sequence[SavedColumn]) -> Histograms:
    require(all(len(column.counts) == len(column.cuts) + 1 for column in columns), "counts")
    most = max(len(column.cuts) for column in columns)
    cuts = np.array([column.cuts + (np.inf,) * (most - len(column.cuts)) for column in columns])
    counts = np.array([column.counts + (0,) * (most - len(column.cuts)) for column in columns])
    require((cuts[:, 1:] >= cuts[:, :-1]).all(), "cuts")
    return Histograms(cuts, counts)


def _relations(columns: Sequence[SavedColumn], rows: int) -> Relations:
    relations = Relations.none(len(columns), rows)
    places = {column.name: at for at, column in enumerate(columns)}
    for at, column in enumerate(columns):
        if follows := column.follows:
            require(rows >= LEAST_ROWS, "correlated")
            require(follows.keys() <= places.keys() and all(follows.values()), "follows")
            relations.partners[at, : len(follows)] = [places[name] for name in follows]
            relations.correlations[at, : len(follows)] = list(follows.values())
            relations.spreads[at] = column.follows_spread
    return relations


def _tails(saved: SavedBaseline, k: int) -> Tails:
    ranks = np.array(saved.ranks)
    require(ranks[0] == 1 and (np.diff(ranks) > 0).all(), "ranks")

    def descending(lines: list[list[float]], key: str) -> Floats:
        require(len(lines) == k and all(len(line) == len(ranks) for line in lines), key)
        require((np.diff(lines) <= 0).all(), key)
        return np.array(lines)

    return Tails(ranks, descending(saved.t2, "t2"), descending(saved.spe, "spe"))
