"""Opens image files with Pillow, within the stated limits and with errors that name the file."""

import contextlib
import functools
import os
import threading
import warnings
from collections.abc import Iterator
from typing import IO

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

MIN_SIDE = 32
MAX_PIXELS = 250_000_000
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "PPM", "WEBP", "JPEG2000", "AVIF", "HEIF")
HEIC_SUFFIXES = (".heic", ".heif")

_PILLOW_LIMIT_LOCK = threading.Lock()


class ImageError(ValueError):
    """An image that cannot be used. The message names the cause, and the file if there is one."""


def decode_upright(image: Image.Image, longest_side: int) -> tuple[Image.Image, tuple[int, int]]:
    """Decode a newly opened file, reduced to no less than twice `longest_side`. Also return its full shape."""
    width, height = image.size
    factor = max(width, height) // (2 * longest_side)
    if factor < 2 or _is_deep(image):
        image = as_shown(image)
        return image, (image.height, image.width)
    size = max(width // factor, 1), max(height // factor, 1)
    draft = image.draft(None, size)  # a JPEG is decoded at a half, a quarter or an eighth
    # The box leaves out the padding of a JPEG's last block, which would otherwise shift the points.
    reduced = _in_plain_mode(image).resize(size, Image.Resampling.LANCZOS, draft[1] if draft else None, 2.0)
    on_its_side = reduced.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return as_shown(reduced), (width, height) if on_its_side else (height, width)


def as_shown(image: Image.Image) -> Image.Image:
    """Return a copy that is upright, and is grey, RGB or RGBA."""
    check_pixel_count(image.height, image.width)
    return ImageOps.exif_transpose(_in_plain_mode(image))


@contextlib.contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """Open an image, and report whatever goes wrong in decoding it under the file's name."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        try:
            image = _read_header(file)
            check_pixel_count(image.height, image.width)
            check_sides(image.height, image.width)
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


def check_sides(height: int, width: int) -> None:
    if min(height, width) < MIN_SIDE:
        raise ImageError(f"the image is too small: {width} x {height} pixels, and each side needs {MIN_SIDE}")


def check_pixel_count(height: int, width: int) -> None:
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
