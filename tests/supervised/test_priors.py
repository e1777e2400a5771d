"""The shape model, the warp, and both samplers against posteriors that are known exactly."""

import numpy as np
import pytest
from scipy import stats

from ibayes.supervised import CovarianceSettings, ShapeModel, SimpleSettings
from ibayes.supervised.components import SMALLEST_RESIDUAL, fit_shape_model, pose_directions
from ibayes.supervised.covariance import sample_covariance
from ibayes.supervised.fields import Fields
from ibayes.supervised.mesh import delaunay_edges, morph, pixels_around
from ibayes.supervised.simple import gibbs_sweeps

MEAN = np.array([[30.0, 30], [70, 32], [50, 50], [35, 70], [68, 72]])
SEEN = MEAN + np.array([[3, -1], [4, 2], [0, 1], [-1, -2], [5, 0]])
NOISE, REACH = 2.0, 30


def gaussian_fields(noise=NOISE):
    y, x = np.indices((2 * REACH + 1,) * 2) - REACH
    logs = [-0.5 * ((x - dx) ** 2 + (y - dy) ** 2) / noise**2 for dx, dy in SEEN - MEAN]
    return Fields(np.array(logs), MEAN - REACH).exp()


def exact_posterior(prior_covariance):
    gain = prior_covariance @ np.linalg.inv(prior_covariance + NOISE**2 * np.eye(MEAN.size))
    return MEAN.ravel() + gain @ (SEEN - MEAN).ravel(), NOISE**2 * gain


def assert_samples_follow(samples, mean, covariance):
    rows = samples.reshape(-1, MEAN.size)
    np.testing.assert_allclose(rows.mean(axis=0), mean, atol=0.15)
    np.testing.assert_allclose(np.cov(rows.T), covariance, atol=0.35)


def test_gibbs_samples_the_exact_posterior():
    settings = SimpleSettings(prior_deviation=1.5, prior_count=1e8, n_chains=200, n_sweeps=80)
    sweeps = [points for points, _ in gibbs_sweeps(gaussian_fields(), MEAN, settings, np.random.default_rng(0))]
    poses = pose_directions(MEAN)[:3].reshape(3, -1)
    assert_samples_follow(np.array(sweeps[30:]), *exact_posterior(poses.T @ poses + 1.5**2 * np.eye(MEAN.size)))


def test_gibbs_infers_the_variance():
    settings = SimpleSettings(prior_deviation=4.0, prior_count=4, n_chains=200, n_sweeps=80)
    sweeps = [spread for _, spread in gibbs_sweeps(gaussian_fields(), MEAN, settings, np.random.default_rng(0))]

    poses, variances = pose_directions(MEAN)[:3].reshape(3, -1), np.linspace(0.1, 100, 400)
    covariances = [poses.T @ poses + (variance + NOISE**2) * np.eye(MEAN.size) for variance in variances]
    evidence = [stats.multivariate_normal.pdf(SEEN.ravel(), MEAN.ravel(), covariance) for covariance in covariances]
    posterior = evidence * stats.invgamma.pdf(variances, 2, scale=32)
    assert np.mean(sweeps[30:]) == pytest.approx(np.average(np.sqrt(variances), weights=posterior), rel=0.03)


def test_metropolis_samples_the_exact_posterior():
    components = np.linalg.qr(np.random.default_rng(1).normal(size=(MEAN.size, 2)))[0].T.reshape(2, -1, 2)
    prior, settings = ShapeModel(MEAN, components, np.array([4.0, 2.0]), 1.2), CovarianceSettings(n_walkers=256)
    samples = sample_covariance(gaussian_fields(), prior, settings, np.random.default_rng(0))
    poses = pose_directions(MEAN).reshape(4, -1)
    assert_samples_follow(samples, *exact_posterior(poses.T @ poses + prior.covariance))


def test_the_shape_model_recovers_modes_and_noise():
    rng = np.random.default_rng(0)
    modes = np.linalg.qr(rng.normal(size=(60, 2)))[0].T
    rows = rng.normal(size=(400, 2)) * [20, 10] @ modes + rng.normal(0, 1.5, (400, 60))
    prior = fit_shape_model(rows.reshape(400, 30, 2), 2)
    np.testing.assert_allclose(abs(prior.components.reshape(2, -1) @ modes.T), np.eye(2), atol=0.1)
    np.testing.assert_allclose([*prior.deviations, prior.residual], [20, 10, 1.5], rtol=0.1)
    np.testing.assert_allclose(prior.shape([0, 2]), prior.mean + 2 * prior.deviations[1] * prior.components[1])
    with pytest.raises(ValueError, match="at most 2"):
        prior.shape([1, 1, 1])


def test_identical_shapes_give_a_valid_prior():
    prior = fit_shape_model(np.array([MEAN, MEAN]), 20)
    assert len(prior.components) == 0
    np.testing.assert_allclose(prior.covariance, SMALLEST_RESIDUAL**2 * np.eye(MEAN.size))


def test_the_warp_is_exact_for_an_affine_change_inside_the_shape():
    lattice, weights = pixels_around(MEAN, 6, 2)
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    inner, matrix = np.linalg.norm(lattice - 50, axis=1) < 12, np.array([[1.1, 0.2], [-0.1, 0.9]])
    np.testing.assert_allclose((lattice + weights @ (MEAN @ matrix - MEAN))[inner], lattice[inner] @ matrix)


def test_morphing_carries_each_landmark_s_grey_value():
    image = np.random.default_rng(0).random((90, 100))
    (x, y), (new_x, new_y) = MEAN.astype(int).T, SEEN.astype(int).T
    np.testing.assert_allclose(morph(image, MEAN, SEEN)[new_y, new_x], image[y, x], atol=1e-9)
    np.testing.assert_allclose(morph(image, MEAN, MEAN), image, atol=1e-9)


@pytest.mark.parametrize("points", [MEAN, MEAN[:2], np.outer(range(6), [1, 2]), MEAN[[0, 0, 1, 1, 2]]])
def test_every_node_has_an_edge(points):
    assert set(delaunay_edges(points).ravel()) == set(range(len(points)))
