"""Inputs that several benchmarks share."""

from functools import cache

import numpy as np

from ibayes._types import Array
from ibayes.datasets import make_backgrounds
from ibayes.gabor import GaborBank, jets_at

SMALL, USUAL, LARGE = (120, 160), (240, 320), (960, 1280)
TENFOLD = (759, 1012)  # ten times the usual number of pixels
BANK = GaborBank()
SEED = 4021  # of scenes that no default was chosen on


def label(size: tuple[int, int]) -> str:
    return f"{size[0]}×{size[1]}"


@cache
def photo(size: tuple[int, int]) -> Array:
    return make_backgrounds(1, rng=SEED, size=size)[0]


def random_jets(responses: Array, *shape: int) -> Array:
    """Jets from random pixels."""
    return jets_at(responses, np.random.default_rng(SEED).random((*shape, 2)) * responses.shape[:1:-1])


def as_bytes(images: Array) -> Array:
    return np.rint(255 * images).astype(np.uint8)
