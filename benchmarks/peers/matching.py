"""Two simple recipes that carry points from a first image to each later one: `sift` and `dinov2`.

Both pair up local descriptors, keep the pairs that agree on a similarity transform, and fit a spline through those.
They are what a user would put together in an afternoon, not the best that such features can do.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator
from transformers import AutoModel

Array = NDArray[Any]
CELL, PATCH = 8, 14  # each 8 pixels of the photo are enlarged to one of the network's patches


class Features(NamedTuple):
    points: Array
    descriptors: Array  # of unit length


class Alignment(NamedTuple):
    support: float
    points: Array


def carry(points: Array, start: Array, end: Array, tolerance: float) -> Alignment:
    """Move `points` as the pairs start -> end move, by RANSAC and, given enough inliers, a smoothing spline."""
    if len(start) < 3:
        return Alignment(0, points)
    matrix, mask = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=tolerance, maxIters=5000)
    if matrix is None:
        return Alignment(0, points)
    inliers = np.flatnonzero(mask)
    if len(np.unique(np.rint(start[inliers]), axis=0)) < 12:
        return Alignment(len(inliers), np.c_[points, np.ones(len(points))] @ matrix.T)
    return Alignment(len(inliers), RBFInterpolator(start[inliers], end[inliers], smoothing=300)(points))


def root_sift(image: Array) -> Features:
    keypoints, histograms = cv2.SIFT.create(contrastThreshold=0.02).detectAndCompute(image, None)
    return Features(np.asarray(cv2.KeyPoint.convert(keypoints)), np.sqrt(histograms / histograms.sum(1)[:, None]))


def sift(images: Array, points: Array, upright: bool) -> Iterator[Array]:
    """RootSIFT with Lowe's ratio test. It handles any rotation at the same cost, so it ignores `upright`."""
    first = root_sift(images[0])
    yield points
    for image in images[1:]:
        later = root_sift(image)
        squared_distances = 2 - 2 * first.descriptors @ later.descriptors.T
        nearest, runner_up = np.partition(squared_distances, 1, axis=1)[:, :2].T
        clear = nearest < 0.9**2 * runner_up
        yield carry(points, first.points[clear], later.points[squared_distances[clear].argmin(axis=1)], 6).points


@cache
def network() -> Any:
    return AutoModel.from_pretrained("facebook/dinov2-small").eval()


def patch_tokens(image: Array, quarter_turns: int) -> Features:
    """DINOv2's description of each cell of the turned image, with the cell's centre in the unturned one."""
    cells = np.array(image.shape[::-1]) // CELL
    enlarged = cv2.resize(image, (cells * PATCH).tolist(), interpolation=cv2.INTER_CUBIC)
    grey = torch.tensor(np.rot90(enlarged, quarter_turns) / 255, dtype=torch.float32)
    with torch.inference_mode():
        tokens = network()(((grey - 0.45) / 0.226).repeat(1, 3, 1, 1)).last_hidden_state[0, 1:]
    centres = (np.indices(cells).T + 0.5) * image.shape[::-1] / cells - 0.5
    centres = np.rot90(centres, quarter_turns).reshape(-1, 2).astype(np.float32)
    return Features(centres, torch.nn.functional.normalize(tokens).numpy())


def align_tokens(points: Array, first: Features, later: Features) -> Alignment:
    """Pair mutual nearest neighbours, each refined by a soft maximum over the cells that touch it."""
    cosines = first.descriptors @ later.descriptors.T
    forward, backward = cosines.argmax(axis=1), cosines.argmax(axis=0)
    paired = np.flatnonzero(backward[forward] == np.arange(len(forward)))
    touching = ((later.points[forward[paired], None] - later.points) ** 2).sum(axis=-1) < 13**2
    votes = np.where(touching, np.exp(30 * cosines[paired]), 0)
    ends = votes @ later.points / votes.sum(axis=1)[:, None]
    n_inliers, moved = carry(points, first.points[paired], ends.astype(np.float32), 16)
    return Alignment(n_inliers * cosines[paired, forward[paired]].mean(), moved)


def dinov2(images: Array, points: Array, upright: bool) -> Iterator[Array]:
    """DINOv2-small patch tokens; unless `upright`, the best of four quarter turns."""
    first = patch_tokens(images[0], 0)
    yield points
    for image in images[1:]:
        tries = [align_tokens(points, first, patch_tokens(image, turns)) for turns in range(1 if upright else 4)]
        yield max(tries, key=lambda alignment: alignment.support).points


def follow(method: str, path: str, upright: bool) -> Callable[[], list[list[float]]]:
    """Return a task that takes the next of the images in `path`, and gives the first one's landmarks in it."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    with np.load(path) as stored:
        images, landmarks = stored["images"], stored["landmarks"]
    recipe = {"sift": sift, "dinov2": dinov2}[method]
    next(recipe(images[:, :64, :64], landmarks, upright))  # loads the network outside the timing
    steps = recipe(images, landmarks, upright)
    return lambda: next(steps).tolist()
