"""Test material for chapter 2's baselines: a pair of images whose differences are set one by one, and aligned faces."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import ndimage

from ibayes._types import Array
from ibayes.datasets import Scene, make_backgrounds, make_scene
from ibayes.model.pose import Pose, fit_pose

SIZE = (150, 200)
HALF_TEMPLATE = 26  # pixels from the template's centre to its edge
TOLERANCE = 8.0  # pixels between an estimate and the truth that still count as a hit


@dataclass(frozen=True)
class Pair:
    """A reference image with a template in it, and a test image with the true place of the template's centre.

    Attributes
    ----------
    reference, template, test : images
    box : (x0, y0, x1, y1)
        Where the template lies in the reference image.
    centre : (x, y)
    mask : bool image
        Where the object is visible in the test image.
    """

    reference: Array
    box: Array
    template: Array
    test: Array
    centre: Array
    mask: Array

    def is_hit(self, place: Array) -> bool:
        """Whether an estimate lies within `TOLERANCE` of the true centre."""
        return math.dist(place, self.centre) <= TOLERANCE


def make_pair(
    name: str = "cat",
    *,
    degrees: float = 0.0,
    scale: float = 1.0,
    contrast: float = 1.0,
    occlusion: float = 0.0,
    noise: float = 0.0,
    other_instance: bool = False,
    seed: int = 0,
) -> Pair:
    """Move the object of a scene to a new background, and change it in the ways that are asked for.

    Parameters
    ----------
    name
        A scene of `ibayes.datasets.make_scene`.
    degrees, scale
        The object's turn, anticlockwise, and its size.
    contrast
        Multiplies the test image, as a dimmer light does.
    occlusion
        The share of the template's width that is hidden, from the left.
    noise
        Standard deviation of the pixel noise.
    other_instance
        Take the object from the scene's second image: for "faces", another person.
    """
    scene, background = _material(name, seed)
    rng = np.random.default_rng(seed)
    x, y = np.rint(scene.landmarks[0].mean(axis=0)).astype(int)
    box = np.array([x, y, x, y]) + HALF_TEMPLATE * np.array([-1, -1, 1, 1])
    template = scene.images[0, box[1] : box[3] + 1, box[0] : box[2] + 1]

    centre = np.rint(np.array(SIZE[::-1]) / 2 + rng.uniform(-1, 1, 2) * (45, 20))
    in_object = Pose(scale, math.radians(degrees), tuple(centre)).undo(_pixels(SIZE))
    index = int(other_instance)
    source = in_object + np.rint(scene.landmarks[index].mean(axis=0))
    hidden = in_object[..., 0] < HALF_TEMPLATE * (2 * occlusion - 1) if occlusion else False
    mask = np.where(hidden, False, _read(scene.masks[index].astype(float), source) > 0.5)
    test = contrast * np.where(mask, _read(scene.images[index], source), background)
    test = np.clip(test + noise * rng.standard_normal(SIZE), 0, 1).astype(np.float32)
    return Pair(scene.images[0], box, template, test, centre, mask)


@lru_cache(maxsize=32)
def _material(name: str, seed: int) -> tuple[Scene, Array]:
    still: dict[str, Any] = {"max_angle": 0, "scale_range": (1, 1), "shift": 0, "deformation": 0, "lighting": 0}
    scene = make_scene(name, 2, rng=seed, size=SIZE, object_size=0.62, **still)
    return scene, make_backgrounds(1, rng=seed + 1, size=SIZE)[0]


@lru_cache(maxsize=4)
def aligned_faces(n_faces: int = 60, seed: int = 0) -> Array:
    """Drawn faces of different people, (n, 48, 40), each turned, scaled and shifted to fit one mean shape."""
    scene = make_scene("faces", n_faces, rng=seed, size=(72, 72), object_size=0.95, clutter=0)
    shape = scene.landmarks.mean(axis=0)
    shape = (shape - shape.mean(axis=0)) * 34 / np.ptp(shape[:, 0]) + (19.5, 27)
    views = zip(scene.images, scene.landmarks, strict=True)
    faces = np.stack([_read(image, fit_pose(shape, points).apply(_pixels((48, 40)))) for image, points in views])
    faces.flags.writeable = False  # every caller gets this same array
    return faces


def _pixels(shape: tuple[int, int]) -> Array:
    return np.moveaxis(np.indices(shape, dtype=float)[::-1], 0, -1)


def _read(image: Array, points: Array) -> Array:
    return ndimage.map_coordinates(image, [points[..., 1], points[..., 0]], order=1, mode="nearest")
