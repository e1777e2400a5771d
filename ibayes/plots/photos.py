"""Pictures for judging a match of one's own photos, where there is no truth to measure against."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from ibayes.plots import style


def plot_carried_point(
    first: Image.Image, other: Image.Image, blend: Image.Image, point: ArrayLike, carried: ArrayLike, title: str
) -> Figure:
    """A point of the first photo, the place it is carried to in another, and a blend of the two once aligned.

    Each point is in the pixels of its own picture. `title` names the other photo.
    """
    figure, axes = style.panels("iii", height=2.9)
    panels = ((first, "the first photo", point), (other, title, carried), (blend, "aligned and blended", point))
    for ax, (picture, name, place) in zip(axes, panels, strict=True):
        style.show_image(ax, np.asarray(picture.convert("RGB")), name)
        style.draw_points(ax, place, style.YELLOW, size=70, marker="P")
    return figure
