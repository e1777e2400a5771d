"""The basic method's shape prior (4.3.4), in the conditional form that sequential sampling needs.

Shapes are (particles, nodes, 2). A boolean array (particles, nodes) says which nodes count as placed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ibayes._types import Array

SCALE_LIMITS = (0.25, 4.0)  # nodes that coincide would otherwise give a scale, and so a variance, of zero


class Gaussians(NamedTuple):
    """Round Gaussians: means (..., 2), and the variance (...) of either coordinate."""

    means: Array
    variances: Array

    def log_density(self, points: Array) -> Array:
        offsets = points - self.means
        squared_distances = offsets[..., 0] ** 2 + offsets[..., 1] ** 2
        return -squared_distances / (2 * self.variances) - np.log(2 * np.pi * self.variances)


@dataclass(frozen=True, eq=False)
class PlugInPrior:
    """The thesis's prior: read the shift and the scale (4.23) off the placed nodes, and take them as known."""

    reference: Array
    variance: float
    scale_invariant: bool = True

    def conditional(self, points: Array, placed: Array, nodes: Array) -> Gaussians:
        """Return (4.24): where each particle expects its node `nodes[particle]`, given its placed nodes."""
        centre, spread = _centre_and_spread(_as_complex(points), placed)
        reference_centre, reference_spread = _centre_and_spread(_as_complex(self.reference), placed)
        measurable = self.scale_invariant & (reference_spread > 0)  # one node alone has no scale
        scale = np.divide(spread, reference_spread, out=np.ones(len(points)), where=measurable).clip(*SCALE_LIMITS)
        means = centre + scale * (_as_complex(self.reference)[nodes] - reference_centre)
        return Gaussians(_as_points(means), scale**2 * self.variance)

    def separate(self, points: Array, placed: Array, rng: np.random.Generator) -> Gaussians:
        """Return a prior for each node on its own: (4.24), with the other nodes held where they are."""
        every = np.arange(len(self.reference))
        each = [self.conditional(points, placed & (every != node), np.full(len(points), node)) for node in every]
        return Gaussians(*(np.stack(part, axis=1) for part in zip(*each, strict=True)))


@dataclass(frozen=True, eq=False)
class MarginalPrior:
    """The same shape with its pose integrated out, so that the conditionals are exact in any order.

    With points as complex numbers, node i lies at shift + factor * reference[i] + noise. The shift is unknown.
    The factor, which scales and turns, is Gaussian around 1 with `pose_deviation`. That is a linear regression.
    """

    reference: Array
    variance: float
    pose_deviation: float

    def conditional(self, points: Array, placed: Array, nodes: Array) -> Gaussians:
        """Return where each particle expects its node `nodes[particle]`: the regression's prediction."""
        count, centre, reference_centre, factor, factor_variance = self._regress(points, placed)
        lever = self._reference[nodes] - reference_centre
        variances = self.variance * (1 + 1 / count) + factor_variance * np.abs(lever) ** 2
        return Gaussians(_as_points(centre + factor * lever), variances)

    def separate(self, points: Array, placed: Array, rng: np.random.Generator) -> Gaussians:
        """Return a prior for each node on its own: draw the pose, given which the nodes are independent."""
        count, centre, reference_centre, factor, factor_variance = self._regress(points, placed)
        noise = _as_complex(rng.standard_normal((2, len(points), 2)))
        centre, factor = centre + np.sqrt(self.variance / count) * noise[0], factor + factor_variance**0.5 * noise[1]
        means = centre[:, None] + factor[:, None] * (self._reference - reference_centre[:, None])
        return Gaussians(_as_points(means), np.full(placed.shape, self.variance))

    @cached_property
    def _reference(self) -> Array:
        return _as_complex(self.reference)

    def _regress(self, points: Array, placed: Array) -> tuple[Array, Array, Array, Array, Array]:
        """Return the placed nodes' count, their centre here and in the reference, and the factor's posterior."""
        weights, seen, reference = placed.astype(float), _as_complex(points) * placed, self._reference
        count = weights.sum(axis=1)
        centre, reference_centre = seen.sum(axis=1) / count, weights @ reference / count
        spread = weights @ np.abs(reference) ** 2 - count * np.abs(reference_centre) ** 2
        overlap = seen @ reference.conj() - count * centre * reference_centre.conj()
        gain = self.pose_deviation**2 / (self.variance + self.pose_deviation**2 * spread)
        return count, centre, reference_centre, 1 + gain * (overlap - spread), gain * self.variance


def _centre_and_spread(points: Array, placed: Array) -> tuple[Array, Array]:
    count = np.maximum(placed.sum(axis=1), 1)
    centre = (points * placed).sum(axis=1) / count
    return centre, np.sqrt((np.abs(points - centre[:, None]) ** 2 * placed).sum(axis=1) / count)


def _as_complex(points: Array) -> Array:
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def _as_points(numbers: Array) -> Array:
    return numbers[..., None].view(float)
