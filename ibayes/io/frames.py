"""Converts between a photo's own pixels and the working pixels in which it is matched."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array

SMALLEST_REGION = 16  # working pixels a side


@dataclass(frozen=True)
class Frame:
    """A seen photo: its (height, width), the same at working size, and its file's path and checksum."""

    shape: tuple[int, int]
    working_shape: tuple[int, int]
    source: str = ""
    checksum: str = ""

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

    def region_mask(self, region: ArrayLike) -> Array:
        """Return the working pixels inside `region`: a box (x0, y0, x1, y1), or a mask of the photo's shape."""
        region = np.asarray(region, dtype=float)
        if np.isnan(region).any():
            raise ValueError("region holds NaN")
        ys, xs = (
            (np.arange(size) + 0.5) * zoom for size, zoom in zip(self.working_shape, self.zoom[::-1], strict=True)
        )
        if region.shape == (4,):
            x0, y0, x1, y1 = region + 0.5
            if x1 <= x0 or y1 <= y0:
                raise ValueError(f"a region is (x0, y0, x1, y1) with x0 < x1 and y0 < y1, not {region.tolist()}")
            mask = np.outer((y0 <= ys) & (ys <= y1), (x0 <= xs) & (xs <= x1))
        elif region.shape == self.shape:
            mask = region[np.ix_(ys.astype(int), xs.astype(int))] > 0
        else:
            raise ValueError(
                f"region must be a box (x0, y0, x1, y1) or a mask of shape {self.shape}; its shape is {region.shape}"
            )
        if mask.sum() < SMALLEST_REGION**2:
            side = math.ceil(SMALLEST_REGION * self.zoom.mean())
            raise ValueError(f"the region covers too little of the image: at least {side} x {side} pixels are needed")
        return mask
