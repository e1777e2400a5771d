"""How much a set of Markov chains is worth, and whether the chains agree.

Each function takes samples of shape (steps,), (steps, chains) or (steps, chains, d), and answers for each of the d
coordinates. A coordinate that never moves gets the worst answer: an infinite time or R-hat, and no effective samples.
"""

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array


def autocorrelation(samples: ArrayLike) -> Array:
    """The correlation between a chain's states 0, 1, 2... steps apart, pooled over chains: (steps,) or (steps, d)."""
    chains = _as_chains(samples)
    n = len(chains)
    moved = chains - chains[0]  # exactly zero for a chain that stands still
    spectrum = np.fft.rfft(moved - moved.mean(axis=0), 2 * n, axis=0)  # padded, so that lags do not wrap round
    covariance = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(axis=1), axis=0)[:n]
    return np.divide(covariance, covariance[0], out=np.ones_like(covariance), where=covariance[0] > 0)


def autocorrelation_time(samples: ArrayLike) -> Array:
    """The number of steps that is worth one independent sample: 1 + 2 * the sum of the autocorrelations.

    The sum stops where two neighbouring lags first add up to less than zero, since noise has then taken over
    (Geyer's rule). Trust it when the chains are some fifty times longer than the answer.

    Examples
    --------
    >>> each_five_times = np.repeat(np.random.default_rng(0).normal(size=20_000), 5)
    >>> round(float(autocorrelation_time(each_five_times)))
    5
    """
    correlation = autocorrelation(samples)
    pairs = correlation[:-1:2] + correlation[1::2]
    time = 2 * (pairs * np.logical_and.accumulate(pairs > 0)).sum(axis=0) - 1
    shortest = 1 / np.log10(max(len(correlation), 10))  # a chain that alternates could give zero or less
    return np.where(correlation[1] < 1, np.maximum(time, shortest), np.inf)[()]


def effective_chain_size(samples: ArrayLike) -> Array:
    """How many independent samples the chains are worth, for the part of the target that they have visited."""
    n_steps, n_chains = _as_chains(samples).shape[:2]
    return n_steps * n_chains / autocorrelation_time(samples)


def r_hat(samples: ArrayLike) -> Array:
    """Split R-hat: the spread of all samples over the spread within half a chain. Above 1.01 or so, they disagree.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(5000, 2))
    >>> round(float(r_hat(noise)), 2), bool(r_hat(noise + [0, 10]) > 5)
    (1.0, True)
    """
    chains = _as_chains(samples)
    n = len(chains) // 2
    halves = np.concatenate([chains[:n], chains[-n:]], axis=1)
    within = (halves - halves[0]).var(axis=0, ddof=1).mean(axis=0)
    between = halves.mean(axis=0).var(axis=0, ddof=1)
    return np.sqrt((n - 1) / n + np.divide(between, within, out=np.full_like(within, np.inf), where=within > 0))


def _as_chains(samples: ArrayLike) -> Array:
    chains = np.asarray(samples, dtype=np.float64)
    if not 1 <= chains.ndim <= 3 or len(chains) < 4 or chains.size == 0:
        raise ValueError(f"expected at least 4 steps, as (steps, chains, d) or fewer axes, not {chains.shape}")
    if not np.isfinite(chains).all():
        raise ValueError("a sample is NaN or infinite")
    return chains[:, None] if chains.ndim == 1 else chains
