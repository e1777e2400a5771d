"""The grid method's features: Gabor jets of a patch that is cut from the image at some pose.

Cutting the patch undoes scale and angle, so one small bank serves every pose. Each band of a jet is normalised on
its own, and softly, so that a flat area matches nothing.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from PIL import Image

from ibayes._kernels.patches import sample_affine, smooth, soft_normalise
from ibayes._kernels.poses import TILE_SIZE
from ibayes._types import Array
from ibayes.gabor import GaborBank, steer_jets
from ibayes.matchers.grid.settings import Stage
from ibayes.model.pose import Pose

N_ORIENTATIONS = 6
CONTRAST_WIDTH = 2.0  # pixels over which contrast is evened out
CONTRAST_FLOOR = 0.3  # of the mean contrast, so that noise is not blown up


class Photo:
    """A working image, with smaller copies from which coarse patches are cut without aliasing."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        self.levels: dict[float, Patch] = {}  # the search's pyramid, which all hypotheses share
        self._copies = {0: np.sqrt(pixels.clip(0))}  # the root lifts the shadows

    def cut(self, pose: Pose, origin: Array, shape: tuple[int, int], step: float) -> Array:
        """Return the pixels to which `pose` carries the model's points origin + step * (column, row)."""
        source = self._shrunk(max(math.floor(2 * math.log2(pose.scale * step) + 0.01), 0))
        shrink = np.divide(source.shape, self.pixels.shape)[::-1]
        matrix = np.column_stack([pose.matrix * step * shrink[:, None], (pose.apply(origin) + 0.5) * shrink - 0.5])
        pixels = np.empty(shape, np.float32)
        sample_affine(source, matrix, pixels)
        return pixels

    def holds(self, points: Array, margin: float = 3.0) -> Array:
        """Say which points lie inside the image, clear of its border."""
        (height, width), (x, y) = self.pixels.shape, points.T
        return (margin < x) & (x < width - 1 - margin) & (margin < y) & (y < height - 1 - margin)

    def _shrunk(self, half_octaves: int) -> Array:
        if half_octaves not in self._copies:
            size = [max(round(side / 2 ** (half_octaves / 2)), 2) for side in self.pixels.shape[::-1]]
            copy = Image.fromarray(self._copies[0]).resize(size, Image.Resampling.HAMMING)
            self._copies[half_octaves] = np.array(copy)
        return self._copies[half_octaves]


@dataclass(frozen=True, eq=False)
class Patch:
    """Jets (depth, rows, columns) at the points origin + step * (column, row) of a frame that `pose` places."""

    planes: Array
    pose: Pose
    origin: Array
    step: float

    @classmethod
    def of(cls, photo: Photo, pose: Pose, origin: Array, extent: Array, stage: Stage, stride: int = 1) -> "Patch":
        """Filter the box from `origin` to `origin + extent`, and keep the jet of every `stride`-th pixel."""
        columns, rows = np.maximum(extent // stage.step + 1, 2).astype(int).tolist()
        pixels = photo.cut(pose, origin, (rows, columns), stage.step)
        return cls(jet_planes(pixels, stage, stride), pose, origin, stage.step * stride)

    def read(self, points: Array) -> Array:
        """Return the (n, depth) jets at points of the image, between the patch's pixels."""
        depth, rows, columns = self.planes.shape
        places = np.clip((self.pose.undo(points) - self.origin) / self.step, 0, [columns - 1.001, rows - 1.001])
        (left, top), (x, y) = places.T.astype(int), (places.T % 1).astype(np.float32)
        corners = top * columns + left + [[0], [1], [columns], [columns + 1]]
        shares = np.stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y])
        return np.einsum("dcn,cn->nd", self.planes.reshape(depth, -1).take(corners, axis=1), shares)

    @cached_property
    def tiles(self) -> Array:
        """The jets as the search's kernel reads them."""
        return as_tiles(self.planes)


@cache
def stage_bank(stage: Stage) -> GaborBank:
    """Return the filters for a stage's patches."""
    return GaborBank([f * stage.step for f in stage.frequencies], N_ORIENTATIONS, stage.sigma, truncate=3.0)


def jet_planes(pixels: Array, stage: Stage, stride: int = 1) -> Array:
    """Return the normalised jets of every `stride`-th pixel, as real numbers (depth, rows, columns).

    A band gives the real and imaginary part of each response. At a detailed stage it also gives the amplitudes,
    less their mean: those still match where an outline is dark on light in one image, and light on dark in the next.
    """
    pixels = even_contrast(pixels) if stage.detailed else pixels
    responses = stage_bank(stage).transform(pixels, stride=stride, n_threads=1)
    n_bands, _, rows, columns = responses.shape
    typical = np.sqrt(N_ORIENTATIONS * (np.abs(responses[..., ::5, ::5]) ** 2).mean(axis=(1, 2, 3)))
    planes = np.empty((n_bands, (3 if stage.detailed else 2) * N_ORIENTATIONS, rows * columns), np.float32)
    soft_normalise(responses.reshape(n_bands, N_ORIENTATIONS, -1), stage.softness * typical + np.float32(1e-5), planes)
    return planes.reshape(-1, rows, columns)


def even_contrast(pixels: Array) -> Array:
    """Divide an image's detail by its local contrast, so that a strong edge does not drown the weak ones near it."""
    detail = pixels - blurred(pixels, 2 * CONTRAST_WIDTH)
    contrast = np.sqrt(blurred(detail**2, CONTRAST_WIDTH))
    return detail / (contrast + (CONTRAST_FLOOR * contrast.mean() + 1e-3))


def blurred(pixels: Array, width: float) -> Array:
    """Return an image blurred by a Gaussian of that standard deviation."""
    taps = np.exp(-0.5 * (np.arange(-3 * width, 3 * width + 1) / width) ** 2)
    result = np.empty_like(pixels)
    smooth(pixels, (taps / taps.sum()).astype(np.float32), result)
    return result


def as_tiles(planes: Array) -> Array:
    """Regroup (depth, rows, columns) jets into (tiles, depth, TILE_SIZE), padded with zeros."""
    depth, n_pixels = len(planes), planes[0].size
    padded = np.zeros((depth, -(-n_pixels // TILE_SIZE), TILE_SIZE), np.float32)
    padded.reshape(depth, -1)[:, :n_pixels] = planes.reshape(depth, -1)
    return np.ascontiguousarray(padded.swapaxes(0, 1))


@cache
def turning_matrices(stage: Stage, angles: tuple[float, ...]) -> Array:
    """Return the (angles, depth, depth) matrices that steer a row jet to how it looks when the object turns (2.7)."""
    bank = stage_bank(stage)
    unit_jets = np.eye(2 * math.prod(bank.shape), dtype=np.float32).view(np.complex64).reshape(-1, *bank.shape)
    turned = np.stack([steer_jets(unit_jets, bank, bank, angle=-angle) for angle in angles])
    return turned.astype(np.complex64).reshape(len(angles), len(unit_jets), -1).view(np.float32)
