import random

import pytest

from benchmark.results import statistics as stats
from benchmark.results.statistics import Estimate
from benchmark.results.sweeps import fit_line


@pytest.mark.parametrize(("count", "rank"), [(6, 1), (8, 1), (9, 2), (15, 4), (20, 6), (100, 40)])
def test_the_interval_takes_the_ranks_of_the_sign_test(count, rank):
    figure = stats.median(random.Random(count).sample(range(1, count + 1), count))
    assert figure.bounds == (rank, count + 1 - rank)


def test_five_samples_give_no_interval():
    assert stats.median([5, 1, 3, 2, 4]) == Estimate(3)


def test_the_median_of_speeds_is_that_of_times_inverted():
    times = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0]
    value, low, high = stats.median(times)
    assert stats.median([1 / each for each in times]) == pytest.approx(
        (1 / value, 1 / high, 1 / low)
    )


def test_intervals_hold_the_true_median_of_independent_samples():
    generator = random.Random(1)
    held = 0
    for _ in range(1000):
        low, high = stats.median([generator.lognormvariate(0, 1) for _ in range(15)]).bounds
        held += low <= 1 <= high
    assert 945 <= held <= 985


def test_runs_that_disagree_widen_the_interval_though_each_is_steady():
    values = [1.0] * 9 + [1.1] * 9 + [0.9] * 9
    figure = stats.estimate(values, [0] * 9 + [1] * 9 + [2] * 9)
    assert figure.value == 1.0
    assert figure.bounds == pytest.approx((0.7766, 1.279), rel=1e-3)


@pytest.mark.parametrize(
    ("ratio", "expected"),
    [
        (Estimate(1.05, 1.021, 1.08), "higher"),
        (Estimate(1.05, 1.019, 1.08), "unclear"),
        (Estimate(1.73, 0.56, 5.63), "unclear"),
        (Estimate(1.0, 0.981, 1.019), "tie"),
        (Estimate(0.95, 0.9, 0.979), "lower"),
        (Estimate(3.0), "unclear"),
    ],
)
def test_a_difference_needs_its_whole_interval_beyond_two_percent_and_a_tie_within(ratio, expected):
    assert stats.verdict(ratio) == expected


def test_outliers_are_far_from_the_rest():
    assert stats.outliers([1.0, 1.01, 0.99, 1.02, 0.98, 1.0, 3.0]) == 1
    assert stats.outliers([1.0] * 8 + [1.001]) == 0


def test_the_fit_recovers_the_cost_of_a_call_beside_huge_inputs():
    sizes = [16, 1024, 65536, 10**8]
    seconds = [2e-6 + 1e-9 * size for size in sizes]
    seconds[-1] *= 1.01
    assert fit_line(sizes, seconds) == pytest.approx((2e-6, 1e-9), rel=0.01)


def test_a_cost_that_would_be_negative_is_zero():
    assert fit_line([1, 10, 100], [1.0, 20.0, 200.0]) == pytest.approx((0, 4 / 3))
    assert fit_line([1, 10, 100], [2.0, 2.0, 1.0]) == pytest.approx((4 / 3, 0))
