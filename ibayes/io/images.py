"""Turns a file, a PIL image or an array into the grey picture that the library works on."""

import os
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from ibayes._types import Array
from ibayes.io._decoding import MIN_SIDE, ImageError, as_shown, check_pixel_count, check_sides, decode_upright, opened

__all__ = [
    "ImageError",
    "ImageSource",
    "Resizing",
    "WorkingImage",
    "as_grey",
    "colour_picture",
    "read_image",
    "working_image",
]

ImageSource = str | os.PathLike[str] | Image.Image | Array


_STRIP_ROWS = 256  # colour becomes grey a strip at a time, so a large photo is never held as floating-point RGB


@dataclass(frozen=True)
class Resizing:
    """A photo's (height, width) and the same at working size. The two pictures cover the same area."""

    shape: tuple[int, int]
    working_shape: tuple[int, int]

    @property
    def zoom(self) -> Array:
        """Photo pixels per working pixel, along x and y."""
        return np.divide(self.shape, self.working_shape)[::-1]

    def to_working(self, points: Array) -> Array:
        """Convert points (..., 2) from the photo's pixels."""
        return (points + 0.5) / self.zoom - 0.5

    def to_photo(self, points: Array) -> Array:
        """Convert points (..., 2) to the photo's pixels."""
        return (points + 0.5) * self.zoom - 0.5


class WorkingImage(NamedTuple):
    """A grey picture at working size, and the (height, width) of the upright image that it was made from."""

    pixels: Array
    original_shape: tuple[int, int]

    @property
    def resizing(self) -> Resizing:
        """Converts points between the two sizes."""
        return Resizing(self.original_shape, self.pixels.shape)

    @property
    def zoom(self) -> Array:
        return self.resizing.zoom

    def to_working(self, points: Array) -> Array:
        return self.resizing.to_working(points)

    def to_photo(self, points: Array) -> Array:
        return self.resizing.to_photo(points)


def read_image(path: str | os.PathLike[str]) -> Array:
    """Read an image file as a viewer shows it, in grey.

    The picture is turned upright by its EXIF orientation, transparent parts lie over white, and 16-bit and
    floating-point values are scaled, not clipped.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    (height, width) float32 array with values in [0, 1]

    Raises
    ------
    ImageError
        If the file is not an image, is damaged, is under 32 pixels a side or has over 250 million pixels.

    Examples
    --------
    >>> from importlib.resources import files
    >>> image = read_image(files("skimage") / "data" / "chelsea.png")
    >>> image.shape, image.dtype
    ((300, 451), dtype('float32'))
    """
    with opened(path) as image:
        return as_grey(image)


def as_grey(source: ImageSource) -> Array:
    """Return a path, a PIL image, or a grey, RGB or RGBA array as a new float32 grey array in [0, 1].

    Unsigned 8- and 16-bit values are divided by their type's maximum. Other values are kept if they lie in [0, 1]
    and are scaled into that range if not.

    Examples
    --------
    >>> as_grey(np.array([[0, 51, 255]], dtype=np.uint8))
    array([[0. , 0.2, 1. ]], dtype=float32)
    """
    if isinstance(source, str | os.PathLike):
        return read_image(source)
    if isinstance(source, Image.Image):
        return _array_as_grey(_pixels_of(as_shown(source)))
    return _array_as_grey(np.asarray(source))


def working_image(source: ImageSource, longest_side: int) -> WorkingImage:
    """Return `source` in grey, shrunk with antialiasing so that neither side exceeds `longest_side`.

    A smaller image is not enlarged.

    Examples
    --------
    >>> pixels, original_shape = working_image(np.zeros((480, 640)), 320)
    >>> pixels.shape, original_shape
    ((240, 320), (480, 640))
    """
    if isinstance(source, str | os.PathLike):
        with opened(source) as image:
            reduced, shape = decode_upright(image, longest_side)
            return _shrunk(_array_as_grey(_pixels_of(reduced)), shape, longest_side)
    grey = as_grey(source)
    return _shrunk(grey, (grey.shape[0], grey.shape[1]), longest_side)


