"""The search of a whole image for the object's rough pose, so that no locator needs a starting position.

The image is seen in small overviews, one for each scale. A method says how well each of a few key landmarks fits each
pixel of an overview. Adding those fields, each shifted by its landmark's offset, scores the rigid mean shape everywhere.
"""

import math
from collections.abc import Callable

import numpy as np

from ibayes._threads import thread_map
from ibayes._types import Array
from ibayes.model.pose import Pose
from ibayes.supervised.fields import best_nearby
from ibayes.supervised.views import Layout, pose_through, render

SHRINK = 3.0  # an overview shows the object this many times smaller than a view does
MOST_KEYS = 24
SCALE_STEP = 2**0.25
SMALLEST_SCALE = 0.4  # image pixels per view pixel; this bounds the size of an overview
TURN_STEP = math.radians(36)  # between overviews
TILTS = np.radians([0, -12, 12])  # of the shape within one overview
PEAKS_PER_OVERVIEW = 2


def key_landmarks(mean: Array) -> Array:
    """Return the indices of at most MOST_KEYS landmarks, each as far as possible from those before it."""
    gaps, chosen = np.linalg.norm(mean - mean.mean(axis=0), axis=1) + 1e6, []
    for _ in range(min(MOST_KEYS, len(mean))):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(mean - mean[chosen[-1]], axis=1))
    return np.array(chosen)


def overview_poses(layout: Layout, scale_range: float, upright: bool) -> list[tuple[float, float]]:
    """Return the scales and angles that cover the training poses, with room on both sides."""
    lowest = max(layout.scales[0] / scale_range, SMALLEST_SCALE)
    highest = max(layout.scales[1] * scale_range, lowest)
    scales = np.geomspace(lowest, highest, round(math.log(highest / lowest, SCALE_STEP)) + 1)
    first, last = (round(0.8 * angle / TURN_STEP) for angle in layout.angles)
    if not upright or last - first >= 6:
        first, last = -4, 5
    return [(float(scale), turn * TURN_STEP) for scale in scales for turn in range(first, last + 1)]


def placement_scores(fields: Array, offsets: Array) -> Array:
    """Return the sum over landmarks of fields[i] at (x, y) + offsets[t, i], for each tilt t and pixel (x, y)."""
    count, height, width = fields.shape
    offsets = np.rint(offsets).astype(int)
    # A landmark outside the image scores as an average pixel does.
    fields = best_nearby(fields)
    average = fields.mean(axis=(1, 2), keepdims=True)
    fields -= average
    scores = np.full((len(offsets), height, width), average.sum())
    for score, shape in zip(scores, offsets.tolist(), strict=True):
        for field, (x, y) in zip(fields, shape, strict=True):
            if abs(x) < width and abs(y) < height:
                here = score[max(-y, 0) : height - max(y, 0), max(-x, 0) : width - max(x, 0)]
                here += field[max(y, 0) : height + min(y, 0), max(x, 0) : width + min(x, 0)]
    return scores


def search(
    pixels: Array,
    layout: Layout,
    key_fields: Callable[[Array], Array],
    overviews: list[tuple[float, float]],
    n_candidates: int,
    n_threads: int,
) -> list[Pose]:
    """Return the best few distinct poses. `key_fields` turns an overview into one field for each key landmark."""
    centre = layout.mean.mean(axis=0)
    keys = (layout.mean[key_landmarks(layout.mean)] - centre) / SHRINK
    offsets = np.array([Pose(angle=tilt).apply(keys) for tilt in TILTS])

    def peaks(overview: tuple[float, float]) -> list[tuple[float, Pose]]:
        scale, angle = overview
        frame, size = _whole_image(pixels.shape, scale * SHRINK, angle)
        scores, found = placement_scores(key_fields(render(pixels, frame, size)), offsets), []
        for _ in range(PEAKS_PER_OVERVIEW):
            tilt, y, x = np.unravel_index(scores.argmax(), scores.shape)
            pose = pose_through(centre, frame.apply(np.array([x, y])), scale, angle + float(TILTS[tilt]))
            found.append((float(scores[tilt, y, x]), pose))
            scores[:, max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = -np.inf
        return found

    ranked = sorted((peak for some in thread_map(peaks, overviews, n_threads) for peak in some), key=lambda p: -p[0])
    return [pose for _, pose in ranked[:n_candidates]]


def _whole_image(shape: tuple[int, ...], scale: float, angle: float) -> tuple[Pose, tuple[int, int]]:
    """Return the pose and size of an overview that holds all of an image."""
    sides = np.array(shape[::-1])
    extent = np.maximum(np.ceil(np.abs(Pose(1 / scale, angle).matrix) @ sides), 8)
    return pose_through((extent - 1) / 2, (sides - 1) / 2, scale, angle), (int(extent[1]), int(extent[0]))
