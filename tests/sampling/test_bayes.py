import numpy as np
import pytest
from scipy import stats

from ibayes import sampling

GRID = np.linspace(-10, 10, 401)


def test_a_conjugate_posterior_and_its_evidence():
    density, log_evidence = sampling.grid_posterior(GRID, stats.norm.logpdf(GRID) + stats.norm.logpdf(3, GRID) - 1e5)
    np.testing.assert_allclose(density, stats.norm.pdf(GRID, 1.5, 0.5**0.5), atol=1e-9)
    assert log_evidence + 1e5 == pytest.approx(stats.norm.logpdf(3, 0, 2**0.5))


@pytest.mark.parametrize("grid", [[2, 1, 0], [0, 1], [[0, 1, 2]]])
def test_a_bad_grid_is_refused(grid):
    with pytest.raises(ValueError, match="rising 1-D grid"):
        sampling.grid_posterior(grid, [0, 0, 0])


def test_prediction_adds_the_variances():
    x, posterior = np.array([-1.0, 2.0, 5.0]), sampling.gaussian(2, 1.5)
    exact = stats.norm.pdf(x, 2, 2.5**0.5)
    np.testing.assert_allclose(sampling.predictive_density(x, GRID, posterior.log_density(GRID[:, None])), exact)
    np.testing.assert_allclose(sampling.predictive_density(x, posterior.sample(50_000, rng=0)), exact, atol=0.003)
    np.testing.assert_allclose(sampling.predictive_density(x, 2.0), stats.norm.pdf(x, 2))
