import numpy as np
import pytest

from ibayes import sampling


def normal(points):
    return -0.5 * (points**2).sum(axis=-1), -points


def test_acceptance_is_the_ratio_of_the_densities():
    proposed = np.tile([np.log(0.3), 2, -np.inf, np.nan], (20_000, 1))
    shares = sampling.metropolis_accept(proposed, 0.0, rng=0).mean(axis=0)
    assert shares.tolist() == [pytest.approx(0.3, abs=0.015), 1, 0, 0]
    assert sampling.metropolis_accept([-np.inf, -1e9], -np.inf, rng=0).tolist() == [False, True]


@pytest.mark.parametrize(("corrected", "variance"), [(True, 1), (False, 4 / 3)])
def test_langevin_variance_on_a_standard_normal(corrected, variance):
    move = sampling.langevin_move(np.zeros((200_000, 1)), normal, 1.0, 60, corrected=corrected, rng=0)
    assert move.points.var() == pytest.approx(variance, abs=0.02)


def test_parts_move_independently_with_their_own_steps():
    steps = np.array([0, 0.7, 1.6])[:, None]
    move = sampling.langevin_move(np.ones((10_000, 3, 2)), normal, steps, 40, rng=0)
    assert (move.points[:, 0] == 1).all()
    np.testing.assert_allclose(move.points[:, 1:].var(axis=0), 1, atol=0.06)
    assert move.acceptance[:, 1].mean() > move.acceptance[:, 2].mean() + 0.2
    np.testing.assert_allclose(move.log_density, normal(move.points)[0])
    np.testing.assert_allclose(move.gradient, -move.points)


@pytest.mark.parametrize("corrected", [True, False])
def test_no_particle_leaves_the_support(corrected):
    def exponential(points):
        return np.where(points[:, 0] > 0, -points[:, 0], -np.inf), np.where(points > 0, -1.0, np.nan)

    move = sampling.langevin_move(np.ones((500, 1)), exponential, 1.0, 20, corrected=corrected, rng=0)
    assert move.points.min() > 0
    assert 0.2 < move.acceptance.mean() < 0.9


def test_known_values_save_one_evaluation():
    calls, start = [], np.ones((4, 2))
    move = sampling.langevin_move(start, lambda x: calls.append(x) or normal(x), 0.5, 3, rng=0, known=normal(start))
    assert len(calls) == 3
    np.testing.assert_array_equal(move.points, sampling.langevin_move(start, normal, 0.5, 3, rng=0).points)
    assert (start == 1).all()


@pytest.mark.parametrize(
    ("function", "step_size", "n_steps", "cause"),
    [
        (normal, -1, 1, "step_size"),
        (normal, np.nan, 1, "step_size"),
        (normal, 1, -1, "n_steps"),
        (lambda x: (x[:, 0], x[:, 0]), 1, 1, "gradient"),
    ],
)
def test_bad_arguments_are_named(function, step_size, n_steps, cause):
    with pytest.raises(ValueError, match=cause):
        sampling.langevin_move(np.zeros((3, 2)), function, step_size, n_steps)
