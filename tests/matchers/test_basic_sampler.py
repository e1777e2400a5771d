"""Algorithm 3 and its shape priors, against formulas and against a posterior that is small enough to enumerate."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from ibayes.matchers.basic import smc
from ibayes.matchers.basic.posterior import Posterior
from ibayes.matchers.basic.prior import MarginalPrior, PlugInPrior
from ibayes.matchers.basic.settings import THESIS, BasicSettings
from ibayes.sampling import log_evidence

SIDE, VARIANCE = 11, 1.0
REFERENCE = np.array([[0.0, 0.0], [3.0, 0.0], [1.0, 3.0]])
PIXELS = np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T
ASSOCIATION = np.array([0.8, 0.5, 0.3])


def two_candidates(shape):
    """Three nodes, and two places where the shape fits: at one all show faintly, at the other two show well."""

    def peaks(corner, heights):
        squared_distances = ((PIXELS - (REFERENCE + corner)[:, None]) ** 2).sum(axis=-1)
        return np.array(heights)[:, None] * np.exp(-squared_distances / 3)

    fields = peaks((1, 1), (4, 4, 4)) + peaks((6, 6), (6, 5.5, 0))
    return Posterior(fields.reshape(3, SIDE, SIDE).astype(np.float32), ASSOCIATION, 1.0, shape, bounded=True)


def log_shape_prior(shapes, reference, variance, pose_deviation):
    """The joint Gaussian of the nodes' offsets from the first, as complex numbers; written without conditionals."""
    lever = (reference[1:] - reference[0]) @ [1, 1j]
    misfit = (shapes[..., 1:, :] - shapes[..., :1, :]) @ [1, 1j] - lever
    covariance = variance * (np.eye(len(lever)) + 1) + pose_deviation**2 * np.outer(lever, lever.conj())
    distance = (misfit.conj() * (misfit @ np.linalg.inv(covariance).T)).sum(axis=-1).real
    return -distance / 2 - np.linalg.slogdet(2 * np.pi * covariance)[1]


def enumerate_posterior(posterior, pose_deviation):
    """Each node's probability at each pixel, and the log evidence, from all 121³ shapes."""
    odds = (ASSOCIATION / (1 - ASSOCIATION))[:, None]
    a, b, c = np.log1p(odds * np.exp(posterior.fields.reshape(3, -1) - posterior.log_kappa))
    shapes = np.stack(np.broadcast_arrays(PIXELS[:, None, None], PIXELS[:, None], PIXELS), axis=-2)
    log_joint = a[:, None, None] + b[:, None] + c + log_shape_prior(shapes, REFERENCE, VARIANCE, pose_deviation)
    joint = softmax(log_joint)
    return np.array([joint.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))]), logsumexp(log_joint)


def sample_posterior(posterior, settings, n_particles=50_000):
    """The same two things from Algorithm 3."""
    settings = replace(settings, n_particles=n_particles)
    *_, last = smc.sample_nodes(posterior, settings, np.random.default_rng(0))
    cells, weights = (last.points @ [1, SIDE]).astype(int), softmax(last.log_weights)
    return np.array([np.bincount(node, weights, SIDE**2) for node in cells.T]), log_evidence(last.log_weights)


def total_variation(first, second):
    return np.abs(first - second).sum(axis=1).mean() / 2


def share_of_first_candidate(marginals):
    return marginals[0, PIXELS.sum(axis=1) < 7].sum()


@pytest.fixture(scope="module")
def posed():
    posterior = two_candidates(MarginalPrior(REFERENCE, VARIANCE, 0.2))
    return posterior, *enumerate_posterior(posterior, 0.2)


@pytest.mark.parametrize(
    "changes",
    [{}, {"gibbs_sweeps": 0}, {"gibbs_sweeps": 0, "proposal": "mixture"}, {"gibbs_sweeps": 0, "langevin_steps": 10}],
    ids=str,
)
def test_the_sampler_agrees_with_enumeration(posed, changes):
    posterior, exact, _ = posed
    sampled, _ = sample_posterior(posterior, BasicSettings(**changes))
    assert 0.1 < share_of_first_candidate(exact) < 0.9
    assert share_of_first_candidate(sampled) == pytest.approx(share_of_first_candidate(exact), abs=0.02)
    assert total_variation(sampled, exact) < 0.04


def test_the_weights_estimate_the_evidence(posed):
    posterior, _, exact = posed
    assert sample_posterior(posterior, BasicSettings())[1] == pytest.approx(exact, abs=0.05)


