"""What findings, cautions, captions and tables say of known samples."""

import pytest
from msgspec.structs import replace

from benchmark.reports import methods, scopes
from benchmark.reports.cautions import Concern, cautions_of
from benchmark.reports.energy_tables import formula, model_table
from benchmark.reports.findings import finding
from benchmark.reports.tables import data_table, fits_table, results_table
from benchmark.results.marks import ChartSpec, marks_of
from benchmark.results.sweeps import fit_sweeps
from ciphers.adapters.base import KEYED_AGAIN, PYTHON_CALLS
from energy.profiles import THIS_COMPUTER
from tests.made_up import DRIFTING, TWO_INPUTS, measurement, rows


def sentence(*measured, **spec):
    spec = ChartSpec(**spec)
    return finding(marks_of(rows(*measured), spec, THIS_COMPUTER), spec, THIS_COMPUTER)


def test_the_finding_follows_the_data():
    text = sentence(measurement(0.0032), measurement(0.001, "rc6", implementation="builtin"))
    assert "RC6-128 (builtin) is fastest" in text
    assert ". It is 3.20× (3.20–3.20) as fast as AES-128 (openssl)." in text
    assert " tie " in sentence(measurement(0.001), measurement(0.00101, "rc6"))
    assert "too few" in sentence(measurement([0.001]), measurement([0.003], "rc6"))


def test_a_finding_names_a_shared_implementation_once():
    assert sentence(measurement(0.001), measurement(0.002, "rc6"), metric="time") == (
        "Encrypting with openssl, AES-128 takes the least time, at 1.00 ms. "
        "The figure is 2.00× (2.00–2.00) as high for RC6-128."
    )


def test_a_time_for_fewer_inputs_does_not_win():
    both = (measurement(0.002), measurement(0.002, label="b.bin"))
    assert "RC6" not in sentence(*both, measurement(0.003, "rc6"), metric="time")


def test_a_speed_on_other_inputs_neither_wins_nor_ties():
    small = measurement(0.001, label="b.bin", size=1000, group=1)
    text = sentence(measurement(0.001), small, measurement(0.0015, "rc6"))
    assert "with openssl, among the cases measured on the same 2 inputs, AES-128 comes to" in text


def test_a_time_for_several_inputs_says_how_it_was_combined():
    assert "in total over the inputs" in sentence(*TWO_INPUTS, metric="time")
    assert "on average over the inputs" in sentence(*TWO_INPUTS, metric="time", summary="mean")


def test_the_finding_is_about_the_charts_first_panel():
    text = sentence(measurement(0.1, operation="keygen"), measurement(0.001), metric="time")
    assert text.startswith("Encrypting with openssl, ")


def test_a_finding_on_packets_names_a_shared_implementation_once():
    def on_packets(implementation):
        rivals = ((0.001, "aes", "openssl"), (0.002, "rc6", implementation))
        return sentence(
            *(
                measurement(seconds, cipher, implementation=name, packet_bytes=size)
                for seconds, cipher, name in rivals
                for size in (16, 1500)
            )
        )

    assert on_packets("openssl").startswith("Encrypting with openssl in 16 B packets, AES-128 is")
    assert on_packets("openssl").count("openssl") == 1
    assert on_packets("builtin").count("RC6-128 (builtin)") == 2


def test_a_wide_interval_is_no_tie():
    noisy = [0.001 * factor for factor in (0.5, 0.56, 1, 1.5, 1.73, 2, 3, 5.63, 6)]
    text = sentence(measurement(0.001), measurement(noisy, "rc6"))
    assert "cannot tell" in text
    assert text.endswith("their ratio is 1.73× (0.560–5.63).")


@pytest.mark.parametrize("metric", ["memory", "power"])
def test_what_does_not_rank_ciphers_names_no_winner(metric):
    text = sentence(measurement(0.001, cpu=[0.0009] * 9), measurement(0.002, "rc6"), metric=metric)
    assert text.endswith("does not rank ciphers.")
    assert "AES" not in text


def test_a_relative_finding_gives_the_ratios_that_the_chart_draws():
    aes = (measurement(0.002), measurement(0.001, mode="ctr"))
    rc6 = (measurement(0.008, "rc6"), measurement(0.002, "rc6", mode="ctr"))
    assert sentence(*aes, *rc6, baseline="aes").endswith(
        "RC6-128 · CTR has 0.500× (0.500–0.500) the figure of AES-128 · CTR, and "
        "RC6-128 · CBC has 0.250× (0.250–0.250) the figure of AES-128 · CBC."
    )
    assert sentence(*aes, baseline="aes").endswith("each is at 1×.")


@pytest.mark.parametrize(
    ("nanoseconds", "said"),
    [((116, 356, 4196), True), ((300, 120, 140), False), ((116, 900, 4196), False)],
)
def test_only_a_line_that_fits_is_put_into_words(nanoseconds, said):
    sweep = [
        measurement(time * 1e-9, label=str(size), size=size)
        for size, time in zip((16, 256, 4096), nanoseconds, strict=True)
    ]
    text = sentence(*sweep, axis="size")
    assert ("a call plus" in text) == said
    assert ("100 ns a call plus 1.00 ns a byte" in text) == said
    costs = fits_table(fit_sweeps(rows(*sweep))).rows[0][-3:-1]
    assert costs == (pytest.approx([100, 1]) if said else ["poor fit"] * 2)


