"""The estimator on made-up samples, whose true time for a pass is known."""

import random
import statistics

import pytest
from msgspec.structs import replace

from benchmark.results.metrics import METRICS
from benchmark.results.records import Sample
from benchmark.results.rows import rows_of
from benchmark.results.statistics import verdict
from energy.profiles import THIS_COMPUTER
from tests.benchmark.reports.made_up import made_up_results

TIME = METRICS["time"]


def sample(own, number=0, *, repeat=0, wall=None, cpu=None, cycles=None):
    """Times are in milliseconds, at 1 GHz."""
    wall, cpu = (wall or own) / 1e3, (cpu or own) / 1e3
    return Sample(repeat, number, 0, 1, wall, cpu, cpu, 0, 1e9, cycles, None, own / 1e3)


def rows(*cases, other_load=0.0, **fields):
    results = made_up_results({("aes", bits, "cbc"): 1 for bits in (128, 256)[: len(cases)]})
    measurements = tuple(
        replace(each, case=replace(each.case, **fields), samples=tuple(samples))
        for each, samples in zip(results.measurements, cases, strict=True)
    )
    return rows_of([replace(results, measurements=measurements, other_load=(other_load,))])


def a_run(generator, disturbed, truth=1.0):
    """Three processes of five samples. One process in eight has a layout that costs it 10%."""
    minute, times = generator.lognormvariate(0, 0.008), []
    for _ in range(3):
        layout = 1.1 if generator.random() < 1 / 8 else 1
        for _ in range(5):
            slowed = 1 + generator.expovariate(5) if generator.random() < disturbed else 1
            times.append(truth * minute * layout * slowed * generator.lognormvariate(0, 0.003))
    return [sample(own, number) for number, own in enumerate(times)]


def figures(disturbed):
    generator = random.Random(7)
    return [TIME.of(*rows(a_run(generator, disturbed)), THIS_COMPUTER) for _ in range(400)]


@pytest.mark.parametrize("disturbed", [0, 0.3, 0.7, 1])
def test_intervals_hold_the_truth_however_many_samples_are_disturbed(disturbed):
    assert sum(each.low <= 1 <= each.high for each in figures(disturbed)) >= 0.93 * 400


def test_figures_stay_true_while_a_third_of_the_samples_are_disturbed():
    values = [each.value for each in figures(0.3)]
    assert statistics.median(values) == pytest.approx(1, abs=0.005)
    assert statistics.stdev(values) < 0.02


def test_the_interval_widens_with_the_noise():
    calm, noisy = (statistics.median(each.spread for each in figures(n)) for n in (0, 0.9))
    assert calm < 0.03
    assert noisy > 0.08


def test_a_busy_machine_widens_the_interval_even_if_all_samples_agree():
    (row,) = rows([sample(1.09)] * 15, other_load=1.6)
    assert TIME.of(row, THIS_COMPUTER).low < 1


def test_one_impossibly_fast_sample_does_not_set_the_figure():
    (row,) = rows([sample(0.2), *[sample(1)] * 14])
    assert TIME.value(row, THIS_COMPUTER) == pytest.approx(1)


def test_waiting_reaches_no_metric():
    waited = sample(1, wall=7, cpu=1.25, cycles=1.25e6)
    (clean,), (busy,) = rows([sample(1, cycles=1e6)] * 6), rows([waited] * 6)
    for name in ("throughput", "time", "cpu", "cycles", "energy", "load"):
        expected = METRICS[name].of(clean, THIS_COMPUTER)
        assert METRICS[name].of(busy, THIS_COMPUTER) == pytest.approx(expected)


def test_a_coarse_cpu_clock_that_missed_the_work_does_not_lower_the_energy():
    (row,) = rows([sample(100, cpu=78)] * 6)
    row.results = replace(
        row.results, conditions=replace(row.results.conditions, cpu_step_seconds=0.0156)
    )
    assert METRICS["cycles"].value(row, THIS_COMPUTER) == pytest.approx(100)


def test_key_generation_is_not_judged_by_its_luckiest_searches():
    (row,) = rows([sample(own) for own in range(1, 16)], operation="keygen")
    assert TIME.of(row, THIS_COMPUTER) == pytest.approx((8, 4, 12))


def test_five_samples_give_no_interval():
    assert TIME.of(*rows([sample(1)] * 5), THIS_COMPUTER).bounds is None


def test_repeats_narrow_the_interval_only_if_they_agree():
    def spread(*times):
        samples = [sample(own, n, repeat=r) for r, own in enumerate(times) for n in range(6)]
        return TIME.of(*rows(samples), THIS_COMPUTER).spread

    assert spread(1, 1, 1, 1) < spread(1) < spread(1, 1.1, 0.9, 1)


def test_threads_that_never_had_free_cores_get_an_interval_that_reaches_perfect_sharing():
    samples = [sample(2, wall=6, cpu=2)] * 6
    crowded, alone = (rows(samples, threads=2, other_load=load)[0] for load in (1.5, 0))
    assert TIME.of(crowded, THIS_COMPUTER).low <= 1
    assert TIME.of(alone, THIS_COMPUTER).low > 1.9


@pytest.mark.parametrize(("truth", "false"), [(1, ("higher", "lower")), (1.1, ("tie", "lower"))])
def test_a_comparison_is_seldom_wrong(truth, false):
    generator = random.Random(3)
    pairs = [rows(a_run(generator, 0.3, truth), a_run(generator, 0.3)) for _ in range(200)]
    verdicts = [verdict(TIME.ratio(*pair, THIS_COMPUTER)) for pair in pairs]
    assert sum(each in false for each in verdicts) <= 6
    assert truth == 1 or verdicts.count("higher") > 120


def test_a_disturbed_reading_of_the_clock_does_not_lower_the_cycles():
    samples = [sample(1 + n / 1000, n) for n in range(6)]
    samples[:2] = [replace(each, hertz=0.5e9) for each in samples[:2]]
    (row,) = rows(samples)
    assert METRICS["cycles"].value(row, THIS_COMPUTER) == pytest.approx(1, rel=0.01)
    assert METRICS["energy"].value(row, THIS_COMPUTER) == pytest.approx(0.005, rel=0.01)
