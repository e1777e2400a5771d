"""Matches drawn over their images, in the manner of the thesis's Figure 5.1."""

import gc
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from ibayes._types import Array
from ibayes.io.images import ImageSource, colour_picture
from ibayes.matchers.match import Match
from ibayes.plots import style

_TITLE_HEIGHT, _CAPTION_HEIGHT, _GAP = 0.24, 0.26, 0.06  # inches
_SMALLEST_PANEL = 2.25  # inches; by default the figure widens rather than go below it
_POINTS_PER_INCH = 72


def plot_matches(
    images: Sequence[ImageSource | None],
    matches: Sequence[Match],
    *,
    object_nodes: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    columns: int | None = None,
    width: float | None = None,
    colours: Mapping[int, Array] | None = None,
    dpi: float = style.DPI,
    caption: bool = True,
) -> Figure:
    """Draw a sequence in a grid. A node keeps its colour, and its size shows its association.

    Where the object was not found, the nodes are hollow and the panel is marked as a guess.

    Parameters
    ----------
    images : sequence of paths, PIL images or arrays
        None leaves a panel without its picture.
    matches : sequence of Match
        One per image, such as `matcher.history`.
    object_nodes : array of int, optional
        If given, only these nodes are coloured, and the others are small and white.
    names : sequence of str, optional
        Panel titles. By default the images are numbered from 1.
    columns : int, optional
    width : float, optional
        In inches. By default 9, or more if the panels would be too small to read.
    colours : mapping, optional
        From `node_colours`, to keep the colours of another figure.
    dpi : float
        The images are read at just the size that this needs.
    caption : bool
        Explain the colours and sizes in a line below.

    Examples
    --------
    >>> from ibayes import make_matcher
    >>> from ibayes.datasets import make_scene
    >>> images, matcher = make_scene("cat", 2, rng=0).images, make_matcher(upright=True, rng=0)
    >>> _ = [matcher.update(image) for image in images]
    >>> len(plot_matches(images, matcher.history, object_nodes=matcher.object_nodes).axes)
    2
    """
    count = len(images)
    names = [f"image {place + 1}" for place in range(count)] if names is None else names
    if not 0 < count == len(matches) == len(names):
        raise ValueError(f"each image needs one match and one name: got {count}, {len(matches)} and {len(names)}")
    columns = columns or _column_count(count)
    width = width or max(style.WIDTH, columns * _SMALLEST_PANEL)
    colours = node_colours(matches, object_nodes) if colours is None else colours
    figure = style.Picture(dpi=dpi, facecolor="white")
    figure.set_layout_engine("none")
    pictures = [_grey_picture(image, round(width / columns * figure.dpi)) for image in images]
    aspect = float(np.median([shape[0] / shape[1] for _, shape in filter(None, pictures)] or [0.75]))
    panels = _add_panels(figure, count, columns, width, min(max(aspect, 0.4), 1.4), _CAPTION_HEIGHT * caption)
    for ax, picture, match, name in zip(panels, pictures, matches, names, strict=True):
        _draw(ax, picture, match, colours, name)
    if caption:
        text = "A node keeps its colour; its size shows its association."
        if any(node not in colours for match in matches for node in match.node_ids.tolist()):
            text += " White: not on the object."
        figure.text(0.5, 0.07 / figure.get_figheight(), text, ha="center", va="bottom", fontsize=9, color="0.3")
    return figure


def contact_sheet(
    images: Sequence[ImageSource | None], matches: Sequence[Match], names: Sequence[str], colours: Mapping[int, Array]
) -> Image.Image:
    """Return `plot_matches` as pixels. It is drawn a row at a time, so hundreds of photos take little memory."""
    count, columns = len(images), _column_count(len(images))
    dpi = 160 if count <= 36 else 110
    strips = []
    for start in range(0, count, columns):
        row, last = slice(start, start + columns), start + columns >= count
        figure = plot_matches(
            images[row], matches[row], names=names[row], columns=columns, colours=colours, dpi=dpi, caption=last
        )
        strips.append(style.to_png(figure))
        gc.collect()  # a figure is full of reference cycles, so the earlier rows would linger
    heights = [Image.open(io.BytesIO(strip)).height for strip in strips]
    sheet = Image.new("RGB", (int(figure.bbox.width), sum(heights)))
    for number, strip in enumerate(strips):
        sheet.paste(Image.open(io.BytesIO(strip)), (0, sum(heights[:number])))
    return sheet


def draw_match(
    ax: Axes,
    image: ImageSource | None,
    match: Match,
    *,
    object_nodes: ArrayLike | None = None,
    colours: Mapping[int, Array] | None = None,
    title: str | None = None,
) -> Axes:
    """Draw one panel of `plot_matches` on `ax`, whose coordinates become the image's own pixels.

    Pass `colours` from `node_colours` to keep a node's colour across panels.
    """
    colours = node_colours([match], object_nodes) if colours is None else colours
    _draw(ax, _grey_picture(image, math.ceil(max(ax.bbox.size))), match, colours, title)
    return ax


