import numpy as np
import pytest

from ibayes.model.balance import balance_threshold


def test_the_two_places_are_equally_probable_at_the_threshold():
    beta, variance = 50, balance_threshold((13, 6), (10, 2), 0.9, 0.6) / 50
    assert beta * 0.9 - 25 / (2 * variance) == pytest.approx(beta * 0.6)


def test_a_worse_look_is_negative_and_a_tie_undefined():
    worse, tie = balance_threshold([(1, 0), (1, 0)], (0, 0), [0.4, 0.5], 0.5)
    assert worse < 0 and np.isnan(tie)
