"""Local proposals for population Monte Carlo: each particle proposes a point near itself."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ibayes._checks import check_range
from ibayes._kernels import proposal_mixture as kernels
from ibayes._types import Array
from ibayes.sampling.densities import as_points


class LocalProposal(Protocol):
    """A family of densities q(x | centre), one for each particle."""

    def sample(self, centres: Array, rng: np.random.Generator) -> Array:
        """One point for each centre, (n, d)."""

    def log_average(self, points: Array, centres: Array, group_size: int) -> Array:
        """For each point, the log of the mean of q(point | centre) over the centres of its group.

        Groups are runs of neighbouring rows, as equal as can be, of at most `group_size`.
        """


@dataclass(frozen=True)
class UniformWindow:
    """Uniform on a cube of side `width` around the particle, as in 3.3.4."""

    width: float

    def __post_init__(self) -> None:
        check_range("width", self.width, 1e-100, 1e100)

    def sample(self, centres: Array, rng: np.random.Generator) -> Array:
        """One point for each centre, (n, d)."""
        return centres + rng.uniform(-self.width / 2, self.width / 2, centres.shape)

    def log_average(self, points: Array, centres: Array, group_size: int) -> Array:
        """See `LocalProposal`."""
        points, centres, bounds = _in_groups(points, centres, self.width, group_size)
        sizes = np.diff(bounds)
        counts = np.zeros(bounds[-1], dtype=np.float32)
        kernels.count_windows(points, centres, bounds, np.empty(sizes.max(), dtype=np.float32), counts)
        with np.errstate(divide="ignore"):
            return np.log(counts / sizes.repeat(sizes)) - len(points) * math.log(self.width)


@dataclass(frozen=True)
class GaussianStep:
    """A Gaussian around the particle, with standard deviation `spread` in every coordinate."""

    spread: float

    def __post_init__(self) -> None:
        check_range("spread", self.spread, 1e-100, 1e100)

    def sample(self, centres: Array, rng: np.random.Generator) -> Array:
        """One point for each centre, (n, d)."""
        return centres + self.spread * rng.standard_normal(centres.shape)

    def log_average(self, points: Array, centres: Array, group_size: int) -> Array:
        """See `LocalProposal`."""
        points, centres, bounds = _in_groups(points, centres, self.spread, group_size)
        sizes = np.diff(bounds)
        nearest, sums = np.full(bounds[-1], np.inf, dtype=np.float32), np.zeros(bounds[-1], dtype=np.float32)
        kernels.sum_gaussians(points, centres, bounds, np.empty(sizes.max(), dtype=np.float32), nearest, sums)
        log_peak = -len(points) * math.log(math.sqrt(2 * math.pi) * self.spread)
        return np.log(sums / sizes.repeat(sizes)) - nearest / 2 + log_peak


def _in_groups(points: Array, centres: Array, unit: float, group_size: int) -> tuple[Array, Array, Array]:
    """The kernels' arguments: points and centres as (d, n) in the proposal's unit, and the groups' bounds."""
    points, centres = as_points(points), as_points(centres)
    if points.shape != centres.shape or points.size == 0:
        raise ValueError(f"expected one centre for each point, not shapes {centres.shape} and {points.shape}")
    if not (np.isfinite(points).all() and np.isfinite(centres).all()):
        raise ValueError("a particle has a NaN or infinite coordinate")
    check_range("group_size", group_size, 1, np.inf)
    n_groups = math.ceil(len(points) / min(group_size, len(points)))
    bounds = np.arange(n_groups + 1, dtype=np.intp) * len(points) // n_groups
    return np.divide(points.T, unit, order="C"), np.divide(centres.T, unit, order="C"), bounds
