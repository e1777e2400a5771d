import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from ibayes.model import kappa


def test_the_approximate_and_the_exact_optimum():
    arguments = (np.log(1e4), 0.0, 10, 20)
    assert np.exp(kappa.optimal_log_kappa(*arguments)) == pytest.approx(141.4214, abs=1e-4)
    assert np.exp(kappa.optimal_log_kappa(*arguments, exact=True)) == pytest.approx(142.4357, abs=1e-4)


def test_the_exact_optimum_minimises_the_association_error():
    on_object = np.arange(10) < 3
    gammas, priors = np.where(on_object, 6.0, 2.0), np.where(on_object, 0.7, 0.4)
    best = minimize_scalar(lambda k: kappa.association_error(gammas, on_object, k, priors), (2, 6)).x
    assert kappa.optimal_log_kappa(6, 2, 3, 7, 0.7, 0.4, exact=True) == pytest.approx(best, abs=1e-4)


def test_the_product_error_is_the_chance_that_all_are_right():
    assert kappa.association_error(np.log([3, 1]), [True, False], 0.0, product=True) == pytest.approx(-0.75 * 0.5)


def test_empty_or_overlapping_groups_are_refused():
    with pytest.raises(ValueError, match="at least one node"):
        kappa.optimal_log_kappa(5, 1, 0, 3)
    with pytest.raises(ValueError, match="too close"):
        kappa.optimal_log_kappa(1.1, 1, 1, 30, exact=True)


def test_splitting_handles_each_row_on_its_own():
    rows = [[40, 20, 21, 25], [7, 7, 7, 7], [30, 10, -np.inf, -np.inf], [-np.inf] * 4]
    np.testing.assert_allclose(kappa.split_log_kappa(rows), [(62 + np.log(3)) / 2, 7, 20, np.nan])
    assert kappa.split_log_kappa(rows[0], np.nanmedian) == pytest.approx((61 + np.log(3)) / 2)


def test_the_root_of_the_median():
    assert np.exp(kappa.root_median_log_kappa(np.log([4, 100, 900]))) == pytest.approx(10)


def test_gamma_of_a_single_peak_is_its_height_times_the_prior_density():
    field = np.full((1, 30, 40), -np.inf)
    field[0, 10, 25] = 50
    assert kappa.log_gamma(field, [[22, 14]], 5.0) == pytest.approx(50 - 25 / 10 - np.log(10 * np.pi))


def test_the_ratio_of_figure_4_8():
    correct, false = [np.log(100)] * 3 + [-np.inf] * 3, [np.log(10)] * 6
    ratio = np.exp(kappa.log_likelihood_ratio(correct, false, np.log([1.25, 12.4, 12.5, 12.6])))
    np.testing.assert_allclose(ratio[[0, 2]], [1, 21.43347], atol=1e-5)
    assert ratio.argmax() == 2