def node_colours(matches: Sequence[Match], object_nodes: ArrayLike | None = None) -> dict[int, Array]:
    """Give each node, or each of `object_nodes`, an RGB colour by where it first appears.

    Colour runs from blue on the left to yellow on the right, and pales toward the top. Neighbours look alike, so
    hundreds of nodes still show at a glance how the object has moved and turned.
    """
    ids, first = np.unique(np.concatenate([match.node_ids for match in matches]), return_index=True)
    places = np.concatenate([match.points for match in matches])[first]
    if object_nodes is not None:
        wanted = np.isin(ids, object_nodes)
        ids, places = ids[wanted], places[wanted]
    # Ranks spread the colours evenly, wherever the nodes cluster. Equal coordinates get equal ranks.
    across, down = (np.searchsorted(np.sort(axis), axis) / max(len(ids) - 1, 1) for axis in places.T)
    hues = np.asarray(colormaps["plasma"](0.05 + 0.92 * across))[:, :3]
    paleness = 0.45 * (1 - np.reshape(down, (-1, 1)))
    return dict(zip(ids.tolist(), hues + paleness * (1 - hues), strict=True))


def _column_count(count: int) -> int:
    if count <= 16:
        return math.ceil(count / math.ceil(count / 4))
    return math.ceil(math.sqrt(count))


def _add_panels(figure: Figure, count: int, columns: int, width: float, aspect: float, below: float) -> list[Axes]:
    """Size the figure and place its panels by hand: a layout engine takes seconds on 200 of them."""
    panel_width = (width - _GAP) / columns - _GAP
    row_height = panel_width * aspect + _TITLE_HEIGHT + _GAP
    height = math.ceil(count / columns) * row_height + below
    figure.set_size_inches(width, height)
    panels = []
    for row, column in (divmod(place, columns) for place in range(count)):
        left, bottom = _GAP + column * (panel_width + _GAP), height - (row + 1) * row_height
        box = (left / width, bottom / height, panel_width / width, panel_width * aspect / height)
        panels.append(figure.add_axes(box, anchor="N"))
    return panels


def _grey_picture(image: ImageSource | None, longest_side: int) -> tuple[Array, tuple[int, int]] | None:
    """The image at the size it is shown, and its original shape. Grey leaves colour to the nodes."""
    if image is None:
        return None
    picture, shape = colour_picture(image, longest_side)
    return np.asarray(picture.convert("L").convert("RGB")), shape


def _draw(
    ax: Axes,
    picture: tuple[Array, tuple[int, int]] | None,
    match: Match,
    colours: Mapping[int, Array],
    title: str | None,
) -> None:
    if picture is None:
        ax.set(facecolor="0.6", aspect="equal")
        ax.yaxis.set_inverted(True)
    else:
        pixels, (height, width) = picture
        ax.imshow(pixels, extent=(-0.5, width - 0.5, height - 0.5, -0.5))
        ax.set_autoscale_on(False)
    ax.set_axis_on()
    ax.set(xticks=[], yticks=[])
    ax.grid(False)
    ax.spines[:].set(visible=not match.found, color=style.RED, linewidth=2.5, linestyle="--")
    panel_width = ax.bbox.width / ax.figure.dpi * _POINTS_PER_INCH
    _draw_nodes(ax, match, colours, panel_width)
    if title:
        ax.set_title(_shortened(title, int(panel_width / 6)), fontsize=9, pad=3, y=1, parse_math=False)
    if not match.found:
        label = {"facecolor": style.RED, "edgecolor": "none", "pad": 2}
        ax.text(0.03, 0.04, "not found: a guess", transform=ax.transAxes, color="white", fontsize=8, bbox=label)


def _draw_nodes(ax: Axes, match: Match, colours: Mapping[int, Array], panel_width: float) -> None:
    coloured = np.isin(match.node_ids, list(colours))
    faces = np.array([colours.get(node, np.ones(3)) for node in match.node_ids.tolist()]).reshape(-1, 3)
    largest = min(panel_width / 22, 10, 0.55 * _node_spacing(ax, match.points, panel_width))
    # A guess has hardly any association, and must still show.
    smallest = np.where(coloured, 0.5, 0.3) if match.found else 0.8
    diameters = max(largest, 2.5) * (smallest + (1 - smallest) * match.association) * np.where(coloured, 1.0, 0.55)
    order = np.argsort(coloured, kind="stable")  # the object's nodes go on top
    (x, y), faces, diameters = match.points[order].T, faces[order], diameters[order]
    look: dict[str, Any] = {"facecolors": faces, "edgecolors": "black", "linewidths": np.minimum(diameters / 10, 0.3)}
    if not match.found:
        look = {"facecolors": "none", "edgecolors": faces, "linewidths": diameters / 4}
    ax.scatter(x, y, s=diameters**2, **look)


def _node_spacing(ax: Axes, points: Array, panel_width: float) -> float:
    """About how far apart the nodes lie on the page, in points, if they are spread evenly."""
    if len(points) < 50:
        return math.inf
    span = np.ptp(points[:, 0]) if ax.get_autoscalex_on() else np.ptp(ax.get_xlim())
    return math.sqrt(12 * points.std(axis=0).prod() / len(points)) * panel_width / max(span, 1)


def _shortened(text: str, length: int) -> str:
    """Cut the middle out of a long name: photos differ most often at its end."""
    half = max(length, 12) // 2
    return text if len(text) <= 2 * half else f"{text[: half - 1]}…{text[-half:]}"
