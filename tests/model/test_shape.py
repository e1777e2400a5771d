"""The shape prior and its learning, against direct computation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from ibayes.model.pose import rotation
from ibayes.model.shape import ShapeRecord, expected_points, log_shape_prior, midpoints, node_variances, undo_pose


def test_midpoints_of_a_worked_example():
    weights, across = np.array([[1, 1], [1, 0.5], [0.5, 0.25]]), np.array([[0, 5], [10, 17], [20, 24.0]])
    found = midpoints(np.stack([across.T, 0 * across.T], axis=-1), weights.T)
    assert found[1] - found[0] == pytest.approx([5.32, 0], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_midpoints_minimise_the_weighted_variance(seed):
    rng = np.random.default_rng(seed)
    points, weights = 10 * rng.random((4, 6, 2)), rng.random((4, 6))

    def error(middles):
        centred = points[..., 0] - middles[:, None]
        return np.average((centred - np.average(centred, 0, weights)) ** 2, 0, weights).sum()

    direct = optimize.minimize(error, np.zeros(4)).x
    np.testing.assert_allclose(midpoints(points, weights)[:, 0], direct - direct.mean(), atol=1e-3)


def test_the_thesis_initial_variances():
    assert node_variances(0, [0, 1], 5, 10) == pytest.approx([7.142857, 6.25])
    assert node_variances(0, [0, 1], 15, 5) == pytest.approx([4.411765, 4.166667])


def test_the_prior_is_the_nodes_gaussians_summed_over_the_centre():
    rng, scale, angle = np.random.default_rng(0), 1.5, 0.7
    reference, variances = 20 * rng.random((3, 2)), 1 + 4 * rng.random((3, 2))
    points = expected_points(reference, np.zeros(2), scale, angle) + rng.normal(size=(3, 2))
    centres, axes = np.stack(np.mgrid[-12:12:0.25, -12:12:0.25], axis=-1), scale * rotation(angle)
    each = [
        stats.multivariate_normal(axes @ place, axes @ np.diag(spread) @ axes.T).pdf(point - centres)
        for place, spread, point in zip(reference, variances, points, strict=True)
    ]
    for used in ([True, True, True], [True, False, True]):
        summed = np.log(np.prod(np.array(each)[used], axis=0).sum() * 0.25**2)
        assert log_shape_prior(points, reference, variances, np.array(scale), angle, used) == pytest.approx(summed)


@given(st.floats(0.3, 3), st.floats(-np.pi, np.pi))
def test_a_posed_view_does_not_shrink_the_reference(scale, angle):
    shape = np.array([[-10.0, 0], [10, -4], [0, 4]])
    view = expected_points(shape, np.array([50.0, 7.0]), scale, angle)
    record = ShapeRecord(shape[None], np.ones((1, 3))).added(undo_pose(view, scale, angle), np.ones(3), limit=5)
    reference, observed = record.fit()
    np.testing.assert_allclose(reference - reference.mean(axis=0), shape, atol=1e-3)
    assert observed.max() < 1e-6


def test_a_record_ignores_unseen_nodes_and_forgets_restarted_ones():
    shape = np.array([[0.0, 0], [10, 0], [0, 10]])
    record = ShapeRecord(shape[None], np.ones((1, 3)))
    for _ in range(4):
        record = record.added(np.where([[0], [0], [1]], 99, shape), np.array([1.0, 1, 0]), limit=10)
    np.testing.assert_allclose(record.fit()[0], shape, atol=1e-6)
    moved = record.restarted(np.array([False, True, False]), shape + 5, 0.5)
    np.testing.assert_allclose(moved.fit()[0], [[0, 0], [15, 5], [0, 10]], atol=1e-6)
    assert len(record.added(shape, np.ones(3), limit=2).points) == 2
