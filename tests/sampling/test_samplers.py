"""Every sampler against targets whose moments and distribution functions are known."""

import itertools

import numpy as np
import pytest
from scipy import stats

from ibayes import sampling

TARGETS = {
    "correlated": sampling.gaussian([1, -2], [[1, 1.2], [1.2, 4]]),
    "two humps": sampling.GaussianMixture([0.3, 0.7], [[-1.5, 0], [1, 1]], [np.eye(2), [[0.6, -0.3], [-0.3, 1]]]),
}
N = 3000


def chain_ends(steps):
    """The last states of independent chains are independent, as the KS test needs."""
    return sampling.run_chains(steps, 1, burn_in=120).samples[0]


def particle_draws(population, rng):
    """Far fewer draws than effective particles are as good as independent."""
    assert population.ess > 5 * N
    return population.points[sampling.resample(population.weights, "multinomial", rng, size=N)]


def lopsided_metropolis(target, start, rng):
    def propose(points, rng):
        return points + rng.normal(0.5, 2, points.shape)

    def log_proposal(to, origin):
        return -((to - origin - 0.5) ** 2).sum(axis=1) / 8

    return sampling.metropolis_hastings(target.log_density, start, propose, log_proposal, rng)


def pmc_with(proposal):
    def run(target, rng):
        return sampling.pmc(target.log_density, sampling.bounding_box(target), [proposal] * 3, 40_000, rng)

    return run


CHAINS = {
    "metropolis": lambda target, start, rng: sampling.metropolis(target.log_density, start, [1.5, 2.5], rng),
    "metropolis-hastings": lopsided_metropolis,
    "gibbs": lambda target, start, rng: sampling.gibbs(target.draw_conditional, start, rng),
    "langevin": lambda target, start, rng: sampling.langevin(target.value_and_gradient, start, 1.1, rng),
    "uncorrected langevin": lambda target, start, rng: itertools.islice(
        sampling.langevin(target.value_and_gradient, start, 0.2, rng, corrected=False), None, None, 8
    ),
}
PARTICLES = {
    "importance": lambda target, rng: sampling.importance_steps(
        target.log_density, sampling.gaussian([0, 0], 9 * np.eye(2)), 50_000, 2, rng
    ),
    "smc": lambda target, rng: sampling.blind_smc(target, 100_000, rng),
    "tempered smc": lambda target, rng: sampling.blind_smc(target, 100_000, rng, alpha=1 / 3),
    "pmc with windows": pmc_with(sampling.UniformWindow(3)),
    "pmc with gaussians": pmc_with(sampling.GaussianStep(1)),
}


def assert_drawn_from(points, target):
    """Moments within four standard errors, and a KS test along both axes and both diagonals."""
    for direction in np.array([[1, 0], [0, 1], [1, 1], [1, -1]]):
        values = points @ direction
        parts = stats.norm(target.means @ direction, np.sqrt(direction @ target.covariances @ direction))
        for power in (1, 2):
            error = np.mean(values**power) - target.weights @ parts.moment(power)
            assert abs(error) < 4 * stats.sem(values**power)
        assert stats.kstest(parts.cdf(values[:, None]) @ target.weights, "uniform").pvalue > 1e-4


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
class TestKnownTargets:
    @pytest.mark.parametrize("name", CHAINS)
    def test_chains(self, name, target):
        assert_drawn_from(chain_ends(CHAINS[name](target, np.full((N, 2), 2.0), 0)), target)

    @pytest.mark.parametrize("name", PARTICLES)
    def test_particles(self, name, target):
        rng = np.random.default_rng(0)
        population = sampling.run_particles(PARTICLES[name](target, rng))
        assert_drawn_from(particle_draws(population, rng), target)
        assert population.log_evidence == pytest.approx(0, abs=0.04)

    def test_direct_draws(self, target):
        assert_drawn_from(target.sample(N, rng=0), target)

    def test_these_checks_catch_a_missing_correction(self, target):
        steps = sampling.langevin(target.value_and_gradient, np.zeros((N, 2)), 1.1, rng=0, corrected=False)
        with pytest.raises(AssertionError):
            assert_drawn_from(chain_ends(steps), target)


@pytest.mark.parametrize("name", [*CHAINS, *PARTICLES])
def test_a_seed_repeats_and_the_global_state_is_untouched(name):
    def first_points(seed):
        target = TARGETS["correlated"]
        return next(CHAINS[name](target, start, seed) if name in CHAINS else PARTICLES[name](target, seed)).points

    start, before = np.zeros((20, 2)), np.random.get_state()  # noqa: NPY002
    np.testing.assert_array_equal(first_points(1), first_points(1))
    assert not np.array_equal(first_points(1), first_points(2))
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002
    assert not start.any()
