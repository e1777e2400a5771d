import numpy as np
import pytest
from scipy import stats

from ibayes import sampling

TARGET = sampling.two_modes(distance=20, direction=0.5)
POINTS = np.random.default_rng(0).normal(0, 20, (50, 2))


def test_the_density_is_the_weighted_sum():
    parts = [stats.multivariate_normal(TARGET.means[k], TARGET.covariances[k]).pdf(POINTS) for k in (0, 1)]
    np.testing.assert_allclose(np.exp(TARGET.log_density(POINTS)), 0.4 * parts[0] + 0.6 * parts[1])
    np.testing.assert_array_equal(TARGET.component(POINTS), 0.6 * parts[1] > 0.4 * parts[0])


def test_the_gradient_is_the_slope():
    slopes = [(TARGET.log_density(POINTS + h) - TARGET.log_density(POINTS - h)) / 2e-5 for h in 1e-5 * np.eye(2)]
    np.testing.assert_allclose(TARGET.value_and_gradient(POINTS)[1], np.transpose(slopes), atol=1e-6)


def test_a_marginal_is_the_integral():
    line = np.c_[np.linspace(-150, 150, 601), np.full(601, 3.0)]
    integral = np.trapezoid(np.exp(TARGET.log_density(line)), line[:, 0])
    assert np.exp(TARGET.marginal(1).log_density([3.0])[0]) == pytest.approx(integral)


def test_the_two_modes_are_those_of_the_thesis():
    target = sampling.two_modes()
    variances, axes = np.linalg.eigh(target.covariances)
    np.testing.assert_allclose(np.sqrt(variances[:, 1] / variances[:, 0]), [2, 3])
    np.testing.assert_allclose(np.degrees(np.arctan2(axes[:, 1, 1], axes[:, 0, 1])) % 180, [40, 120])
    assert np.linalg.norm(target.means[0] - target.means[1]) == 100


def test_the_example_posterior_is_gaussian_without_skew():
    plain = sampling.example_posterior(0.5, skew=0).log_density(POINTS[:, :1])
    np.testing.assert_allclose(plain, stats.norm.logpdf(POINTS[:, 0], 2, 0.5))
    assert stats.skew(sampling.example_posterior().sample(5000, rng=0)[:, 0]) > 0.7


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sampling.gaussian([0, 0], [[1, 1], [1, 1]]), "positive definite"),
        (lambda: sampling.gaussian([0, 0], 1), "expected weights"),
        (lambda: sampling.GaussianMixture([0], [[0]], [[[1]]]), "positive"),
        (lambda: sampling.Uniform([0, 1], [1, 1]), "low below high"),
        (lambda: sampling.Uniform([0], [1, 1]), "two points"),
        (lambda: sampling.UniformWindow(0), "width"),
        (lambda: sampling.GaussianStep(np.nan), "spread"),
    ],
)
def test_bad_parameters_are_named(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
