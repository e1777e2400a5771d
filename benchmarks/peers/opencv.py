"""The Gabor transform as an OpenCV user would write it."""

from collections.abc import Callable

import cv2
import numpy as np


def filter_2d(path: str) -> Callable[[], None]:
    """Apply filter2D for the real and the imaginary part of each filter stored in `path`, beside the image."""
    cv2.setNumThreads(1)
    with np.load(path) as stored:
        image = stored["image"]
        filters = [stored[name] for name in stored if name != "image"]
    parts = [np.ascontiguousarray(part, np.float32) for h in filters for part in (h.real, h.imag)]

    def transform() -> None:
        for part in parts:
            cv2.filter2D(image, cv2.CV_32F, part, borderType=cv2.BORDER_REFLECT)

    return transform
