"""A smooth map between two views of the object, fitted through its matched nodes.

The map is a pose plus a displacement field. The field is a Gaussian process: a sum of smooth bumps and an
affine part, so that it follows the nodes where they are dense and falls back on the pose far from them.
"""

import numpy as np

from ibayes._types import Array
from ibayes.model.pose import centroid, fit_pose

ROBUST_ROUNDS = 3


def squared_distances(first: Array, second: Array) -> Array:
    """Return the (n, m) squared distances between two sets of points."""
    return (first[:, None, 0] - second[:, 0]) ** 2 + (first[:, None, 1] - second[:, 1]) ** 2


def displacement_covariance(first: Array, second: Array, *, amplitude: float, length: float, shear: float) -> Array:
    """Return the prior covariance of one coordinate of the displacement, between two sets of centred points.

    Bumps are `length` pixels wide and `amplitude` high; the affine part's slopes have deviation `shear`.
    """
    bumps = amplitude**2 * np.exp(squared_distances(first, second) / (-2 * length**2))
    return bumps + shear**2 * (first @ second.T + length**2)


def carry_points(points: Array, source: Array, target: Array, weights: Array, *, noise: float = 2.0) -> Array:
    """Carry any `points` of one view into another, given where the nodes lie in both.

    `weights` in [0, 1] say how far to trust each node; one with full weight is off by about `noise` pixels.

    Examples
    --------
    >>> nodes = np.array([[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]])
    >>> carry_points(np.array([[5.0, 5.0]]), nodes, 2 * nodes + 1, np.ones(3)).round(3)
    array([[11., 11.]])
    """
    centre = centroid(source, weights)
    source, points = source - centre, points - centre
    prior = {"amplitude": 4.0, "length": 45.0, "shear": 0.05}
    covariance, trust = displacement_covariance(source, source, **prior), weights
    for _ in range(ROBUST_ROUNDS):
        pose = fit_pose(source, target, trust)
        offsets = target - pose.apply(source)
        pull = np.linalg.solve(covariance + np.diag(noise**2 / (trust + 1e-6)), offsets)
        # A node that disagrees with its neighbours is probably matched wrongly.
        misfit = ((offsets - covariance @ pull) ** 2).sum(axis=1)
        trust = weights / (1 + misfit / (2 * noise) ** 2)
    return pose.apply(points) + displacement_covariance(points, source, **prior) @ pull
