import numpy as np
import pytest
from scipy import stats

from thalweg.report.verdicts import all_of, paired


def test_the_interval_is_that_of_a_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 7))
    difference = paired(first - second)
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert (difference.lower, difference.upper) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("differences", "above", "below"),
    [
        ([1, 2, 3, 2, 1], "holds", "does not hold"),
        ([1, -2, 3, 2, -1], "no measurable difference", "no measurable difference"),
        ([0, 0, 0, 0, 0], "no measurable difference", "no measurable difference"),
        ([9, 9, 9, 9], "too few runs", "too few runs"),
        ([9], "too few runs", "too few runs"),
    ],
)
def test_a_claim_holds_only_if_the_whole_interval_agrees(differences, above, below):
    assert (paired(differences).above(), paired(differences).below()) == (above, below)


def test_a_claim_of_several_parts_is_as_weak_as_its_weakest():
    gain = paired([1, 2, 3, 2, 1])
    assert all_of([gain.above(), gain.below(5)]) == "holds"
    assert all_of([gain.above(), gain.above(2)]) == "no measurable difference"
    assert all_of([gain.above(2), gain.above(5)]) == "does not hold"


def test_a_difference_is_written_with_its_interval():
    assert f"{paired([1, 2, 3, 2, 1]):+.1f}" == "+1.8 (+0.8 to +2.8)"
    assert f"{paired([0.1]):.0%}" == "10%"


def test_a_failed_run_is_not_dropped():
    with pytest.raises(ValueError, match="no finite score"):
        paired([1, 2, np.nan, 2, 1])
