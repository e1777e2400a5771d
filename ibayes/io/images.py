"""Turns a file, a PIL image or an array into the grey picture that the library works on."""

import contextlib
import functools
import os
import threading
import warnings
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ibayes._types import Array

ImageSource = str | os.PathLike[str] | Image.Image | Array

MIN_SIDE = 32
MAX_PIXELS = 250_000_000
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "PPM", "WEBP", "JPEG2000", "AVIF", "HEIF")
HEIC_SUFFIXES = (".heic", ".heif")

_STRIP_ROWS = 256  # colour becomes grey a strip at a time, so a large photo is never held as floating-point RGB
_PILLOW_LIMIT_LOCK = threading.Lock()


class ImageError(ValueError):
    """An image that cannot be used. The message names the cause, and the file if there is one."""


class WorkingImage(NamedTuple):
    """A grey picture at working size, and the (height, width) of the upright image that it was made from."""

    pixels: Array
    original_shape: tuple[int, int]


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
    >>> import skimage.data
    >>> image = read_image(f"{skimage.data.data_dir}/chelsea.png")
    >>> image.shape, image.dtype
    ((300, 451), dtype('float32'))
    """
    with _opened(path) as image:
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
        _check_pixel_count(source.height, source.width)
        return _array_as_grey(_pixels_of(ImageOps.exif_transpose(_in_plain_mode(source))))
    return _array_as_grey(np.asarray(source))


def working_image(source: ImageSource, longest_side: int) -> WorkingImage:
    """Return `source` in grey, shrunk with antialiasing so that neither side exceeds `longest_side`.

    A smaller image is not enlarged. The two pictures cover the same area, so along each axis a working coordinate
    u lies at ``(u + 0.5) * original / working - 0.5`` in the original.

    Examples
    --------
    >>> pixels, original_shape = working_image(np.zeros((480, 640)), 320)
    >>> pixels.shape, original_shape
    ((240, 320), (480, 640))
    """
    if isinstance(source, str | os.PathLike):
        with _opened(source) as image:
            return _shrunk(*_decode_reduced(image, longest_side), longest_side)
    grey = as_grey(source)
    return _shrunk(grey, (grey.shape[0], grey.shape[1]), longest_side)


def _shrunk(grey: Array, original_shape: tuple[int, int], longest_side: int) -> WorkingImage:
    height, width = _working_shape(original_shape, longest_side)
    if (height, width) != grey.shape:
        resized = Image.fromarray(grey).resize((width, height), Image.Resampling.LANCZOS)
        grey = np.clip(np.asarray(resized), 0, 1)  # the filter overshoots a little at sharp edges
    return WorkingImage(grey, original_shape)


def _working_shape(shape: tuple[int, int], longest_side: int) -> tuple[int, int]:
    _check_sides(*shape)
    factor = min(1.0, longest_side / max(shape))
    height, width = round(shape[0] * factor), round(shape[1] * factor)
    if min(height, width) < MIN_SIDE:
        raise ImageError(
            f"the image is too narrow: its {shape[1]} x {shape[0]} pixels become {width} x {height} at working size, "
            f"and each side needs {MIN_SIDE}; crop it or raise the working size"
        )
    return height, width


def _decode_reduced(image: Image.Image, longest_side: int) -> tuple[Array, tuple[int, int]]:
    """Decode a newly opened file at no less than twice the working size. Also return its full upright shape."""
    width, height = image.size
    factor = max(width, height) // (2 * max(longest_side, MIN_SIDE))
    if factor < 2 or _is_deep(image):
        grey = as_grey(image)
        return grey, (grey.shape[0], grey.shape[1])
    size = max(width // factor, 1), max(height // factor, 1)
    draft = image.draft(None, size)  # a JPEG is decoded at a half, a quarter or an eighth
    # The box leaves out the padding of a JPEG's last block, which would otherwise shift the points.
    reduced = _in_plain_mode(image).resize(size, Image.Resampling.BOX, box=draft[1] if draft else None)
    on_its_side = reduced.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return as_grey(reduced), (width, height) if on_its_side else (height, width)


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """Open an image, and report whatever goes wrong in decoding it under the file's name."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        try:
            image = _read_header(file)
            _check_pixel_count(image.height, image.width)
            _check_sides(image.height, image.width)
            yield image
        except UnidentifiedImageError:
            raise ImageError(f"{name}: {_why_unidentified(name)}") from None
        except (ImageError, Image.DecompressionBombError) as error:
            raise ImageError(f"{name}: {error}") from None
        except Exception as error:  # Pillow's decoders raise many types on damaged data
            raise ImageError(f"{name}: the image is damaged or cut short ({error})") from error


def _read_header(file: IO[bytes]) -> Image.Image:
    # Pillow's own limit is below the 200 megapixels of some phones. MAX_PIXELS stands in for it, for this call only.
    with _PILLOW_LIMIT_LOCK:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                return Image.open(file, formats=_readable_formats())
        except Image.DecompressionBombError:
            raise ImageError(f"the image is far past the limit of {MAX_PIXELS:,} pixels") from None
        finally:
            Image.MAX_IMAGE_PIXELS = limit


@functools.cache
def _readable_formats() -> tuple[str, ...]:
    with contextlib.suppress(ImportError):
        import pillow_heif

        pillow_heif.register_heif_opener()
    Image.init()
    return tuple(name for name in FORMATS if name in Image.OPEN)


def _why_unidentified(name: str) -> str:
    if os.path.getsize(name) == 0:
        return "the file is empty"
    if name.lower().endswith(HEIC_SUFFIXES) and "HEIF" not in _readable_formats():
        return "reading HEIC photos needs ibayes's 'heic' extra (pip install pillow-heif)"
    return f"the file is damaged or is not an image (readable formats: {', '.join(_readable_formats())})"


def _check_sides(height: int, width: int) -> None:
    if min(height, width) < MIN_SIDE:
        raise ImageError(f"the image is too small: {width} x {height} pixels, and each side needs {MIN_SIDE}")


def _check_pixel_count(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ImageError(f"the image is too large: {width} x {height} is past the limit of {MAX_PIXELS:,} pixels")


def _is_deep(image: Image.Image) -> bool:
    """Whether the image has more than 8 bits a pixel in one channel, which Pillow's conversions would clip."""
    return image.mode.startswith(("I", "F"))


def _in_plain_mode(image: Image.Image) -> Image.Image:
    """Resolve palettes, CMYK and the like into grey, RGB or RGBA."""
    if _is_deep(image):
        return image
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _pixels_of(image: Image.Image) -> Array:
    pixels = np.asarray(image)
    return pixels / np.float32(65535) if image.mode == "I" else pixels  # Pillow holds a 16-bit PGM in mode I


def _array_as_grey(array: Array) -> Array:
    if array.dtype.kind not in "buif":
        raise ImageError(f"an image is a path, a PIL image or an array of real numbers, not of {array.dtype}")
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise ImageError(
            f"an image array has the shape (height, width), (height, width, 3) or (height, width, 4), not {array.shape}"
        )
    _check_pixel_count(*array.shape[:2])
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
