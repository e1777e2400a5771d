"""Material for comparing a grid of poses with samplers: the votes in their plainest form, and a two-mode image."""

from functools import cache

import numpy as np
from scipy import ndimage

from ibayes import gabor
from ibayes._types import Array
from ibayes.datasets import Scene, make_scene
from ibayes.matchers.particles.posterior import Particles
from ibayes.model.pose import rotation


@cache
def shifted_cat() -> Scene:
    """Two images of a cat that has moved and bent, but has neither turned nor grown. The second is very noisy."""
    scene = make_scene(
        "cat", 2, rng=1, size=(150, 200), object_size=0.6, max_angle=0, scale_range=(1, 1), deformation=0.02
    )
    scene.images[1] += 0.2 * np.random.default_rng(0).standard_normal(scene.images[1].shape)
    return scene


def node_fields(scene: Scene, spacing: int = 12) -> tuple[Array, Array, Array]:
    """Put nodes on a lattice over the object in the first image, and search the second.

    Returns their whole-pixel centre (2,), their offsets from it (n, 2) in a fixed random order, and their fields of Sp.
    """
    rows, columns = np.nonzero(scene.masks[0, ::spacing, ::spacing])
    points = np.random.default_rng(0).permutation(spacing * np.c_[columns, rows])
    first, second = map(gabor.GaborBank().transform, scene.images[:2])
    centre = points.mean(axis=0).round().astype(int)
    return centre, points - centre, gabor.similarity_field(second, gabor.jets_at(first, points))


def node_votes(fields: Array, offsets: Array, beta: float = 20.0, spread: float = 3.0, prior: float = 0.5) -> Array:
    """Return each node's log(1 - P + P (r * G)) for every place of the centre, and 0 where the node falls outside."""
    likelihoods = np.exp(beta * (fields - 1))
    ratios = likelihoods / likelihoods.mean(axis=(1, 2), keepdims=True)
    terms = np.log(1 - prior + prior * ndimage.gaussian_filter(ratios, spread, axes=(1, 2)))
    return np.array([ndimage.shift(term, -offset[::-1], order=0) for term, offset in zip(terms, offsets, strict=True)])


@cache
def two_cats() -> tuple[Array, Array, tuple[int, ...]]:
    """A reference image, an image with the cat at two poses, and the cat's box in the reference."""
    scene = make_scene("cat", 3, rng=7, size=(160, 160), object_size=0.66, max_angle=np.pi, shift=0.3)
    rows, columns = np.nonzero(scene.masks[0])
    box = int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())
    return scene.images[0], np.hstack(list(scene.images[1:])), box


def particle_places(particles: Particles, point: Array) -> Array:
    """Where each particle of M2 or M3 puts a point of the first image, (particles, 2)."""
    return particles.centre + particles.scale[:, None] * (rotation(particles.angle) @ point)
