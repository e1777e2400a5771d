"""Object-free pictures. Each is painted afresh: a photograph used twice would become the common object."""

import numpy as np

from ibayes._types import Array, Seed
from ibayes.datasets._drawing import Canvas, oval, resized, rounded, smooth_noise
from ibayes.model.pose import scale_and_turn

MAX_SCENE_PIXELS = 500_000_000  # in all the images together
SIDE_RANGE = (32, 4096)

_SQUARE = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])
_DISC = oval((0, 0), (1, 1))
_LEAF = rounded([(-1, 0), (-1, 0), (-0.3, -0.5), (0.4, -0.35), (1, 0), (1, 0), (0.4, 0.35), (-0.3, 0.5)], 2)
_FORMS = (_SQUARE, _DISC, _LEAF, _LEAF, rounded(_SQUARE * 1.1, 2), oval((0, 0), (1.2, 1.2), 3))


def check_size(n_images: int, size: tuple[int, int]) -> None:
    """Refuse a number or a size of images outside the limits."""
    if len(size) != 2 or not all(SIDE_RANGE[0] <= side <= SIDE_RANGE[1] for side in size):
        raise ValueError(f"size must be (height, width), each {SIDE_RANGE[0]} to {SIDE_RANGE[1]} pixels, not {size}")
    most = MAX_SCENE_PIXELS // (size[0] * size[1])
    if not 1 <= n_images <= most:
        raise ValueError(f"the number of images must be between 1 and {most} at this size, not {n_images}")


def clutter(size: tuple[int, int], rng: np.random.Generator) -> Array:
    """Paint leaves, cards and pebbles that lie over one another, the far ones out of focus."""
    unit, extent = min(size) / 240, np.array(size[::-1])
    tone = rng.uniform(0.4, 0.65)
    far = Canvas((size[0] // 4, size[1] // 4), tone, zoom=1 / 4)
    for _ in range(25):
        form = _FORMS[rng.integers(len(_FORMS))] * unit * rng.uniform(15, 70, 2)
        far.fill(scale_and_turn(form, 1, rng.uniform(0, np.pi)) + rng.random(2) * extent, rng.normal(tone, 0.2))
    far.blur(4 * unit)

    near = Canvas((2 * size[0], 2 * size[1]), tone, zoom=2)
    near.picture.paste(far.picture.resize(near.picture.size, 2))
    count = round(rng.uniform(28, 44) * size[0] * size[1] / (240 * 320 * unit**2))
    for radius in np.sort(unit * 7 * 6 ** (rng.random(count) ** 1.4))[::-1]:
        _paint_thing(near, rng.random(2) * extent, radius, rng.normal(tone, 0.2), unit, rng)

    grain = 0.03 * smooth_noise(size, 3.5 * unit, rng) * resized(rng.random((4, 5)), size)
    return np.clip(near.values(2) * (1 + 0.08 * smooth_noise(size, 30 * unit, rng)) + grain, 0, 1)


def _paint_thing(
    canvas: Canvas, centre: Array, radius: float, tone: float, unit: float, rng: np.random.Generator
) -> None:
    form = _FORMS[rng.integers(len(_FORMS))]
    axes = scale_and_turn(np.diag([1, rng.uniform(0.55, 1)]), radius, rng.uniform(0, 2 * np.pi))
    canvas.fill(form @ axes + centre + 1.2 * unit, 0.45 * tone)  # its shadow
    canvas.fill(form @ axes + centre, tone)
    ink = tone + rng.uniform(0.12, 0.3) * (1 if tone < 0.5 else -1)
    if form is _LEAF:
        canvas.stroke(np.array([[-1.35, 0.05], [-0.9, 0], [0.8, 0]]) @ axes + centre, unit, ink)
    elif form is _SQUARE:
        for row in np.linspace(-0.6, 0.6, int(radius / unit / rng.uniform(3, 9))):
            canvas.stroke(np.array([[-0.75, row], [rng.uniform(-0.2, 0.75), row]]) @ axes + centre, 1.5 * unit, ink)
    elif rng.random() < 0.4:
        canvas.fill(rng.uniform(0.3, 0.7) * form @ axes + centre, ink)


def make_backgrounds(n_images: int, *, rng: Seed = 0, size: tuple[int, int] = (240, 320)) -> Array:
    """Return (n_images, height, width) float32 pictures of clutter, no two alike and none with an object.

    Examples
    --------
    >>> make_backgrounds(2, size=(60, 80)).shape
    (2, 60, 80)
    """
    check_size(n_images, size)
    generator = np.random.default_rng(rng)
    return np.stack([clutter(size, generator) for _ in range(n_images)])
