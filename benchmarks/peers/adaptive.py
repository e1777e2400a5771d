"""Population Monte Carlo by pypmc, which adapts a Gaussian mixture.

Its `ImportanceSampler` calls the target point by point, so this uses its faster, vectorised parts instead.
"""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from pypmc.density.mixture import create_gaussian_mixture
from pypmc.mix_adapt.pmc import gaussian_pmc

from benchmarks.peers.mixture import component_terms, log_density


def mode_shares(
    mixture: Any, low: Any, high: Any, n_particles: int, n_rounds: int, n_runs: int, n_components: int
) -> Callable[[], list[float]]:
    """Estimate the first component's share `n_runs` times, starting from wide Gaussians scattered over a box."""
    logging.disable()
    density, terms = log_density(*mixture), component_terms(*mixture)
    covariances = [np.diag(np.subtract(high, low) ** 2 / 12)] * n_components

    def share(rng: np.random.RandomState) -> float:
        proposal = create_gaussian_mixture(rng.uniform(low, high, (n_components, len(low))), covariances)
        for remaining in reversed(range(n_rounds)):
            points = proposal.propose(n_particles, rng, shuffle=False)
            weights = np.exp(density(points) - proposal.multi_evaluate(points))
            if remaining:
                gaussian_pmc(points, proposal, weights, copy=False)
        return float(np.average(terms(points).argmax(axis=0) == 0, weights=weights))

    def run() -> list[float]:
        rng = np.random.RandomState(0)
        return [share(rng) for _ in range(n_runs)]

    return run