def test_how_far_each_shortcut_biases_the_sample():
    """Prints the table of docs/methods.md under `pytest -s`. The scale is fixed, so both priors have one joint."""
    marginal, plug_in = MarginalPrior(REFERENCE, VARIANCE, 0), PlugInPrior(REFERENCE, VARIANCE, False)
    exact, _ = enumerate_posterior(two_candidates(marginal), 0)
    print(f"\nenumeration: share {share_of_first_candidate(exact):.3f}")
    errors = {}
    for name, shape, settings in [
        ("default", marginal, BasicSettings()),
        ("plug-in prior", plug_in, BasicSettings()),
        ("shortcuts", marginal, BasicSettings(shortcuts=True)),
        ("thesis", plug_in, THESIS),
    ]:
        sampled, _ = sample_posterior(two_candidates(shape), settings)
        errors[name] = total_variation(sampled, exact)
        print(f"{name}: share {share_of_first_candidate(sampled):.3f}, total variation {errors[name]:.3f}")
    assert errors["default"] < 0.025
    assert 2 * errors["default"] < errors["thesis"] < 0.25


def test_the_marginal_conditionals_multiply_to_the_joint_in_any_order():
    rng = np.random.default_rng(0)
    reference = rng.uniform(0, 100, (6, 2))
    shapes = 1.1 * reference + rng.normal(20, 3, (10, 6, 2))
    prior, rows = MarginalPrior(reference, 7.0, 0.1), np.arange(10)
    first, *later = rng.permuted(np.tile(np.arange(6), (10, 1)), axis=1).T
    placed, total = first[:, None] == np.arange(6), 0
    for nodes in later:
        total += prior.conditional(shapes, placed, nodes).log_density(shapes[rows, nodes])
        placed[rows, nodes] = True
    np.testing.assert_allclose(total, log_shape_prior(shapes, reference, 7.0, 0.1))


def test_the_plug_in_prior_reads_off_the_scale_and_takes_one_node_as_scale_one():
    shapes, placed = np.tile(2 * REFERENCE + 10, (2, 1, 1)), np.array([[True, True, False], [True, False, False]])
    expected = PlugInPrior(REFERENCE, 20.0).conditional(shapes, placed, np.array([2, 2]))
    np.testing.assert_allclose(expected.means, [[12, 16], [11, 13]])
    np.testing.assert_allclose(expected.variances, [80, 20])


def test_the_plug_in_prior_survives_nodes_that_coincide():
    expected = PlugInPrior(REFERENCE, 20.0).separate(np.full((1, 3, 2), 7.0), np.ones((1, 3), bool), None)
    assert np.isfinite(expected.log_density(np.zeros(2))).all()


def test_separate_plug_in_priors_leave_one_node_out():
    shapes, placed = np.random.default_rng(0).uniform(0, 8, (5, 3, 2)), np.ones((5, 3), bool)
    prior = PlugInPrior(REFERENCE, 20.0)
    alone = prior.conditional(shapes, placed & [True, False, True], np.ones(5, int))
    for together, single in zip(prior.separate(shapes, placed, None), alone, strict=True):
        np.testing.assert_allclose(together[:, 1], single)


def test_phi_for_a_flat_likelihood():
    posterior = two_candidates(None)
    log_gain = posterior.log_gain(np.array(1), posterior.log_kappa + np.log([0.01, 1, 100]))
    np.testing.assert_allclose(smc.likelihood_share(log_gain), [0.009950, 0.632121, 1], atol=1e-6)


def test_the_gradient_is_the_slope_of_the_gain():
    ramp = (PIXELS @ [0.1, -0.05]).reshape(1, SIDE, SIDE)
    posterior, node = Posterior(ramp, np.array([0.4]), 0.0, None, bounded=False), np.array(0)
    around = np.array([[5.0, 5.0], [6, 5], [5, 6], [4, 5], [5, 4], [-3, 5]])
    gain, gradient = posterior.log_gain_and_gradient(node, around)
    np.testing.assert_allclose(gradient[0], (gain[1:3] - gain[3:5]) / 2, rtol=1e-3)
    np.testing.assert_allclose([gain[-1], *gradient[-1]], 0, atol=1e-12)  # outside the image: the floor


def test_each_step_places_one_node_and_reduces_the_particles(posed):
    settings = BasicSettings(n_particles=80, min_particles=50)
    steps = list(smc.sample_nodes(posed[0], settings, np.random.default_rng(0)))
    assert [len(step.points) for step in steps] == [80, 60, 50, 50]
    assert [set(step.placed.sum(axis=1)) for step in steps] == [{1}, {2}, {3}, {3}]
    assert steps[0].first.tolist() == [j % 3 for j in range(80)]
