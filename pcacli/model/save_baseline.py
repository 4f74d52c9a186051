"""A baseline as keys of a model's file. Some stand on the columns' lines."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson

from pcacli.gate.baseline import Baseline


def keys_of_whole(baseline: Baseline, k: int) -> dict[str, Any]:
    tails = baseline.tails
    return {
        "rows": baseline.rows,
        "incomplete": baseline.incomplete,
        "lone_share": baseline.lone_share,
        "repeats": on_one_line(list(baseline.repeats.items())),
        "correlated": baseline.relations.rows,
        "ranks": on_one_line(tails.ranks.tolist()),
        "t2": list(map(on_one_line, tails.t2[:k].tolist())),
        "spe": list(map(on_one_line, tails.spe[:k].tolist())),
    }


def keys_of_columns(baseline: Baseline, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    histograms = baseline.histograms
    relations = baseline.relations
    lengths = np.isfinite(histograms.cuts).sum(axis=1).tolist()
    has_partners = (relations.correlations[:, 0] != 0).tolist()
    columns = zip(
        baseline.gaps.tolist(), lengths, histograms.cuts.tolist(), histograms.counts.tolist(), strict=True
    )
    for at, (gaps, length, cuts, counts) in enumerate(columns):
        keys = {"gaps": gaps, "cuts": cuts[:length], "counts": counts[: length + 1]}
        if has_partners[at]:
            pairs = zip(relations.partners[at].tolist(), relations.correlations[at].tolist(), strict=True)
            keys["follows"] = {names[partner]: correlation for partner, correlation in pairs if correlation}
            keys["follows_spread"] = float(relations.spreads[at])
        yield keys


def on_one_line(numbers: list[Any]) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(numbers))
