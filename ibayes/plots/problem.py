"""Pictures of the matching problem itself (chapter 1)."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ibayes._types import Array
from ibayes.matchers.match import Match
from ibayes.plots import style
from ibayes.plots.matches import draw_match, node_colours


def plot_images(images: Sequence[Array] | Array, titles: Sequence[str] = (), columns: int = 4) -> Figure:
    """Grey images in rows, as in Figures 6.1-6.6. The first images take the ``titles``."""
    columns = min(columns, len(images))
    height, width = images[0].shape
    rows = ["i" * columns] * math.ceil(len(images) / columns)
    figure, axes = style.panels(*rows, height=(style.WIDTH / columns - 0.1) * height / width + 0.36)
    for index, image in enumerate(images):
        style.show_image(axes[index], image, titles[index] if index < len(titles) else "")
    return figure


def plot_correspondences(
    images: Sequence[Array] | Array, points: Sequence[Array] | Array, titles: Sequence[str] = ("image 1", "image 2")
) -> Figure:
    """Two images, with one number and one colour for each pair of corresponding points, as in Figure 1.1."""
    figure, axes = style.panels("ii", height=3.65)
    for ax, image, places, title in zip(axes, images, points, titles, strict=True):
        style.show_image(ax, image, title)
        colours = [style.COLOURS[index % len(style.COLOURS)] for index in range(len(places))]
        style.draw_points(ax, places, colours, 110, marker="P", edgecolors="white", linewidths=1)
        for number, place in enumerate(places, start=1):
            style.draw_label(ax, place, str(number))
    return figure


def plot_puzzle(image: Array, guess: ArrayLike, mask: Array | None = None, title: str = "") -> Figure:
    """One view of the hidden-object puzzle of Figures 1.2-1.4, with a guess and, given its mask, the object."""
    figure, (ax,) = style.panels("i", height=4.6, width=6.0, legend=True)
    style.show_image(ax, image, title)
    style.draw_points(ax, guess, style.ORANGE, 200, marker="P", label="your guess")
    if mask is not None:
        _outline(ax, mask)
    style.legend_below(figure)
    return figure


def plot_beliefs(on_object: Array, on_background: Array) -> Figure:
    """Each node's probability of lying on the object, (nodes, images), for nodes that do and nodes that do not."""
    figure, (ax,) = style.panels("g", height=3.3, legend=True)
    kinds = [(on_object, style.OBJECT, "-", "on the object"), (on_background, style.BLUE, "--", "on the background")]
    for beliefs, colour, dashes, where in kinds:
        paths = np.stack(np.broadcast_arrays(np.arange(beliefs.shape[1]), beliefs), axis=-1)
        ax.add_collection(LineCollection(list(paths), colors=colour, linewidths=0.8, alpha=0.35))
        ax.plot(beliefs.mean(axis=0), dashes, color=colour, linewidth=3, label=f"nodes {where}, and their mean")
    ax.set(xlabel="images searched", ylabel="P(on the object)", xlim=(0, on_object.shape[1] - 1), ylim=(-0.02, 1.02))
    ax.locator_params(axis="x", integer=True)
    style.legend_below(figure)
    return figure


def plot_learning(
    images: Sequence[Array] | Array, history: Sequence[Match], object_nodes: Array, masks: Array | None = None
) -> Figure:
    """What a matcher believes after ``len(history)`` images: its nodes in the first image and in the latest."""
    seen = len(history)
    figure, axes = style.panels("ii", height=3.65, legend=True)
    colours = node_colours(history, object_nodes)
    titles = [f"image 1, as understood after {seen} image{'s' * (seen > 1)}", f"the latest: image {seen}"]
    for ax, index, title in zip(axes, (0, seen - 1), titles, strict=True):
        draw_match(ax, images[index], history[index], colours=colours)
        ax.set_title(title)
        if masks is not None:
            _outline(ax, masks[index])
    style.draw_points(axes[0], np.empty((0, 2)), style.PURPLE, label="coloured: believed to be on the object")
    style.draw_points(axes[0], np.empty((0, 2)), "white", 12, label="white: not believed to be")
    style.legend_below(figure)
    return figure


def _outline(ax: Axes, mask: Array) -> None:
    ax.contour(mask, [0.5], colors=style.TRUTH, linewidths=2.5)
    ax.plot([], [], color=style.TRUTH, linewidth=2.5, label="the true outline")
