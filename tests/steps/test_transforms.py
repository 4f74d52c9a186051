"""The transforms, and --top after them."""

import numpy as np
import pytest
from support import close, put, run, save, svd


def test_transforms_and_top():
    counts = np.random.default_rng(0).poisson(np.arange(1, 13) * 5.0, (25, 12)).astype(float)
    logs = np.log1p(counts)
    top = np.sort(np.argsort(-logs.var(axis=0))[:5])
    fitted = run("reduce --transform log1p --top 5 -k 5 --save-model m", save("t.csv", counts))
    close(fitted.scores, svd(logs[:, top]).scores)
    close(run("reduce t.csv --model m").table, fitted.table)
    close(run("reconstruct - --model m", stdin=fitted.content).table, counts[:, top])

    normal = (counts - counts.mean(axis=1, keepdims=True)) / counts.std(axis=1, ddof=1, keepdims=True)
    top = np.sort(np.argsort(-normal.var(axis=0))[:5])
    fitted = run("reduce t.csv --transform snv --top 5 -k 2 --save-model m")
    close(fitted.scores, svd(normal[:, top]).scores[:, :2])
    close(run("reduce t.csv --model m").table, fitted.table)
    assert (
        "line 3, column 'y'"
        in run("reduce --transform log1p", put("t.csv", "x,y / 1,2 / 3,-1"), code=1).errors
    )


@pytest.mark.parametrize("weights", ["", "--weights w"])
def test_top_ranks_columns_with_gaps_by_their_sample_variance(weights):
    # With n-1, a has 2 and b 1.92. With n, a would have 1 and b 1.44.
    table = put("t.csv", "a,b,c,w / -1,-1.2,10,0.1 / 1,1.2,-10,0.1 / ,-1.2,5,0.1 / ,1.2,-4,0.1")
    fitted = run(f"reduce --top 2 --missing mean -k 2 --label w {weights}", table)
    close(fitted.scores, svd(np.array([[-1, 10], [1, -10], [0, 5], [0, -4.0]])).scores)
