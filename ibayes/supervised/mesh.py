"""Triangles through the landmarks: the edges of a graph, and the piecewise affine warp."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial import Delaunay

from ibayes._types import Array

RIM_POINTS = 16


def delaunay_edges(points: Array) -> Array:
    """Return the index pairs (e, 2) that the Delaunay triangulation of points (n, 2) joins."""
    # "QJ" jiggles the points, so that collinear and repeated ones are joined too.
    groups = Delaunay(points, qhull_options="QJ").simplices if len(points) > 3 else [range(len(points))]
    pairs = {pair for group in groups for pair in combinations(sorted(group), 2)}
    return np.array(sorted(pairs), np.intp).reshape(-1, 2)


def piecewise_affine(vertices: Array, values: Array, pixels: Array) -> Array:
    """Blend `values` (v, c) linearly over each triangle of the vertices (v, 2). A pixel outside them all gets NaN."""
    return LinearNDInterpolator(vertices, values)(pixels)


def pixels_around(shape: Array, margin: float, spacing: float) -> tuple[Array, Array]:
    """Return a lattice (p, 2) over a shape and a rim around it, and weights W (p, n) that move it with the shape.

    The rim's vertices follow the outermost landmarks, so the lattice of another shape is lattice + W @ (other - shape).
    """
    angles = np.linspace(0, 2 * np.pi, RIM_POINTS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    outermost = (directions @ shape.T).argmax(axis=1)
    vertices = np.concatenate([shape, shape[outermost] + margin * directions])
    xs, ys = (np.arange(column.min() + spacing / 2, column.max(), spacing) for column in vertices.T)
    lattice = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    identity = np.eye(len(shape))
    weights = piecewise_affine(vertices, np.concatenate([identity, identity[outermost]]), lattice)
    inside = np.isfinite(weights[:, 0])
    return lattice[inside], weights[inside]


def morph(image: ArrayLike, points: ArrayLike, moved: ArrayLike) -> Array:
    """Return a grey image warped so that `points` (n, 2) go to `moved`, while its corners stay.

    Examples
    --------
    >>> dot = np.zeros((40, 40))
    >>> dot[20, 20] = 1
    >>> divmod(int(morph(dot, [[20, 20]], [[25, 18]]).argmax()), 40)
    (18, 25)
    """
    image, points, moved = (np.asarray(array, float) for array in (image, points, moved))
    if image.ndim != 2 or points.shape != moved.shape or points.shape[1:] != (2,):
        raise ValueError(
            f"morph takes a grey image and two (n, 2) shapes, not {image.shape, points.shape, moved.shape}"
        )
    if not np.isfinite([points, moved]).all():
        raise ValueError("the points must be finite")
    height, width = image.shape
    corners = np.array([[-1, -1], [width, -1], [-1, height], [width, height]])
    pixels = np.indices(image.shape)[::-1].reshape(2, -1).T
    sources = piecewise_affine(np.concatenate([moved, corners]), np.concatenate([points, corners]), pixels)
    return map_coordinates(image, sources.T[::-1], order=1, mode="nearest").reshape(image.shape)
