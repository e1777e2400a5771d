import numpy as np
import pytest
from scipy import stats

from ibayes import sampling

OBSERVED = np.array([0.5, -0.3, 1.4, 2.0])


def log_joint(path):
    """A Gaussian random walk, seen through unit noise."""
    squares = np.diff(path, prepend=0) ** 2 + (path - OBSERVED[: path.shape[1]]) ** 2
    return -(squares / 2 + np.log(2 * np.pi)).sum(axis=1)


def from_prior(placed, rng):
    step = rng.standard_normal(len(placed))
    return step + (placed[:, -1] if placed.shape[1] else 0), stats.norm.logpdf(step)


def metropolis_move(points, rng):
    return next(sampling.metropolis(log_joint, points, 0.5, rng)).points


@pytest.mark.parametrize(
    "options",
    [{"scheme": scheme} for scheme in sampling.SCHEMES]
    + [{"alpha": 0}, {"alpha": 1 / 3}, {"move": metropolis_move}, {"alpha": 0.5, "move": metropolis_move}],
    ids="-".join,
)
def test_a_conjugate_model_gives_the_closed_form_posterior_and_evidence(options):
    populations = list(sampling.smc(log_joint, from_prior, 4, 60_000, rng=0, **options))
    assert len(populations) == 4
    for t, population in enumerate(populations, start=1):
        prior = np.minimum.outer(np.arange(t), np.arange(t)) + 1
        posterior = np.linalg.inv(np.linalg.inv(prior) + np.eye(t))
        mean, covariance = population.moments()
        np.testing.assert_allclose(mean, posterior @ OBSERVED[:t], atol=0.03)
        np.testing.assert_allclose(covariance, posterior, atol=0.03)
        evidence = stats.multivariate_normal(cov=prior + np.eye(t)).logpdf(OBSERVED[:t])
        assert population.log_evidence == pytest.approx(evidence, abs=0.04)


def test_a_move_parts_the_copies():
    plain, moved = (
        sampling.run_particles(sampling.smc(log_joint, from_prior, 4, 1000, rng=0, move=move)).points[:, 0]
        for move in (None, metropolis_move)
    )
    assert len(np.unique(moved)) > 1.5 * len(np.unique(plain))


@pytest.mark.parametrize("alpha", [0, 1])
def test_blocks_and_a_bounded_support(alpha):
    square = sampling.Uniform([-1, -1], [1, 1])

    def propose(placed, rng):
        block = square.sample(len(placed), rng)
        return block, square.log_density(block)

    def ball(points):
        return np.where((points**2).sum(axis=1) < 1, 0.0, -np.inf)

    last = sampling.run_particles(sampling.smc(ball, propose, 2, 50_000, rng=0, alpha=alpha))
    assert np.exp(last.log_evidence) == pytest.approx(np.pi**2 / 2, rel=0.03)  # the volume of the ball in 4-D


def test_a_proposal_without_a_density_for_each_particle_is_refused():
    with pytest.raises(ValueError, match="one log q a particle"):
        next(sampling.smc(log_joint, lambda placed, rng: (np.zeros(len(placed)), 0.0), 4, 10))
