"""Reads the scientific kinds of TIFF that Pillow refuses or misreads, such as float64 and floating-point colour."""

from typing import IO

import numpy as np
from PIL import ExifTags, Image

from ibayes.io._pixels import check_pixel_count, to_bytes, to_grey

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_WHITE_IS_ZERO = 0  # a value of the tag PhotometricInterpretation


def read_scientific_tiff(file: IO[bytes]) -> Image.Image | None:
    """Return the first page of such a TIFF, or None for any other file."""
    if file.read(4) not in _SIGNATURES:
        return None
    from tifffile import TiffFile

    with TiffFile(file, offset=0) as tiff:
        page = tiff.pages.first
        inverted = page.photometric == _WHITE_IS_ZERO and page.bitspersample > 8
        float_colour = page.dtype == np.float32 and page.samplesperpixel > 1
        if not (inverted or float_colour or page.dtype in (np.float16, np.float64, np.uint32)):
            return None
        check_pixel_count(page.imagelength * page.imagedepth, page.imagewidth * max(page.samplesperpixel - 3, 1))
        pixels = page.asarray()
        orientation = page.tags.valueof(ExifTags.Base.Orientation, 1)
    if "S" in page.axes:
        image = Image.fromarray(to_bytes(np.moveaxis(pixels, page.axes.index("S"), -1)))
    else:
        image = Image.fromarray(1 - to_grey(pixels) if inverted else to_grey(pixels))
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return image
