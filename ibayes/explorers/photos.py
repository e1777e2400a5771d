"""Explorers for one's own photos."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ibayes.explorers._photo_matcher import PhotoMatcher
from ibayes.explorers.framework import Explorer, slider
from ibayes.export import align_photo
from ibayes.io.folders import photo_names
from ibayes.io.frames import Frame
from ibayes.io.images import ImageSource, colour_picture
from ibayes.matchers import Matcher
from ibayes.plots.photos import plot_carried_point

_SHOWN_SIDE = 280  # pixels, about the width of a panel


def explore_your_photos(folder: str | os.PathLike[str] = "") -> PhotoMatcher:
    """Upload photos or name a folder, match them, and export the points.

    The explorer's `matcher` and `photos` are those of its last run. With no photos it matches a generated scene.
    """
    return PhotoMatcher(os.fspath(folder))


def explore_carried_point(
    matcher: Matcher[Any, Any, Any] | None = None, photos: Sequence[ImageSource] = ()
) -> Explorer:
    """Carry any point of the first photo to another, and blend the two once aligned.

    `photos` are the images that `matcher` has seen. By default both come from a generated scene.
    """
    if matcher is None:
        sample = PhotoMatcher()
        matcher, photos = sample.matcher, sample.photos
    if not 2 <= len(photos) == len(matcher.frames):
        raise ValueError(f"the matcher has seen {len(matcher.frames)} photos; give those same photos, two at least")
    names = photo_names([frame.source for frame in matcher.frames])
    titles = [
        name[-16:] + ("" if match.found else " (a guess)") for name, match in zip(names, matcher.history, strict=True)
    ]

    @lru_cache(maxsize=32)
    def pictures(index: int) -> tuple[Image.Image, Frame, Image.Image]:
        picture, shape = colour_picture(photos[index], _SHOWN_SIDE)
        aligned = align_photo(matcher, index, photos[index], _SHOWN_SIDE)
        return picture, Frame(shape, (picture.height, picture.width)), aligned

    def draw(x: int, y: int, photo: int, share: float) -> Figure:
        (_, _, first), (other, to_other, aligned) = pictures(0), pictures(photo - 1)
        point = np.array([x, y], float)
        shown = Frame(matcher.frames[0].shape, (first.height, first.width)).to_working(point)
        carried = to_other.to_working(matcher.transfer(point, 0, photo - 1))
        blend = Image.blend(first, Image.alpha_composite(first, aligned), share)
        return plot_carried_point(first, other, blend, shown, carried, titles[photo - 1])

    height, width = matcher.frames[0].shape
    start = matcher.history[0]
    on_object = start.points[np.isin(start.node_ids, matcher.object_nodes)]
    x, y = np.clip(np.median(on_object if len(on_object) else start.points, axis=0), 0, (width - 1, height - 1))
    return Explorer(
        draw,
        x=slider("x in the first photo", 0, width - 1, int(x)),
        y=slider("y in the first photo", 0, height - 1, int(y)),
        photo=slider("carry it to photo", 1, len(photos), 2),
        share=slider("its share of the blend", 0.0, 1.0, 0.5, step=0.05),
    )
