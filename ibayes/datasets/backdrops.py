"""Swaps a studio backdrop for clutter, as for Table 5.4. A backdrop that all images share would be matched too."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from ibayes._types import Array, Seed
from ibayes.datasets._drawing import resized
from ibayes.datasets.dataset import Dataset
from ibayes.datasets.scenes import SceneSource
from ibayes.io.images import ImageSource, colour_picture
from ibayes.model.pose import Pose

POSED_SCALES = (0.78, 1.27)
BRIGHTNESS_WEIGHT = 0.06  # light falls unevenly on a backdrop, so its hue says more than its brightness


def backdrop_mask(image: ImageSource, longest_side: int = 320, tolerance: float = 0.045) -> Array:
    """Find a plain backdrop: what touches the top of a colour image and is coloured like its upper corners and sides.

    Returns a boolean mask no larger than `longest_side`. `tolerance` is a distance in chromaticity.
    """
    from scipy.spatial import KDTree

    colours = np.asarray(colour_picture(image, longest_side)[0], dtype=float)
    colours = ndimage.gaussian_filter(colours, (0.8, 0.8, 0)) + 4  # the offset steadies the hue of near-black
    brightness = colours.sum(axis=-1, keepdims=True)
    features = np.concatenate([colours / brightness, BRIGHTNESS_WEIGHT * np.log(brightness)], axis=-1)
    height, width = features.shape[:2]
    sides = features[: height // 2 : 4, np.r_[2 : width // 6 : 4, width - width // 6 : width - 2 : 4]]
    alike = KDTree(sides.reshape(-1, 4)).query(features, distance_upper_bound=tolerance)[0] < tolerance
    alike = ndimage.median_filter(alike, 5)
    regions, _ = ndimage.label(alike)
    return alike & np.isin(regions, regions[0])


def replace_backdrops(
    dataset: Dataset, pictures: Dataset | None = None, *, posed: bool = False, occluded: bool = False, rng: Seed = 0
) -> Dataset:
    """Return the set with each backdrop filled by parts of four other pictures, a quarter each.

    The images are held in memory, at the set's `longest_side` or else at 320 pixels.

    Parameters
    ----------
    dataset : Dataset
        Colour photos with a plain backdrop.
    pictures : Dataset, optional
        By default generated clutter, which never repeats.
    posed : bool
        Also turn the object by any angle, scale it within `POSED_SCALES` and shift it. This needs landmarks.
    occluded : bool
        Also cover a random landmark with a square of clutter, half as wide as the object.
    """
    generator, side = np.random.default_rng(rng), dataset.longest_side or 320
    dataset = (dataset.annotated() if posed or occluded else dataset).resized(side)
    supply = SceneSource().backgrounds() if pictures is None else pictures.resized(side)
    photos = []
    for index, photo in enumerate(dataset.photos):
        original = dataset.read([index])
        image, landmarks = original.images[0], original.landmarks[0]
        cover = resized(ndimage.gaussian_filter(backdrop_mask(photo.source, side).astype(float), 0.6), image.shape)
        if posed:
            pose = _random_pose(landmarks, image.shape, generator)
            image, cover, landmarks = _moved(image, pose, 0), _moved(cover, pose, 1), pose.apply(landmarks)
        if occluded:
            cover = np.maximum(cover, _random_square(landmarks, image.shape, generator))
        collage = _collage(supply.draw(4, generator).images, image.shape, generator)
        pixels = np.rint(255 * np.clip(image + cover * (collage - image), 0, 1)).astype(np.uint8)
        photos.append(replace(photo, source=pixels, landmarks=landmarks if len(landmarks) else None))
    return Dataset(dataset.name, tuple(photos))


def _random_pose(landmarks: Array, shape: tuple[int, int], rng: np.random.Generator) -> Pose:
    """Draw a pose that keeps the landmarks inside the image, if there is room."""
    turn = Pose(float(np.exp(rng.uniform(*np.log(POSED_SCALES)))), rng.uniform(-np.pi, np.pi))
    turned = turn.apply(landmarks)
    least, most = -turned.min(axis=0), np.array(shape[::-1]) - 1 - turned.max(axis=0)
    x, y = least + rng.uniform(0.2, 0.8, 2) * (most - least)
    return replace(turn, shift=(x, y))


def _moved(layer: Array, pose: Pose, outside: float) -> Array:
    pixels = np.stack(np.meshgrid(*map(np.arange, layer.shape[::-1])), axis=-1)
    x, y = np.moveaxis(pose.undo(pixels), -1, 0)
    return ndimage.map_coordinates(layer, [y, x], cval=outside)


def _random_square(landmarks: Array, shape: tuple[int, int], rng: np.random.Generator) -> Array:
    (x, y), reach = rng.choice(landmarks), np.ptp(landmarks[:, 0]) / 4
    return np.outer(np.abs(np.arange(shape[0]) - y) <= reach, np.abs(np.arange(shape[1]) - x) <= reach)


def _collage(pictures: Iterable[Array], shape: tuple[int, int], rng: np.random.Generator) -> Array:
    quarter = ((shape[0] + 1) // 2, (shape[1] + 1) // 2)
    tiles = [resized(_random_part(picture, rng), quarter) for picture in pictures]
    return np.block([tiles[:2], tiles[2:]])[: shape[0], : shape[1]]


def _random_part(picture: Array, rng: np.random.Generator) -> Array:
    """Crop and perhaps mirror a picture, so that it does not look the same when it is drawn again."""
    height, width = np.multiply(picture.shape, rng.uniform(0.5, 1)).astype(int)
    top, left = rng.integers(np.subtract(picture.shape, (height, width)) + 1)
    return picture[top : top + height, left : left + width][:, :: rng.choice([-1, 1])]
