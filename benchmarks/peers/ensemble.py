"""Markov chains by emcee."""

from collections.abc import Callable
from typing import Any

import emcee
import numpy as np

from benchmarks.peers.mixture import log_density


def walk(mixture: Any, start: Any, n_steps: int, move: str, path: str) -> Callable[[], None]:
    """Save the samples of one seeded run in `path`, and return the task of repeating that run."""
    density = log_density(*mixture)

    def run() -> Any:
        sampler = emcee.EnsembleSampler(*np.shape(start), density, moves=getattr(emcee.moves, move)(), vectorize=True)
        sampler.random_state = np.random.RandomState(0).get_state()
        sampler.run_mcmc(start, n_steps)
        return sampler.get_chain()

    def task() -> None:
        run()

    np.save(path, run())
    return task
