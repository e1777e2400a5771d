"""Warps photos into the frame of the first one."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from ibayes._types import Array
from ibayes.io.frames import Frame
from ibayes.io.images import ImageSource, colour_picture
from ibayes.matchers.base import Matcher

ALIGNED_SIDE = 2048
_MESH_CELLS = 48  # along the longest side; the warp is exact at their corners and bilinear in between


def align_photo(
    matcher: Matcher[Any, Any, Any], index: int, photo: ImageSource, longest_side: int = ALIGNED_SIDE
) -> Image.Image:
    """Warp the matcher's image number `index`, given again as `photo`, so that its object lies on the first one's.

    Returns
    -------
    PIL image
        RGBA, transparent where the photo does not reach. It has the first image's size, or is shrunk to
        `longest_side`.

    Examples
    --------
    >>> from ibayes import make_matcher
    >>> from ibayes.datasets import make_scene
    >>> images, matcher = make_scene("cat", 2, rng=0).images, make_matcher(upright=True, rng=0)
    >>> _ = [matcher.update(image) for image in images]
    >>> align_photo(matcher, 1, images[1]).size == images[0].shape[::-1]
    True
    """
    first_shape, shape = matcher.frames[0].shape, matcher.frames[index].shape
    shrink = min(1.0, longest_side / max(first_shape))
    height, width = (max(round(side * shrink), 1) for side in first_shape)
    step = max(max(height, width) // _MESH_CELLS, 1)
    xs, ys = ([*range(0, side, step), side] for side in (width, height))
    # Pillow counts from a pixel's corner, and we from its centre.
    corners = Frame(first_shape, (height, width)).to_photo(np.stack(np.meshgrid(xs, ys), axis=-1) - 0.5)
    carried = matcher.transfer(corners, source=0, target=index)

    # Reading the photo at the scale of the output is what antialiases the warp.
    output_per_photo_pixel = shrink * _spread(corners) / max(_spread(carried), 1e-9)
    picture, found_shape = colour_picture(photo, max(round(max(shape) * min(output_per_photo_pixel, 1.0)), 1))
    if found_shape != shape:
        raise ValueError(f"image {index} had the shape {shape} when it was matched, and now has {found_shape}")
    sources = Frame(shape, (picture.height, picture.width)).to_working(carried) + 0.5
    mesh = _mesh(xs, ys, sources)
    return picture.convert("RGBA").transform((width, height), Image.Transform.MESH, mesh, Image.Resampling.BICUBIC)


def mean_photo(aligned: Iterable[Image.Image]) -> Image.Image:
    """Average RGBA pictures of one size, each pixel over the pictures that cover it. One is held at a time."""
    total: Array | None = None
    for picture in aligned:
        weighted = np.asarray(picture.convert("RGBa"))  # colour times opacity, and opacity
        total = weighted.astype(np.uint32) if total is None else np.add(total, weighted, out=total)
    if total is None:
        raise ValueError("there are no pictures to average")
    mean = 255 * total[..., :3].astype(np.float32) / np.maximum(total[..., 3:], 1).astype(np.float32)
    return Image.fromarray(np.rint(mean).astype(np.uint8))


def _spread(points: Array) -> float:
    return float(np.sqrt(points.reshape(-1, 2).var(axis=0).sum()))


def _mesh(xs: list[int], ys: list[int], sources: Array) -> list[Any]:
    """Pair each box of the output with its four source corners, anticlockwise from the top left."""
    quads = np.concatenate([sources[:-1, :-1], sources[1:, :-1], sources[1:, 1:], sources[:-1, 1:]], axis=-1)
    return [
        ((xs[column], ys[row], xs[column + 1], ys[row + 1]), quads[row, column].tolist())
        for row, column in np.ndindex(quads.shape[:2])
    ]
