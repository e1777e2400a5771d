import numpy as np
import pytest

from ibayes import sampling


def unnormalised(points):
    return -0.5 * points[:, 0] ** 2 - 1e5


def test_the_estimates_of_a_population():
    population = sampling.importance_sample(unnormalised, sampling.gaussian(0, 4), 100_000, rng=0)
    assert population.log_evidence + 1e5 == pytest.approx(np.log(2 * np.pi) / 2, abs=0.01)
    assert population.average(population.points[:, 0] ** 4) == pytest.approx(3, abs=0.1)
    assert population.ess / 100_000 == pytest.approx(np.sqrt(7) / 4, abs=0.01)  # sqrt(2 s^2 - 1) / s^2

    even = population.resampled(rng=0)
    assert even.ess == pytest.approx(100_000)
    assert even.log_evidence == pytest.approx(population.log_evidence, abs=1e-9)
    assert even.points.var() == pytest.approx(1, abs=0.03)


def test_steps_add_a_batch_each():
    steps = list(sampling.importance_steps(unnormalised, sampling.gaussian(0, 4), 10, 3, rng=0))
    assert [len(step.points) for step in steps] == [10, 20, 30]
    np.testing.assert_array_equal(steps[0].log_weights, steps[2].log_weights[:10])
    with pytest.raises(ValueError, match="batch_size"):
        next(sampling.importance_steps(unnormalised, sampling.gaussian(0, 4), -10, -3))