def test_the_models_equation_and_table_give_one_value_when_the_clock_varies():
    item, measured = measurement([0.001, 0.002, 0.003])
    clocks = zip(measured.samples, (4e9, 1e9, 1e9), strict=True)
    samples = tuple(replace(sample, hertz=hertz) for sample, hertz in clocks)
    (row,) = rows((item, replace(measured, samples=samples)))
    _, _, joules, per_byte, _ = model_table([row], THIS_COMPUTER).rows[0]
    assert (joules, per_byte) == pytest.approx((0.01, 0.01))
    assert "3,000,000 cycles" in formula(row, THIS_COMPUTER)
    assert "1,500 MHz" in formula(row, THIS_COMPUTER)
    assert "0.0100 µJ" in formula(row, THIS_COMPUTER)


def test_a_parallel_mode_far_ahead_is_explained():
    ahead = (measurement(0.001, mode="ecb"), measurement(0.001, operation="decrypt"))
    behind = (measurement(0.008), measurement(0.009, mode="cfb", operation="decrypt"))
    assert ". ECB and decryption in CBC can be over twice as fast" in sentence(*ahead, *behind)
    assert "waits" not in sentence(measurement(0.0011), measurement(0.001, mode="ecb"))


def test_a_mode_with_a_tag_is_named_only_if_it_is_far_ahead_too():
    tagged = (measurement(0.002, mode="gcm"), measurement(0.009, mode="ccm"))
    text = sentence(measurement(0.008), measurement(0.001, mode="ctr"), *tagged)
    assert ". CTR and GCM can be over twice as fast as when each block waits" in text
    assert "waits" not in sentence(measurement(0.001, mode="ctr"), *tagged)


@pytest.mark.parametrize(
    ("measured", "options", "concerns"),
    [
        (measurement(0.001), {}, []),
        (measurement(0.001), {"other_load": (1.0,)}, [Concern.BUSY]),
        (measurement(0.001, cpu=[0.0005] * 9), {}, [Concern.BUSY]),
        (measurement(DRIFTING), {}, [Concern.DRIFT]),
        (measurement(DRIFTING, "rsa-hybrid", operation="keygen"), {}, []),
        (measurement(1.2e-7, size=16), {}, [Concern.OVERHEAD]),
        (measurement([0.001] * 3), {}, [Concern.FEW_SAMPLES]),
        (measurement(0.001), {"state": "running"}, [Concern.UNFINISHED]),
    ],
)
def test_cautions(measured, options, concerns):
    assert [each.concern for each in cautions_of(rows(measured, **options))] == concerns


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([1], "1 sample, too few for an interval."),
        ([3, 9], "3–9 samples, with 95% intervals within the run where there are six or more."),
        ([6], "6 samples, with 95% intervals within the run."),
    ],
)
def test_a_caption_claims_only_the_intervals_that_there_are(counts, words):
    measured = rows(*(measurement([0.001] * n, label=str(n)) for n in counts))
    assert methods.interval(measured) == f"Medians of {words}"


def csv_line(measured):
    table = data_table(measured, THIS_COMPUTER)
    return dict(zip(table.headings, table.rows[0], strict=True))


@pytest.mark.parametrize(("seconds", "assumed"), [(0.002, True), (0.1, False)])
def test_cpu_time_that_a_coarse_clock_cannot_give_is_called_assumed(seconds, assumed):
    measured = rows(measurement(seconds), cpu_step=0.015625)
    assert ("CPU time is assumed" in results_table(measured, THIS_COMPUTER).caption) == assumed
    assert ("CPU time is assumed" in csv_line(measured)["cycle_source"]) == assumed


def test_cycles_agree_with_cycles_per_byte_over_several_runs():
    line = csv_line(rows(measurement([0.001] * 7 + [0.002, 0.003], repeats=[0] * 7 + [1, 2])))
    assert (line["cycles"], line["cycles_per_byte"]) == pytest.approx((6e6, 6))


def test_a_long_list_of_ciphers_is_the_rest_unless_that_would_hide_one():
    uses = [*(("builtin", cipher) for cipher in "ABCDE"), ("openssl", "F")]
    assert methods.who_ran_what(uses) == "openssl for F; builtin for the rest"
    assert methods.who_ran_what(uses[:5]) == "builtin for A, B, C, D, E"
    assert "builtin for A, B, C, D, E;" in methods.who_ran_what([*uses, ("openssl", "A")])


def test_a_caption_says_once_what_the_libraries_include_and_names_the_cases_with_more():
    cases = (
        (measurement(0.001, mode="ctr"), PYTHON_CALLS),
        (measurement(0.001, mode="cbc"), KEYED_AGAIN),
        (measurement(0.001, "rc2", implementation="pycryptodome"), KEYED_AGAIN),
    )
    measured = [(item, replace(each, included=work)) for (item, each), work in cases]
    assert scopes.caption(rows(*measured)).endswith(
        "A figure from openssl or pycryptodome includes its Python calls for each message, "
        "which must set the key again for openssl (CBC) or pycryptodome."
    )
