"""How far matched points lie from the truth (section 5.6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array
from ibayes.matchers.match import Match


class Truth(Protocol):
    """The true correspondence in a sequence. A `Scene` is one, and so is a `PhotoSequence`."""

    def transfer(self, points: ArrayLike, source: int, target: int) -> Array: ...

    def on_object(self, points: ArrayLike, index: int) -> Array: ...


def point_errors(points: ArrayLike, truth: ArrayLike) -> Array:
    """Return the distances between points (..., 2) and their true places. A NaN point is infinitely far off."""
    points, truth = np.asarray(points, dtype=float), np.asarray(truth, dtype=float)
    if points.shape != truth.shape or points.shape[-1:] != (2,):
        raise ValueError(f"points and truth must have one shape (..., 2), not {points.shape} and {truth.shape}")
    distances = np.linalg.norm(points - truth, axis=-1)
    return np.where(np.isnan(distances), np.inf, distances)


def weighted_error(distances: ArrayLike, association: ArrayLike) -> float:
    """Return the thesis's matching error: the mean distance, weighted by posterior association (5.6).

    It is infinite when no node has any weight, so that a matcher gains nothing by seeing nothing.

    Examples
    --------
    >>> weighted_error([2.0, 4.0, 90.0], [1.0, 1.0, 0.0])
    3.0
    """
    distances, weights = np.asarray(distances, dtype=float), np.asarray(association, dtype=float)
    if distances.shape != weights.shape or not (weights >= 0).all():
        raise ValueError("association must hold one weight of at least 0 for each distance")
    seen = weights > 0
    return float(np.average(distances[seen], weights=weights[seen])) if seen.any() else np.inf


def object_size(landmarks: ArrayLike) -> float:
    """Return the longer side of the landmarks' bounding box."""
    return float(np.ptp(np.asarray(landmarks, dtype=float), axis=0).max())


def pck(points: ArrayLike, truth: ArrayLike, tolerance: float = 0.1) -> float:
    """Return the share of correct keypoints: those nearer their true place than `tolerance` of the object's size.

    Examples
    --------
    >>> pck([(3, 4), (100, 20)], [(0, 0), (100, 0)], tolerance=0.1)
    0.5
    """
    return float(np.mean(point_errors(points, truth) < tolerance * object_size(truth)))


@dataclass(frozen=True, eq=False)
class NodeErrors:
    """The errors of the nodes that can be scored, as (images, nodes) arrays.

    A node has no weight in an image that does not list it, nor up to the image of its birth, where it cannot err.
    """

    node_ids: Array
    births: Array
    distances: Array
    weights: Array

    @property
    def error(self) -> float:
        """The matching error of the whole sequence."""
        return weighted_error(self.distances, self.weights)

    @property
    def by_image(self) -> Array:
        """The matching error in each image after the first, as in Figure 5.5."""
        return np.array([weighted_error(*pair) for pair in zip(self.distances[1:], self.weights[1:], strict=True)])

    @property
    def n_nodes(self) -> int:
        """How many nodes are seen in at least half of the images after their birth."""
        return int(np.sum(self.weights.sum(axis=0) >= (len(self.weights) - 1 - self.births) / 2))


def node_errors(history: Sequence[Match], object_nodes: ArrayLike, truth: Truth) -> NodeErrors:
    """Score a matcher's object nodes: each should stay on the point of the object where it was placed.

    A node that was placed outside the object has no true place, and is left out.

    Examples
    --------
    >>> from ibayes import datasets, make_matcher
    >>> scene, matcher = datasets.make_scene("cat", 3), make_matcher("grid", upright=True, rng=0)
    >>> for image in scene.images:
    ...     match = matcher.update(image)
    >>> node_errors(matcher.history, matcher.object_nodes, scene).error < 3
    True
    """
    ids = np.unique(np.asarray(object_nodes, dtype=np.int64))
    places = np.full((len(history), len(ids), 2), np.nan)
    weights, listed = np.zeros(places.shape[:2]), np.zeros(places.shape[:2], dtype=bool)
    for k, match in enumerate(history):
        _, columns, rows = np.intersect1d(ids, match.node_ids, return_indices=True)
        places[k, columns], weights[k, columns], listed[k, columns] = match.points[rows], match.association[rows], True

    births, scored = listed.argmax(axis=0), np.zeros(len(ids), dtype=bool)
    distances = np.full_like(weights, np.inf)
    for birth in np.unique(births[births < len(history) - 1]):
        born = np.flatnonzero((births == birth) & listed[birth])
        born = born[truth.on_object(places[birth, born], birth)]
        scored[born], weights[birth, born] = True, 0
        for k in range(birth + 1, len(history) if len(born) else 0):
            distances[k, born] = point_errors(places[k, born], truth.transfer(places[birth, born], birth, k))
    return NodeErrors(ids[scored], births[scored], distances[:, scored], weights[:, scored])
