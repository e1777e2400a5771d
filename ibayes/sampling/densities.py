"""What the samplers ask of a target: a function from points (n, d) to their n log densities, up to a constant."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array, Seed

LogDensity: TypeAlias = Callable[[Array], Array]


class Distribution(Protocol):
    """A normalised density that can also be drawn from."""

    def sample(self, n: int, rng: Seed = None) -> Array:
        """n independent points, (n, d)."""

    def log_density(self, points: Array) -> Array:
        """The log density at points (n, d)."""


def as_points(points: ArrayLike, n_dimensions: int | None = None) -> Array:
    """Points as a float array (n, d); a 1-D array is one point."""
    points = np.array(points, dtype=np.float64, ndmin=2, copy=None)
    if points.ndim != 2 or points.shape[1] == 0 or n_dimensions not in (None, points.shape[1]):
        raise ValueError(f"expected points of shape (n, {n_dimensions or 'd'}), not {points.shape}")
    return points


def evaluate(log_density: LogDensity, points: Array) -> Array:
    """Call a log density, and refuse results that would silently broadcast or spoil a sampler."""
    values = np.asarray(log_density(points), dtype=np.float64)
    if values.shape != points.shape[:1]:
        raise ValueError(f"a log density must give one value a point: {points.shape} gave {values.shape}")
    if not values.max() < np.inf:
        raise ValueError("the log density is NaN or +inf; outside the support it should be -inf")
    return values
