"""What each test finds, how large it is, and how it is told."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pcacli
from pcacli.gate.chance import beta_binomial_tail

pytestmark = pytest.mark.filterwarnings("ignore::pcacli.PcaWarning")


def people(rows, seed):
    size, *noise = np.random.default_rng(seed).normal(size=(6, rows))
    return pd.DataFrame(
        {
            "height": 170 + 8 * size + 3 * noise[0],
            "weight": 70 + 10 * size + 4 * noise[1],
            "waist": 85 + 7 * size + 6 * noise[2],
            "age": 45 + 11 * noise[3],
            "pulse": 70 + 9 * noise[4],
        }
    ).round(2)


BASELINE = people(4000, 0)
DAY = people(1000, 1)


def findings(day, baseline=BASELINE, fit=None, **options):
    found = pcacli.fit(baseline, **fit or {}).verdict(day, **options).findings
    assert [finding.size for finding in found] == sorted((finding.size for finding in found), reverse=True)
    return found


def only(test, found):
    (finding,) = [finding for finding in found if finding.test == test]
    return finding


@pytest.mark.parametrize(
    ("column", "values", "words"),
    [
        ("age", DAY["age"] + 6.6, "age: mean 0.6 sd above the baseline"),
        ("age", DAY["age"] - 11, "age: mean 1.0 sd below the baseline"),
        ("weight", DAY["weight"] * 2.2046, "weight: values are 2.2 times the baseline's"),
        ("pulse", 70.0, "pulse: stuck at 70 in 100% of its values"),
        ("pulse", 70 + (DAY["pulse"] - 70) / 3, "pulse: spread 0.3"),
    ],
)
def test_a_distribution_is_told_in_words_and_sized_as_by_kolmogorov(column, values, words):
    day = DAY.assign(**{column: values})
    finding = only("distribution", findings(day))
    assert finding.column == column and finding.message.startswith(words)
    assert finding.size == pytest.approx(stats.ks_2samp(day[column], BASELINE[column]).statistic, abs=0.025)


@pytest.mark.parametrize("missing", ["exclude", "mean", "impute"])
def test_gaps_are_counted_before_they_are_filled(missing):
    day = DAY.assign(age=DAY["age"].mask(DAY.index < 300))
    (finding,) = findings(day, fit={"missing": missing})
    assert finding == pcacli.Finding("gaps", "age", pytest.approx(0.3), "age: 30% missing, was 0%")


def test_gaps_spread_thinly_over_the_columns():
    day = DAY.mask(np.random.default_rng(0).random(DAY.shape) < 0.06)
    (finding,) = findings(day)
    assert finding.column is None and finding.size == pytest.approx(day.isna().any(axis=1).mean())


def test_a_day_may_be_over_half_incomplete_if_the_baseline_nearly_was():
    def with_gaps(frame, share):
        return frame.assign(age=frame["age"].mask(frame.index < share * len(frame)))

    assert not findings(with_gaps(DAY[:100], 0.53), with_gaps(BASELINE, 0.47))
    assert only("gaps", findings(with_gaps(DAY, 0.8), with_gaps(BASELINE, 0.47))).column == "age"


def test_spikes_in_a_column_that_the_components_hardly_see():
    def small(frame):
        return frame.assign(pulse=frame["pulse"] / 1e4)

    day = small(DAY[:280].assign(pulse=DAY["pulse"] + 72 * (DAY.index % 8 == 0)))
    (finding,) = findings(day, small(BASELINE[:280]), {"scale": "none"})
    assert finding.column == "pulse" and "unit" not in finding.message


def test_a_constant_may_be_stored_as_float32():
    assert not findings(DAY.assign(rate=np.float32(0.1)), BASELINE.assign(rate=0.1))
    changed = findings(DAY.assign(rate=0.3), BASELINE.assign(rate=0.1))
    assert changed[0].message == "rate: was always 0.1, now 0.3"


def test_a_shuffled_column():
    day = DAY.assign(height=DAY["height"].to_numpy()[::-1])
    finding = only("relation", findings(day))
    before = stats.spearmanr(BASELINE["height"], BASELINE["weight"]).statistic
    assert finding.message.startswith("height no longer follows weight")
    assert float(finding.message.split()[-1].rstrip(")")) == pytest.approx(before, abs=0.011)


@pytest.mark.parametrize("rows", [60, 1000, 40_000])
def test_repeated_rows(rows):
    day = people(rows, 2)
    assert only("repeats", findings(pd.concat([day, day]))).size == pytest.approx(0.5, abs=0.1)


def test_repeats_that_are_usual_are_no_fault_however_long_the_file():
    def answers(rows, seed):
        return (people(rows, seed) // 12).astype(float)

    assert not findings(answers(20_000, 1), answers(300, 0))


def test_a_change_must_be_beyond_both_chance_and_the_tolerance():
    def shifted(rows, by):
        day = people(rows, 3)
        return day.assign(age=day["age"] + by * 11)

    assert not findings(shifted(20_000, 0.15))
    assert findings(shifted(20_000, 0.15), tolerance=0.03)
    assert not findings(shifted(8, 0.6))
    assert not findings(shifted(1000, 0.6), tolerance=0.4)


def test_flagged_rows_fail_above_5_percent_and_beyond_chance():
    def with_spikes(rows, count):
        return DAY[:rows].assign(pulse=DAY["pulse"] + 100 * (DAY.index < count))

    assert not findings(with_spikes(1000, 30))
    assert only("flagged", findings(with_spikes(1000, 60))).column == "pulse"
    assert not findings(with_spikes(10, 1))
    assert only("flagged", findings(with_spikes(10, 1), max_share=0.05)).size == 0.1
    assert not findings(with_spikes(1000, 60), max_share=0.1)


def test_a_low_level_flags_more_and_passes():
    verdict = pcacli.fit(BASELINE, 3).verdict(DAY, 0.8)
    assert verdict.passed and verdict.flagged == pytest.approx(190, abs=35)


@pytest.mark.parametrize(("count", "total"), [(1, 1), (4, 60), (130, 2000), (60_000, 1_000_000)])
def test_the_chance_of_so_many_flagged_rows(count, total):
    expected = stats.betabinom.pmf(np.arange(count, total + 1), total, 1.5, 148.5).sum()
    assert beta_binomial_tail(count, total, 0.01, 150) == pytest.approx(expected, rel=0.01)
