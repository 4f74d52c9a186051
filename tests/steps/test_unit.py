"""--transform unit"""

import numpy as np
from sklearn.preprocessing import normalize
from support import close, low_rank, run, save, svd


def test_rows_get_length_1_whatever_their_size():
    values = low_rank(40, 6, 3)
    values[5] = 0
    sizes = np.logspace(-250, 250, 40)[:, None]
    fitted = run("reduce --transform unit -k 6 --save-model m", save("t.csv", values * sizes))
    close(fitted.scores, svd(normalize(values)).scores, 1e-9)
    rebuilt = run("reconstruct - --model m", stdin=fitted.content)
    close(rebuilt.table, normalize(values), 1e-9)
    assert "each row's own length" in rebuilt.errors


def test_a_gap_stays_a_gap_and_top_comes_after():
    values = low_rank(40, 6, 3) * [1, 1, 9, 9, 9, 1]
    values[3, 0] = values[4, 3] = np.nan
    unit = values / np.sqrt(np.nansum(values**2, axis=1, keepdims=True))
    expected = svd(np.delete(unit[:, 2:5], 4, axis=0)).scores[:, :2]
    for line in ("--transform unit --top 3 -k 2 --save-model m", "--model m"):
        scores = run(f"reduce {line}", save("t.csv", values)).scores
        assert np.isnan(scores[4]).all()
        close(np.delete(scores, 4, axis=0), expected, 1e-9)
