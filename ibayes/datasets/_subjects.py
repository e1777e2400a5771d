"""The objects of the generated scenes, each on a square template whose coordinates run from -1 to 1."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter

from ibayes._types import Array
from ibayes.datasets._drawing import Canvas, oval, rounded
from ibayes.model.pose import scale_and_turn

SIDE = 320  # of a drawn template, in pixels


@dataclass(frozen=True, eq=False)
class Template:
    """An object's tones and opacity (side, side), its landmarks (n, 2), and the bumps of its own shape."""

    tones: Array
    opacity: Array
    landmarks: Array
    bumps: Array = field(default_factory=lambda: np.empty((0, 5)))


def template_canvas(tone: float) -> Canvas:
    """Return a canvas that is painted in template coordinates."""
    return Canvas((SIDE, SIDE), tone, zoom=SIDE / 2, origin=SIDE / 2)


def cut_out(*outlines: Array, feather: float = 0.0) -> Array:
    """Return the opacity of the polygons together."""
    canvas = template_canvas(0)
    for outline in outlines:
        canvas.fill(outline, 1)
    if feather:
        canvas.blur(feather)
    return canvas.values()


@cache
def cat() -> Template:
    """The head of Chelsea, in Stefan van der Walt's CC0 photograph that ships with scikit-image."""
    from skimage.data import chelsea

    grey = chelsea() @ np.array([0.3, 0.59, 0.11]) / 255
    # The photograph cuts off the crown and the ears' tips; its mirror image supplies fur for them.
    square = np.pad(grey, ((95, 5), (0, 0)), mode="reflect")[:, 10:410]
    crisp = square + 0.7 * (square - gaussian_filter(square, 10))
    outline = [(44, 40), (38, -10), (40, -84), (40, -84), (100, -45), (128, -18), (205, -32), (285, -18), (315, -42)]
    outline += [(384, -72), (384, -72), (392, 0), (352, 72), (366, 125), (350, 180), (320, 225), (312, 268)]
    outline += [(262, 298), (190, 290), (110, 250), (50, 195), (28, 120)]
    landmarks = [(172, 113), (314, 136), (135, 105), (207, 140), (295, 158), (343, 122), (233, 228), (292, 232)]
    landmarks += [(257, 265), (255, 284), (190, 226), (235, 45), (88, 88), (65, 10), (355, 25), (105, 205)]

    def to_template(pixels: list[tuple[int, int]]) -> Array:
        return (np.array(pixels) + np.array([-10, 95]) + 0.5) / 200 - 1

    tones = np.clip(0.54 + 1.45 * (crisp - 0.46), 0.02, 0.98).astype(np.float32)
    return Template(tones, cut_out(rounded(to_template(outline)), feather=0.008), to_template(landmarks))


@cache
def sign() -> Template:
    """A pedestrian crossing sign."""
    corner = np.array([(-0.95, 0.65), (-0.95, 0.95), (-0.65, 0.95)])
    plate = rounded(scale_and_turn(corner, 1, np.pi / 2 * np.arange(4)).reshape(-1, 2))
    triangle = np.array([(0, -0.76), (0.78, 0.66), (-0.78, 0.66)])
    canvas = template_canvas(0.2)
    canvas.fill(0.98 * plate, 0.93)
    canvas.fill(0.91 * plate, 0.3)
    canvas.fill(triangle, 0.95)
    for left in np.arange(-0.55, 0.5, 0.24):
        canvas.fill([(0.82 * left, 0.43), (0.82 * (left + 0.14), 0.43), (left + 0.14, 0.6), (left, 0.6)], 0.1)
    head, hip, hands, feet = (0.03, -0.33), (0.0, 0.1), [(-0.2, 0.05), (0.24, 0.02)], [(-0.22, 0.42), (0.2, 0.42)]
    canvas.fill(oval(head, (0.075, 0.075)), 0.08)
    canvas.stroke([(0.02, -0.23), hip], 0.14, 0.08)
    canvas.stroke([hands[0], (-0.15, -0.1), (0.02, -0.21), (0.12, -0.05), hands[1]], 0.055, 0.08)
    canvas.stroke([feet[0], (-0.07, 0.26), (0, 0.04), (0.13, 0.22), feet[1]], 0.08, 0.08)
    bolts = 0.72 * np.array([(-1, -1), (1, -1)])
    for bolt in bolts:
        canvas.fill(oval(bolt, (0.04, 0.04)), 0.75)
    corners = 0.82 * np.array([(-1, 1), (1, 1)])
    return Template(canvas.values(), cut_out(plate), np.vstack([bolts, corners, triangle, head, hip, hands, feet]))


def camouflage_field(size: tuple[int, int], grain: float, rng: np.random.Generator) -> Array:
    """Return smooth noise with unit variance and no preferred direction."""
    field = gaussian_filter(rng.standard_normal(size, dtype=np.float32), grain, mode="wrap", truncate=3)
    return field / field.std()


def camouflage_tones(field: Array) -> Array:
    """Paint a field in four flat tones. The object is blended in before this, so it leaves no seam."""
    return 0.5 + 0.125 * np.sum([np.tanh(9 * (field - level)) for level in (-0.75, 0.0, 0.75)], axis=0)


def puzzle(rng: np.random.Generator) -> Template:
    """A meaningless patch of camouflage, as in Figures 1.2 to 1.4."""
    outline = oval((0, 0), (1, 1), 9) * rng.uniform(0.88, 1.0, (9, 1))
    landmarks = np.vstack([(0, 0), oval((0, 0), (0.35, 0.35), 3), oval((0, 0), (0.7, 0.7), 8)])
    return Template(camouflage_field((160, 160), 4.2, rng), cut_out(rounded(outline), feather=0.03), landmarks)
