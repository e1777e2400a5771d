"""Small drawing tools for the generated scenes."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFilter

from ibayes._types import Array


def resized(values: Array, shape: tuple[int, int]) -> Array:
    """Resample a float picture to (height, width), smoothing it if it shrinks."""
    picture = Image.fromarray(values.astype(np.float32, copy=False))
    return np.asarray(picture.resize(shape[::-1], Image.Resampling.BICUBIC))


def smooth_noise(shape: tuple[int, int], grain: float, rng: np.random.Generator) -> Array:
    """Return noise of about unit variance whose blobs are `grain` pixels wide."""
    coarse = [int(side / grain) + 2 for side in shape]
    return 1.2 * resized(rng.standard_normal(coarse, dtype=np.float32), shape)


def oval(centre: ArrayLike, radii: ArrayLike, corners: int = 32) -> Array:
    """Return the corners of a polygon that looks like an upright ellipse."""
    turn = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return np.column_stack([np.cos(turn), np.sin(turn)]) * np.asarray(radii) + np.asarray(centre)


def rounded(corners: ArrayLike, rounds: int = 3) -> Array:
    """Smooth a closed polygon by cutting its corners again and again."""
    points = np.asarray(corners, dtype=float)
    for _ in range(rounds):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + 0.25 * step, points + 0.75 * step], axis=1).reshape(-1, 2)
    return points


class Canvas:
    """A grey picture to paint on. A point (x, y) lands on the pixel `origin + zoom * (x, y)`; tones are in [0, 1]."""

    def __init__(self, shape: tuple[int, int], tone: float, zoom: float = 1.0, origin: float = 0.0) -> None:
        self.picture = Image.new("L", shape[::-1], _level(tone))
        self.pen, self.zoom, self.origin = ImageDraw.Draw(self.picture), zoom, origin

    def fill(self, corners: ArrayLike, tone: float) -> None:
        """Paint a polygon."""
        self.pen.polygon(self._pixels(corners), fill=_level(tone))

    def stroke(self, points: ArrayLike, width: float, tone: float) -> None:
        """Paint a line through the points."""
        self.pen.line(self._pixels(points), fill=_level(tone), width=max(round(width * self.zoom), 1), joint="curve")

    def blur(self, radius: float) -> None:
        """Put all that is painted so far out of focus."""
        self.picture.paste(self.picture.filter(ImageFilter.GaussianBlur(radius * self.zoom)))

    def values(self, shrink: int = 1) -> Array:
        """Return the tones; averaging blocks of `shrink` pixels smooths the edges."""
        return np.asarray(self.picture.reduce(shrink), dtype=np.float32) / 255

    def _pixels(self, points: ArrayLike) -> list[float]:
        return (self.origin + self.zoom * np.asarray(points)).ravel().tolist()


def _level(tone: float) -> int:
    return round(255 * min(max(tone, 0.0), 1.0))
