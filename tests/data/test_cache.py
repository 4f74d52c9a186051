"""However many passes a fit makes, text is parsed once and a transform is worked out once."""

import numpy as np
import pytest
from support import close, export, measured, run, svd

import pcacli
from pcacli.formats.csv import blocks
from pcacli.steps.log1p import Log1p

pytestmark = pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")


@pytest.fixture
def rows_seen(monkeypatch):
    """How many rows each call parsed, and how many each call transformed."""
    seen = {"_block": [], "apply": []}

    def count_calls(owner, name):
        method = getattr(owner, name)

        def counting(*arguments):
            block = method(*arguments)
            seen[name].append(len(block))
            return block

        monkeypatch.setattr(owner, name, counting)

    count_calls(blocks.CsvSource, "_block")
    count_calls(Log1p, "apply")
    monkeypatch.setattr(blocks, "CHUNK_BYTES", 2000)
    monkeypatch.setattr(blocks, "END_BYTES", 100)
    return seen.values()


@pytest.mark.parametrize("options", [{}, {"top": 3}, {"missing": "mean"}, {"missing": "impute"}], ids=str)
def test_each_row_is_worked_on_once(options, rows_seen):
    frame = measured(500)
    frame.iloc[300, 1] = np.nan
    pcacli.fit(export("t.csv", frame), 2, transform="log1p", **options)
    for calls in rows_seen:
        assert len(calls) > 1 and sum(calls) == 500


@pytest.mark.parametrize("source", ["t.csv", "-"])
def test_a_column_that_starts_with_many_gaps_is_not_empty(source):
    frame = measured(200_000).assign(empty=np.nan)
    frame.loc[:80_000, "c2"] = np.nan
    with open(export("t.csv", frame), "rb") as file:
        result = run(f"reduce {source} -k 2 --transform log1p", stdin=file.read())
    assert "dropped as empty: empty\n" in result.errors
    close(result.scores[80_001:], svd(np.log1p(frame.iloc[80_001:, :4])).scores[:, :2])
