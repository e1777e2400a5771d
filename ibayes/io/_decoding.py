"""Opens image files with Pillow, within the stated limits and with errors that name the file."""

import contextlib
import functools
import os
import struct
import threading
import warnings
from collections.abc import Iterator
from typing import IO

from PIL import ExifTags, Image, UnidentifiedImageError

from ibayes.io._pixels import MAX_PIXELS, ImageError, check_pixel_count, check_sides
from ibayes.io._tiff import read_scientific_tiff

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "PPM", "WEBP", "JPEG2000", "AVIF", "HEIF")
HEIC_SUFFIXES = (".heic", ".heif")

_TO_UPRIGHT = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_PILLOW_LIMIT_LOCK = threading.Lock()


def decode_upright(image: Image.Image, longest_side: int) -> tuple[Image.Image, tuple[int, int]]:
    """Decode a newly opened file, reduced to no less than `longest_side`. Also return its full shape."""
    width, height = image.size
    factor = max(width, height) // longest_side
    if factor < 2 or _is_deep(image):
        image = as_shown(image)
        return image, (image.height, image.width)
    size = max(width // factor, 1), max(height // factor, 1)
    draft = image.draft(None, size)  # a JPEG is decoded at a half, a quarter or an eighth
    # The box leaves out the padding of a JPEG's last block, which would otherwise shift the points.
    reduced = _in_plain_mode(image).resize(size, Image.Resampling.LANCZOS, draft[1] if draft else None, 2.0)
    on_its_side = _orientation(reduced) in (5, 6, 7, 8)
    return as_shown(reduced), (width, height) if on_its_side else (height, width)


def as_shown(image: Image.Image) -> Image.Image:
    """Return the image upright, and as grey, RGB or RGBA. The original is left alone."""
    check_pixel_count(image.height, image.width)
    image.load()  # a TIFF turns itself as it loads
    orientation, image = _orientation(image), _in_plain_mode(image)
    # ImageOps.exif_transpose would also rewrite the other tags, and fails on the odd ones that cameras leave.
    return image.transpose(_TO_UPRIGHT[orientation]) if orientation in _TO_UPRIGHT else image


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):  # as in a viewer, unreadable metadata does not spoil the picture
        return 1


@contextlib.contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    """Open an image, and report whatever goes wrong in decoding it under the file's name."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        try:
            image = read_scientific_tiff(file) or _read_header(file)
            check_pixel_count(image.height, image.width)
            check_sides(image.height, image.width)
            yield image
        except UnidentifiedImageError:
            raise ImageError(f"{name}: {_why_unidentified(name)}") from None
        except (ImageError, Image.DecompressionBombError) as error:
            raise ImageError(f"{name}: {error}") from None
        except Exception as error:  # Pillow's decoders raise many types on damaged data
            raise ImageError(f"{name}: the image is damaged or cut short ({str(error).strip()})") from error


def _read_header(file: IO[bytes]) -> Image.Image:
    # Pillow's own limit is below the 200 megapixels of some phones. MAX_PIXELS stands in for it, for this call only.
    with _PILLOW_LIMIT_LOCK:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            with warnings.catch_warnings(action="ignore"):  # about the size, or about metadata that we do not use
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


def _is_deep(image: Image.Image) -> bool:
    """Whether the image has more than 8 bits a pixel in one channel, which Pillow's conversions would clip."""
    return image.mode.startswith(("I", "F"))


def _in_plain_mode(image: Image.Image) -> Image.Image:
    """Resolve palettes, CMYK and the like into grey, RGB or RGBA."""
    if _is_deep(image):
        return image
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
