"""The posterior (4.12) of the nodes' pixels in one image, as the sampler sees it."""

from dataclasses import dataclass

import numpy as np

from ibayes._types import Array
from ibayes.matchers.basic.prior import MarginalPrior, PlugInPrior
from ibayes.model.association import log_node_likelihood, posterior_association


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """The product of the nodes' likelihoods (4.13) and the shape prior.

    Attributes
    ----------
    fields : (nodes, height, width)
        The log associative likelihood (4.20).
    association : (nodes,)
        The prior association probabilities (4.14), between 0 and 1 but neither.
    log_kappa : float
    shape : PlugInPrior or MarginalPrior
    bounded : bool
        Nodes must lie in the image. Otherwise one may lie outside, where it is never associated.
    """

    fields: Array
    association: Array
    log_kappa: float
    shape: PlugInPrior | MarginalPrior
    bounded: bool

    def log_associative(self, nodes: Array, points: Array) -> Array:
        """Read the nodes' fields at the pixels nearest to the points; -inf outside the image."""
        rows, columns, inside = self._pixels(points)
        return np.where(inside, self.fields[nodes, rows, columns], -np.inf)

    def log_gain(self, nodes: Array, log_associative: Array) -> Array:
        """Return (4.13) over its floor (1 - P) kappa.

        The constant leaves the posterior as it is. Without it, particles that have placed different nodes could
        not be compared: one would gain merely by placing the nodes with the highest floors.
        """
        prior = self.association[nodes]
        return log_node_likelihood(log_associative - self.log_kappa, prior) - np.log1p(-prior)

    def log_gain_and_gradient(self, nodes: Array, points: Array) -> tuple[Array, Array]:
        """Return the log gain at the nearest pixels, and its slope by central differences."""
        rows, columns, inside = self._pixels(points)
        last_row, last_column = np.subtract(self.fields.shape[1:], 1)
        log_associative = np.where(inside, self.fields[nodes, rows, columns], -np.inf)
        right, left = np.minimum(columns + 1, last_column), np.maximum(columns - 1, 0)
        below, above = np.minimum(rows + 1, last_row), np.maximum(rows - 1, 0)
        across = self.fields[nodes, rows, right] - self.fields[nodes, rows, left]
        down = self.fields[nodes, below, columns] - self.fields[nodes, above, columns]
        log_gain = self.log_gain(nodes, log_associative)
        gradient = -np.expm1(-log_gain)[..., None] * np.stack([across, down], axis=-1) / 2  # the floor has no slope
        return np.where(inside | (not self.bounded), log_gain, -np.inf), gradient

    def node_association(self, points: Array) -> Array:
        """Return (4.15) for whole shapes (..., nodes, 2)."""
        log_associative = self.log_associative(np.arange(len(self.fields)), points)
        return posterior_association(log_associative, self.association, self.log_kappa)

    def _pixels(self, points: Array) -> tuple[Array, Array, Array]:
        x, y = np.rint(points[..., 0]).astype(np.intp), np.rint(points[..., 1]).astype(np.intp)
        rows = np.minimum(np.maximum(y, 0), self.fields.shape[1] - 1)
        columns = np.minimum(np.maximum(x, 0), self.fields.shape[2] - 1)
        return rows, columns, (rows == y) & (columns == x)
