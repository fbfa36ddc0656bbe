import pytest
from hypothesis import given
from hypothesis import strategies as st

from antroute import units
from antroute.report.text.numbers import distinct, interval, span
from antroute.results.statistics import Estimate
from antroute.units import written


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (309_448_170_554, "packets", "309 billion"),
        (999_900, "packets", "1 million"),
        (44_703.4, "packets", "44,703"),
        (0.5, "packets", "0.5"),
        (0, "s", "0 s"),
        (0.9999, "s", "1 s"),
        (208, "s", "208 s"),
        (5400, "s", "90 min"),
        (86_400, "s", "24 h"),
        (4e7, "bit/s", "40 Mbit/s"),
        (16.29, "%", "1,629%"),
        (3e-9, "%", "<0.0001%"),
        (None, "%", "–"),
    ],
)
def test_a_number_is_written_as_people_write_it(value, unit, text):
    assert written(value, unit) == text


@given(st.floats(1e-9, 1e7))
def test_a_written_time_reads_back(seconds):
    text = written(seconds, "s").replace(",", "")
    assert units.seconds(text) == pytest.approx(seconds, rel=0.006)


@pytest.mark.parametrize(
    ("mean", "half_width", "unit", "text"),
    [
        (0.01234, 0.00042, "s", "12.3 ± 0.4 ms"),
        (0.187, 0.674, "s", "187 ms (0 to 861)"),
        (1.03, 0.00095, "", "1.0300 ± 0.0009"),
        (46e6, 1.0, "bit/s", "46 Mbit/s"),
        (46e6, 500.0, "bit/s", "46.000 ± 0.001 Mbit/s"),
        (-255e3, 2e6, "bit/s", "-0.3 ± 2.0 Mbit/s"),
        (0.9999, 0.02, "s", "1.000 ± 0.020 s"),
        (44_703_033, 2_015_000, "packets", "44.7 ± 2.0 million"),
        (42.3, 6.2, "packets", "42 ± 6"),
        (8.7112e-5, 1e-13, "%", "0.00871%"),
        (2.74e-9, 5.2e-10, "%", "<0.0001%"),
        (2.74e-5, 5.2e-6, "%", "0.00274 ± 0.00052%"),
        (0.5, None, "%", "50%"),
        (None, None, "s", "–"),
    ],
)
def test_a_mean_and_its_interval_share_a_unit_and_a_precision(mean, half_width, unit, text):
    assert interval(Estimate(mean, half_width, 3), unit) == text


def test_a_difference_may_pass_below_zero():
    assert interval(Estimate(0.187, 0.674, 2), "s", signed=True) == "187 ± 674 ms"


def test_close_values_get_another_digit():
    assert distinct([0.276, 0.275, 0.272], "s") == ["276 ms", "275 ms", "272 ms"]
    assert distinct([0.01001, 0.01004], "s") == ["10.01 ms", "10.04 ms"]


def test_a_long_span_is_in_hours_and_loses_no_second():
    assert span(10, 35.5) == "10 to 35.5 s"
    assert span(0, 86_400) == "0 to 24 h"
    assert span(0, 608_400) == "0 to 7 d 1 h"
    assert span(5400, 5430) == "1 h 30 min to 1 h 30 min 30 s"
