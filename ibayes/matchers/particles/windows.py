"""Each node's Gaussian times its likelihood, worked out numerically in a search window (Algorithms 5 and 7, step 2)."""

from dataclasses import dataclass

import numpy as np

from ibayes._kernels.gaussian_windows import LARGEST_SIDE, summarise_windows
from ibayes._types import Array
from ibayes.matchers.particles.likelihood import PosedLikelihood
from ibayes.model.pose import rotation

REACH = 3  # standard deviations from a window's middle to its edge
PIXEL_VARIANCE = 1 / 12  # of a point anywhere within a pixel


@dataclass(frozen=True, eq=False)
class Windows:
    """The product of Gaussian and associative likelihood, for each node (particles, n).

    Attributes
    ----------
    log_gamma
        Its sum (4.44); -inf for an unused node, or a window outside the image.
    shift, covariance
        Its mean, less the Gaussian's, and its spread.
    pixels
        One draw from it.
    """

    log_gamma: Array
    shift: Array
    covariance: Array
    pixels: Array
    _searched: Array
    _first: Array
    _places: Array
    _values: Array

    def log_likelihood(self, pixels: Array) -> Array:
        """Return the likelihood that the windows hold at one pixel each; -inf outside them."""
        offsets = (pixels[self._searched] - self._first).astype(np.intp)
        inside = ((offsets >= 0) & (offsets < self._places[:, 2:])).all(axis=1)
        index = self._places[:, 0] + inside * (offsets[:, 1] * self._places[:, 1] + offsets[:, 0])
        result = np.full(self._searched.shape, -np.inf)
        result[self._searched] = np.where(inside, self._values[index], -np.inf)
        return result


def posed_covariances(variances: Array, scale: Array, angle: Array) -> Array:
    """Return s² R C Rᵀ (particles, n, 2, 2), for variances (particles, n, 2) along the object's axes."""
    axes = (scale[:, None, None] * rotation(angle)).swapaxes(1, 2)
    return (variances @ (axes[..., :, None] * axes[..., None, :]).reshape(-1, 2, 4)).reshape(*variances.shape, 2)


def search_windows(
    likelihood: PosedLikelihood,
    nodes: Array,
    means: Array,
    variances: Array,
    scale: Array,
    angle: Array,
    uniforms: Array,
    subdivisions: int = 1,
) -> Windows:
    """Weigh the likelihood of the nearest pose by each node's Gaussian. A negative node is unused.

    `uniforms` (particles, n) decide the draws, and `subdivisions` how near the nearest pose is.
    """
    deviations = np.sqrt(posed_covariances(variances, scale, angle)[..., [0, 1], [0, 1]])
    reach = np.minimum(np.ceil(REACH * deviations), LARGEST_SIDE // 2 - 1)
    first, last = np.maximum(np.rint(means) - reach, 0), np.minimum(np.rint(means) + reach, likelihood.size - 1)
    searched = (nodes >= 0) & (first <= last).all(axis=-1)
    first, last = first[searched].astype(np.intp), last[searched].astype(np.intp)

    scales, angles, poses = likelihood.nearest_poses(scale, angle, subdivisions)
    values, places = likelihood.in_windows(nodes[searched], poses[searched.nonzero()[0]], first, last, scales, angles)
    precisions = posed_covariances(1 / variances, 1 / scale, angle)[searched][:, [0, 0, 1], [0, 1, 1]]
    gaussians = np.ascontiguousarray(np.column_stack([first - means[searched], precisions, uniforms[searched]]))
    found, sums = np.empty((len(first), 8)), np.zeros((*nodes.shape, 8))
    summarise_windows(values, places, gaussians, found)
    sums[searched] = found

    log_volume = np.log(2 * np.pi * scale[:, None] ** 2 * np.sqrt(variances[..., 0] * variances[..., 1]))
    shift, squares = sums[..., 1:3], sums[..., [3, 4, 4, 5]].reshape(*nodes.shape, 2, 2)
    covariance = squares - shift[..., :, None] * shift[..., None, :] + PIXEL_VARIANCE * np.eye(2)
    log_gamma = np.where(searched, sums[..., 0] - log_volume, -np.inf)
    return Windows(log_gamma, shift, covariance, np.rint(means + sums[..., 6:]), searched, first, places, values)
