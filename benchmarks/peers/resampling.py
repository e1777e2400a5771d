"""Resampling by the `particles` package."""

from collections.abc import Callable

import numpy as np
from particles import resampling


def resample(path: str, scheme: str) -> Callable[[], None]:
    """Resample each row of normalised weights that is stored in `path`."""
    rows = list(np.load(path))

    def run() -> None:
        for weights in rows:
            resampling.resampling(scheme, weights)

    return run