def colour_picture(source: ImageSource, longest_side: int) -> tuple[Image.Image, tuple[int, int]]:
    """Return `source` for showing: in RGB, no larger than `longest_side`, and with its original (height, width)."""
    if isinstance(source, str | os.PathLike):
        with opened(source) as image:
            reduced, shape = decode_upright(image, longest_side)
            return colour_picture(_pixels_of(reduced), longest_side)[0], shape
    array = _pixels_of(as_shown(source)) if isinstance(source, Image.Image) else np.asarray(source)
    _check_array(array)
    if array.dtype != np.uint8:
        black, white = _value_range(array)
        array = np.rint((array - np.float32(black)) * np.float32(255 / (white - black))).astype(np.uint8)
    picture = Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array).convert("RGBA")
    picture.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    over_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return over_white.convert("RGB"), (array.shape[0], array.shape[1])


def _shrunk(grey: Array, original_shape: tuple[int, int], longest_side: int) -> WorkingImage:
    height, width = _working_shape(original_shape, longest_side)
    if (height, width) != grey.shape:
        resized = Image.fromarray(grey).resize((width, height), Image.Resampling.LANCZOS)
        grey = np.clip(np.asarray(resized), 0, 1)  # the filter overshoots a little at sharp edges
    return WorkingImage(grey, original_shape)


def _working_shape(shape: tuple[int, int], longest_side: int) -> tuple[int, int]:
    check_sides(*shape)
    factor = min(1.0, longest_side / max(shape))
    height, width = round(shape[0] * factor), round(shape[1] * factor)
    if min(height, width) < MIN_SIDE:
        raise ImageError(
            f"the image is too narrow: its {shape[1]} x {shape[0]} pixels become {width} x {height} at working size, "
            f"and each side needs {MIN_SIDE}; crop it or raise the working size"
        )
    return height, width


def _pixels_of(image: Image.Image) -> Array:
    pixels = np.asarray(image)
    return pixels / np.float32(65535) if image.mode == "I" else pixels  # Pillow holds a 16-bit PGM in mode I


def _check_array(array: Array) -> None:
    if array.dtype.kind not in "buif":
        raise ImageError(f"an image is a path, a PIL image or an array of real numbers, not of {array.dtype}")
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise ImageError(
            f"an image array has the shape (height, width), (height, width, 3) or (height, width, 4), not {array.shape}"
        )
    check_pixel_count(*array.shape[:2])


def _array_as_grey(array: Array) -> Array:
    _check_array(array)
    black, white = _value_range(array)
    grey = np.empty(array.shape[:2], np.float32)
    for top in range(0, len(array), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        strip = array[rows].astype(np.result_type(array.dtype, np.float32), copy=False)
        if (black, white) != (0, 1):
            strip = (strip - black) / (white - black)
        grey[rows] = strip if array.ndim == 2 else _luminance(strip.astype(np.float32, copy=False))
    return grey


def _value_range(array: Array) -> tuple[float, float]:
    """The values that stand for black and for white."""
    if array.dtype.kind == "u" and array.dtype.itemsize <= 2:
        return 0, np.iinfo(array.dtype).max
    low, high = float(array.min()), float(array.max())
    if not abs(high - low) <= float(np.finfo(np.float32).max):
        raise ImageError("the image holds NaN or infinite values")
    return min(low, 0), max(high, 1)


def _luminance(pixels: Array) -> Array:
    """Grey from (grey), (grey, alpha), (R, G, B) or (R, G, B, alpha), with transparent parts over white."""
    n_channels = pixels.shape[2]
    grey = pixels[..., 0]
    if n_channels >= 3:
        red, green, blue = pixels[..., 0], pixels[..., 1], pixels[..., 2]
        grey = green + 0.299 * (red - green) + 0.114 * (blue - green)  # ITU-R 601; exact if the three are equal
    if n_channels in (2, 4):
        grey = grey + (1 - pixels[..., -1]) * (1 - grey)
    return grey
