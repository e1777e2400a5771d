"""Distributions whose every property is known, to try the samplers on; among them chapter 3's examples."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array, Seed
from ibayes.sampling.densities import as_points
from ibayes.sampling.resampling import draw_categorical


class Uniform:
    """The uniform distribution on the box from the corner `low` to the corner `high`."""

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self.low, self.high = np.array(low, dtype=np.float64, ndmin=1), np.array(high, dtype=np.float64, ndmin=1)
        if self.low.ndim != 1 or self.low.shape != self.high.shape:
            raise ValueError(f"low and high must be two points, not shapes {self.low.shape} and {self.high.shape}")
        if not (np.isfinite([self.low, self.high]).all() and (self.low < self.high).all()):
            raise ValueError("the corners must be finite, with low below high in every coordinate")

    def sample(self, n: int, rng: Seed = None) -> Array:
        """n independent points, (n, d)."""
        return self.low + (self.high - self.low) * np.random.default_rng(rng).random((n, len(self.low)))

    def log_density(self, points: ArrayLike) -> Array:
        """The log density at points (n, d)."""
        coordinates = np.ascontiguousarray(as_points(points, len(self.low)).T)
        inside = ((coordinates >= self.low[:, None]) & (coordinates <= self.high[:, None])).all(axis=0)
        return np.where(inside, -np.log(self.high - self.low).sum(), -np.inf)


class GaussianMixture:
    """A mixture of k Gaussians in d dimensions, from its weights (k,), means (k, d) and covariances (k, d, d).

    Examples
    --------
    >>> normal = GaussianMixture([1], [[0]], [[[1]]])
    >>> np.exp(normal.log_density([[0], [1]])).round(3)
    array([0.399, 0.242])
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> None:
        weights, means, covariances = (np.array(part, dtype=np.float64) for part in (weights, means, covariances))
        if means.ndim != 2 or weights.shape != means.shape[:1] or covariances.shape != (*means.shape, means.shape[1]):
            raise ValueError("expected weights (k,), means (k, d) and covariances (k, d, d)")
        if not all(np.isfinite(part).all() for part in (weights, means, covariances)) or weights.min() <= 0:
            raise ValueError("the parameters must be finite and the weights positive")
        if not np.allclose(covariances, covariances.mT) or np.linalg.eigvalsh(covariances).min() <= 0:
            raise ValueError("each covariance must be symmetric and positive definite")
        self.weights: Array = weights / weights.sum()
        self.means: Array = means
        self.covariances: Array = covariances
        self.n_dimensions = means.shape[1]
        self._roots = np.linalg.cholesky(covariances)
        self._whiteners = np.linalg.inv(self._roots)
        self._precisions = self._whiteners.mT @ self._whiteners
        self._log_peaks = np.log(self.weights) - np.linalg.slogdet(2 * math.pi * covariances).logabsdet / 2

    def _terms(self, points: ArrayLike) -> tuple[Array, Array]:
        """Each component's log(weight * density), (k, n), and whitened offsets, (k, d, n)."""
        coordinates = np.ascontiguousarray(as_points(points, self.n_dimensions).T)
        whitened = self._whiteners @ (coordinates - self.means[:, :, None])
        return self._log_peaks[:, None] - (whitened**2).sum(axis=1) / 2, whitened

    def log_density(self, points: ArrayLike) -> Array:
        """The log density at points (n, d)."""
        return np.logaddexp.reduce(self._terms(points)[0])

    def value_and_gradient(self, points: ArrayLike) -> tuple[Array, Array]:
        """The log density and its gradient, for `langevin`."""
        terms, whitened = self._terms(points)
        value = np.logaddexp.reduce(terms)
        return value, -(np.exp(terms - value)[:, None] * (self._whiteners.mT @ whitened)).sum(axis=0).T

    def component(self, points: ArrayLike) -> Array:
        """The component that most probably produced each point."""
        return self._terms(points)[0].argmax(axis=0)

    def sample(self, n: int, rng: Seed = None) -> Array:
        """n independent points, (n, d)."""
        rng = np.random.default_rng(rng)
        chosen = rng.choice(len(self.weights), n, p=self.weights)
        noise = rng.standard_normal((n, self.n_dimensions))
        return self.means[chosen] + np.einsum("nij,nj->ni", self._roots[chosen], noise)

    def marginal(self, axes: ArrayLike) -> "GaussianMixture":
        """The distribution of the chosen coordinates alone."""
        axes = np.atleast_1d(axes)
        return GaussianMixture(self.weights, self.means[:, axes], self.covariances[:, axes[:, None], axes])

    def draw_conditional(self, points: Array, axis: int, rng: np.random.Generator) -> Array:
        """Draw one coordinate of each point given its others, (3.10), for `gibbs`."""
        terms, whitened = self._terms(points)
        precisions = self._precisions[:, axis, axis, None]
        # Along the axis, each component is a Gaussian whose peak lies `offsets` behind the point.
        offsets = (self._whiteners[:, :, axis, None] * whitened).sum(axis=1) / precisions
        log_masses = terms + (precisions * offsets**2 - np.log(precisions)) / 2
        chosen = draw_categorical(log_masses.T, rng)
        peaks = points[:, axis] - offsets[chosen, np.arange(len(points))]
        return peaks + rng.standard_normal(len(points)) / np.sqrt(precisions[chosen, 0])


def gaussian(mean: ArrayLike, covariance: ArrayLike) -> GaussianMixture:
    """One Gaussian; in one dimension, give the mean and the variance as numbers."""
    return GaussianMixture([1], [np.atleast_1d(mean)], [np.atleast_2d(covariance)])


def two_modes(distance: float = 100.0, spread: float = 5.0, direction: float = 0.0) -> GaussianMixture:
    """The target (3.15): masses 0.4 and 0.6, elongated 2:1 and 3:1, and turned by 40 and 120 degrees.

    Parameters
    ----------
    distance : float
        Between the means, which lie either side of the origin.
    spread : float
        The standard deviation along the short axes, which the thesis leaves unstated.
    direction : float
        From the smaller mode to the larger, in radians from the first axis towards the second.

    Examples
    --------
    >>> two_modes().component([[-45, 0], [45, 0]])
    array([0, 1])
    """
    covariances = []
    for elongation, angle in [(2, math.radians(40)), (3, math.radians(120))]:
        long_axis = np.array([math.cos(angle), math.sin(angle)])
        covariances.append(spread**2 * (np.eye(2) + (elongation**2 - 1) * np.outer(long_axis, long_axis)))
    mean = distance / 2 * np.array([math.cos(direction), math.sin(direction)])
    return GaussianMixture([0.4, 0.6], [-mean, mean], covariances)


def example_posterior(spread: float = 0.6, skew: float = 1.0) -> GaussianMixture:
    """A 1-D posterior as in Figures 3.1-3.3: a Gaussian at 2 with `skew` 0, and a long right tail with `skew` 1."""
    steps = skew * np.arange(6)
    means, deviations = 2 + 1.5 * spread * steps, spread * (1 + 0.35 * steps)
    return GaussianMixture(0.7 ** np.arange(6), means[:, None], deviations[:, None, None] ** 2)
