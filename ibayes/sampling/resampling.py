"""Resampling (3.3.3): copy heavy particles and drop light ones, without changing what the set represents.

Every scheme gives particle i, on average, `size * w_i / sum(w)` copies. They differ in the noise that they add:

- "multinomial" makes independent draws;
- "residual" hands out the whole part of each expected count, and draws only the rest;
- "stratified" makes one draw in each of `size` equal slices of the total weight;
- "systematic" uses the same draw in every slice, so a count is its expectation rounded up or down.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ibayes._checks import check_range
from ibayes._kernels import resampling as kernels
from ibayes._types import Array, Seed
from ibayes.sampling.weights import WeightError, relative_log_weights

MAX_PARTICLES = 100_000_000


def resample(weights: ArrayLike, scheme: str = "systematic", rng: Seed = None, *, size: int | None = None) -> Array:
    """Draw particle indices in proportion to their weights.

    Parameters
    ----------
    weights : (n,) array
        Plain weights, not logarithms. They need not sum to 1. A zero weight is never drawn.
    scheme : {"systematic", "stratified", "residual", "multinomial"}
    rng : int or numpy.random.Generator, optional
    size : int, optional
        The number of draws; n by default.

    Returns
    -------
    (size,) int array
        Indices in rising order (two rising runs for "residual"), so shuffle them before taking a subset.

    Examples
    --------
    >>> resample([5, 2, 2, 1], size=10, rng=0)
    array([0, 0, 0, 0, 0, 1, 1, 2, 2, 3])
    """
    if scheme not in _SCHEMES:
        raise ValueError(f"unknown resampling scheme {scheme!r}; choose from {', '.join(SCHEMES)}")
    weights = np.asarray(weights, dtype=np.float64, order="C")
    if weights.ndim != 1 or weights.size == 0:
        raise WeightError(f"expected a 1-D array of at least one weight, not shape {weights.shape}")
    size = weights.size if size is None else size
    check_range("the number of draws", size, 0, MAX_PARTICLES)
    weights, total = _checked(weights)
    indices = np.zeros(size, dtype=np.intp)
    if size:
        _SCHEMES[scheme](weights, total, np.random.default_rng(rng), indices)
    return indices


def resample_tempered(
    log_weights: ArrayLike,
    alpha: float = 1.0,
    scheme: str = "systematic",
    rng: Seed = None,
    *,
    size: int | None = None,
) -> tuple[Array, Array]:
    """Resample by w^alpha and leave w^(1 - alpha) as the weight (3.3.3; step 2 of Algorithm 1).

    `alpha` runs from 0, which only drops particles of zero weight, to 1, which is full resampling. The other
    arguments are those of `resample`.

    Returns
    -------
    indices : (size,) int array
    log_weights : (size,) array
        Scaled by the mean of w^alpha, so that the mean weight still estimates the evidence.

    Examples
    --------
    >>> indices, log_weights = resample_tempered(np.log([9, 1, 0.01, 0.01]), alpha=0.5, rng=0)
    >>> indices, np.exp(log_weights).round(2)
    (array([0, 0, 0, 1]), array([3.15, 3.15, 3.15, 1.05]))
    """
    check_range("alpha", alpha, 0, 1)
    relative, peak = relative_log_weights(log_weights)
    tempered = np.exp(alpha * relative) if alpha else np.isfinite(relative)
    indices = resample(tempered, scheme, rng, size=size)
    return indices, (1 - alpha) * relative[indices] + (peak + math.log(tempered.mean()))


def draw_categorical(log_weights: ArrayLike, rng: Seed = None) -> Array:
    """Draw one index from each row of log weights (..., k): a Gibbs update (3.10) of a discrete component.

    Examples
    --------
    >>> draw_categorical([[0, -np.inf], [-np.inf, 0]], rng=0)
    array([0, 1])
    """
    running = np.exp(relative_log_weights(log_weights)[0]).cumsum(axis=-1)
    points = np.random.default_rng(rng).random((*running.shape[:-1], 1)) * running[..., -1:]
    return (running > points).argmax(axis=-1)


def _checked(weights: Array) -> tuple[Array, float]:
    """The weights as the kernels need them, without trailing zeros, and their sum."""
    total, length = kernels.survey(weights)
    if 1e-200 < total < 1e200:
        return weights[:length], total
    if np.isnan(weights).any():
        raise WeightError("a weight is NaN")
    if weights.min() < 0:
        raise WeightError("a weight is negative; log weights go to resample_tempered")
    if weights.max() == np.inf:
        raise WeightError("a weight is infinite")
    if length == 0:
        raise WeightError("all weights are zero")
    return _checked(weights / weights.max())  # the sum, or its inverse, could overflow


def _systematic(weights: Array, total: float, rng: np.random.Generator, out: Array) -> None:
    kernels.systematic(weights, total, rng.random(), out)


def _stratified(weights: Array, total: float, rng: np.random.Generator, out: Array) -> None:
    kernels.stratified(weights, total, rng.random(out.size), out)


def _multinomial(weights: Array, total: float, rng: np.random.Generator, out: Array) -> None:
    # The gaps between ordered uniform points are exponential, so there is nothing to sort.
    kernels.multinomial(weights, total, rng.standard_exponential(out.size + 1), np.empty(weights.size), out)


def _residual(weights: Array, total: float, rng: np.random.Generator, out: Array) -> None:
    remainders = np.empty(weights.size)
    filled = kernels.whole_copies(weights, total, remainders, out)
    if filled < out.size:
        _multinomial(*_checked(remainders), rng, out[filled:])


_SCHEMES: dict[str, Callable[[Array, float, np.random.Generator, Array], None]] = {
    "systematic": _systematic,
    "stratified": _stratified,
    "residual": _residual,
    "multinomial": _multinomial,
}
SCHEMES = tuple(_SCHEMES)
