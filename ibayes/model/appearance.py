"""Appearance: a node's likelihood is a mixture with one kernel for each look that it has had (4.2.2).

A kernel is a stored jet. The first axis of a node's kernels counts them; the other axes are the jet's own.
"""

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array
from ibayes.model.pose import TINY
from ibayes.sampling.weights import log_sum_exp


def log_mixture(similarities: ArrayLike, beta: float) -> Array:
    """Return log sum_k exp(beta S_k), (4.6) and (4.7), for similarities (..., kernels).

    Examples
    --------
    The best kernel all but decides:

    >>> round(float(log_mixture([0.9, 0.2, 0.7], beta=50)), 3)
    45.0
    """
    return log_sum_exp(beta * np.asarray(similarities))


def mean_jets(jets: Array, weights: Array) -> Array:
    """Return each node's new kernel (4.19): the weighted mean over the particles of its complex jets.

    Parameters
    ----------
    jets : (particles, nodes, ...)
    weights : (particles, nodes)
        A particle's weight times the node's posterior association there. If all of a node's are zero, they count
        as equal.
    """
    weights = weights / np.maximum(weights.max(axis=0), np.finfo(float).tiny) + TINY
    shares = (weights / weights.sum(axis=0)).astype(np.float32)
    return np.einsum("pn,pn...->n...", shares, jets)


def add_kernel(kernels: Array, jet: Array, limit: int) -> Array:
    """Return one node's kernels with a new jet last, and at most `limit` of them.

    The thesis keeps every kernel, so each image takes longer than the last. Past the limit, we drop the one that
    adds least: the newer of the two that are most alike. The first kernel, which defines the node, always stays.

    Examples
    --------
    >>> add_kernel(np.array([[1.0, 0.0], [1.0, 0.1]]), np.array([0.0, 1.0]), limit=2).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    kernels = np.concatenate([kernels, jet[None]])
    if len(kernels) <= limit:
        return kernels
    rows = kernels.reshape(len(kernels), -1)
    rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + TINY)
    likeness = np.where(np.tri(len(rows), k=-1, dtype=bool), (rows @ rows.conj().T).real, -np.inf)
    return np.delete(kernels, likeness.max(axis=1).argmax(), axis=0)
