import numpy as np
import pytest

from ibayes import sampling


class Counting(sampling.GaussianMixture):
    """Counts the points at which it is asked for anything."""

    cost = 0

    def _terms(self, points):
        Counting.cost += len(points)
        return super()._terms(points)

    def marginal(self, axes):
        plain = super().marginal(axes)
        return Counting(plain.weights, plain.means, plain.covariances)


def test_the_samplers_spend_their_budget():
    plain = sampling.two_modes()
    Counting.cost = 0
    next(sampling.compare_samplers(Counting(plain.weights, plain.means, plain.covariances), [1000], rng=0))
    assert Counting.cost == pytest.approx(4 * 1000 + 500, abs=5)  # Langevin pays for a density and a gradient at once


def test_only_the_particles_find_both_modes_off_the_axes():
    target = sampling.two_modes(distance=160, direction=np.pi / 4)
    small, large = sampling.compare_samplers(target, [100, 4000], rng=0)
    shares = {name: sampling.first_mode_share(target, result) for name, result in large.items()}
    assert [shares[name] for name in ("Metropolis", "Gibbs", "Langevin")] == pytest.approx([1, 1, 1])
    assert [shares["SMC"], shares["PMC"]] == pytest.approx([0.4, 0.4], abs=0.15)
    np.testing.assert_array_equal(small["Metropolis"].points, large["Metropolis"].points[:100])
