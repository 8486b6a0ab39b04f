import math

import numpy as np
import pytest

from animalcule.engine.lab.intervals import change_in_share, mean_of, share_of


@pytest.mark.parametrize(
    ("freedom", "tabled"),
    [(1, 12.706205), (2, 4.302653), (3, 3.182446), (4, 2.776445), (19, 2.093024), (1000, 1.962339)],
)
def test_critical_values_match_the_tables(freedom, tabled):
    found = mean_of(range(freedom + 1))
    assert (found.high - found.mean) / found.sd * found.n**0.5 == pytest.approx(tabled, abs=1e-6)


def test_intervals_cover_the_true_mean_nineteen_times_in_twenty():
    samples = np.random.default_rng(1).normal(7, 3, (4000, 4))
    covered = [found.low <= 7 <= found.high for found in map(mean_of, samples.tolist())]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.012)


def test_what_is_not_a_number_is_left_out_and_not_counted():
    assert mean_of([1, math.nan, 3, math.inf])[:3] == (2, 2, pytest.approx(math.sqrt(2)))


def test_one_value_has_a_mean_but_no_interval():
    assert mean_of([5]).mean == 5
    assert math.isnan(mean_of([5]).low)
    assert mean_of([]).n == 0


def test_equal_values_have_no_spread():
    assert mean_of([0.1] * 3) == (3, 0.1, 0, 0.1, 0.1)


def test_a_share_has_wilsons_interval_even_when_all_agree():
    assert share_of([1] * 10)[3:] == pytest.approx((0.7225, 1), abs=1e-4)
    assert share_of([1] * 8 + [0] * 2)[3:] == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_a_change_from_none_to_all_is_still_uncertain():
    change = change_in_share(share_of([0] * 10), share_of([1] * 10))
    assert (change.mean, change.high) == (1, 1)
    assert change.low == pytest.approx(1 - math.sqrt(2) * (1 - 0.7225), abs=1e-4)
