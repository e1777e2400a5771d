"""Poses, association, and the map between two views."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibayes.model.association import log_node_likelihood, next_prior, posterior_association
from ibayes.model.deformation import carry_points
from ibayes.model.pose import Pose, fit_pose, scale_and_turn, wrap_angle

POINTS = np.random.default_rng(0).uniform(0, 100, (150, 2))
quick = settings(max_examples=30, derandomize=True, deadline=None)
poses = st.builds(Pose, st.floats(0.2, 5), st.floats(-3.1, 3.1), st.tuples(st.floats(-99, 99), st.floats(-99, 99)))


@quick
@given(poses)
def test_a_pose_is_recovered_undone_and_carried(pose):
    moved = pose.apply(POINTS)
    fitted = fit_pose(POINTS, moved)
    assert (fitted.scale, fitted.angle, *fitted.shift) == pytest.approx((pose.scale, pose.angle, *pose.shift), abs=1e-7)
    np.testing.assert_allclose(pose.undo(moved), POINTS, atol=1e-8)
    np.testing.assert_allclose(scale_and_turn(POINTS, pose.scale, pose.angle) + pose.shift, moved, atol=1e-8)
    far = 3 * POINTS[:5]
    np.testing.assert_allclose(carry_points(far, POINTS, moved, np.ones(150)), pose.apply(far), atol=1e-5)


def test_a_positive_angle_is_anticlockwise_on_screen():
    np.testing.assert_allclose(Pose(angle=np.pi / 2).apply(np.array([1.0, 0.0])), [0, -1], atol=1e-12)
    assert wrap_angle(1.5 * np.pi) == pytest.approx(-0.5 * np.pi)


@pytest.mark.parametrize("nodes", [np.ones((1, 2)), np.ones((4, 2)), np.outer(range(4), [1.0, 2.0])])
def test_repeated_or_collinear_nodes_give_a_plain_shift(nodes):
    np.testing.assert_allclose(carry_points(POINTS, nodes, nodes + 7, np.zeros(len(nodes))), POINTS + 7, atol=1e-6)


def test_carrying_follows_a_bend_and_shrugs_off_a_wrong_node():
    def bent(points):
        return points + 4 * np.sin(points[:, ::-1] / 20)

    target, probes = bent(POINTS), np.random.default_rng(1).uniform(10, 90, (50, 2))
    target[0] += 30
    assert np.linalg.norm(carry_points(probes, POINTS, target, np.ones(150)) - bent(probes), axis=1).mean() < 0.6


def test_association_follows_bayes_rule_even_at_its_ends():
    assert log_node_likelihood(np.log(4), 0.25, np.log(2)) == pytest.approx(np.log(0.25 * 4 + 0.75 * 2))
    assert posterior_association([1e5, -1e5, 5, 5], [0.5, 0.5, 0, 1]).tolist() == [1, 0, 0, 1]


def test_the_recursion_is_a_running_mean():
    prior = 0.5
    for age, posterior in enumerate([0.9, 0.2, 0.8], 2):
        prior = next_prior(prior, posterior, age)
    assert prior == pytest.approx(np.mean([0.5, 0.9, 0.2, 0.8]))
