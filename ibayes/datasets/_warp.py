"""The exact map between an object's template and one image of it.

Template coordinates run from -1 to 1. From an image, undo the pose and then subtract a smooth bend.
"""

from dataclasses import dataclass

import numpy as np

from ibayes._types import Array
from ibayes.model.pose import Pose

STEEPEST_BEND = 0.6  # a slope under 1 cannot fold the object, and lets `to_image` converge
_PROBES = np.stack(np.meshgrid(*2 * [np.linspace(-1.2, 1.2, 25)]), axis=-1)


def bend_at(bumps: Array, points: Array) -> Array:
    """Return the displacement at points (..., 2): a sum of Gaussian bumps, each a row (x, y, width, dx, dy)."""
    x, y = points.reshape(-1, 2).T.copy()
    bumps = bumps.astype(points.dtype)
    heights = np.exp(((x - bumps[:, :1]) ** 2 + (y - bumps[:, 1:2]) ** 2) * (-0.5 / bumps[:, 2:3] ** 2))
    return (heights.T @ bumps[:, 3:]).reshape(points.shape)


def random_bumps(amount: float, rng: np.random.Generator) -> Array:
    """Return bumps that move a point of the object by about `amount`, root mean square."""
    count = 6 if amount else 0
    centres, pushes = rng.uniform(-0.8, 0.8, (count, 2)), rng.normal(0, 0.7 * amount, (count, 2))
    return np.column_stack([centres, np.full(count, 0.45), pushes])


def unfolded(bumps: Array) -> Array:
    """Weaken the bumps if they are steep enough to come near folding the object."""
    slopes = np.array(np.gradient(bend_at(bumps, _PROBES), 0.1, axis=(0, 1)))
    steepest = np.sqrt((slopes**2).sum(axis=(0, -1)).max())
    weaken = STEEPEST_BEND / max(steepest, STEEPEST_BEND)
    return bumps * [1, 1, 1, weaken, weaken]


@dataclass(frozen=True, eq=False)
class Warp:
    """A pose, whose scale is in pixels per template unit, and the bumps of a bend."""

    pose: Pose
    bumps: Array

    def to_template(self, points: Array) -> Array:
        """Carry image points (..., 2) to the template, in their own precision."""
        bent = self.pose.undo(points).astype(points.dtype)
        return bent - bend_at(self.bumps, bent)

    def to_image(self, points: Array) -> Array:
        """Carry template points (..., 2) to the image, inverting the bend by fixed-point iteration."""
        bent = points
        for _ in range(100):
            bent, previous = points + bend_at(self.bumps, bent), bent
            if not (np.abs(bent - previous) > 1e-12).any():
                break
        return self.pose.apply(bent)
