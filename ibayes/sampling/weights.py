"""Importance weights (3.12), kept as logarithms because their products overflow."""

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array


class WeightError(ValueError):
    """The weights describe no distribution: one is NaN, infinite or negative, or all are zero."""


def log_sum_exp(values: ArrayLike, axis: int = -1) -> Array:
    """log(sum(exp(values))) along an axis, without overflow; -inf where every value is -inf.

    Examples
    --------
    >>> round(float(log_sum_exp([1000.0, 1000.0])), 3)
    1000.693
    """
    values = np.asarray(values)
    peak = values.max(axis=axis, keepdims=True)
    peak = np.where(np.isfinite(peak), peak, 0)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - peak).sum(axis=axis)) + peak.squeeze(axis)


def relative_log_weights(log_weights: ArrayLike) -> tuple[Array, Array]:
    """Check log weights; return them less their maximum along the last axis, and that maximum."""
    log_weights = np.asarray(log_weights, dtype=np.float64)
    if log_weights.ndim == 0 or log_weights.shape[-1] == 0:
        raise WeightError(f"expected an array of log weights, not shape {log_weights.shape}")
    peak = log_weights.max(axis=-1, keepdims=True)
    if not np.isfinite(peak).all():
        if np.isnan(peak).any():
            raise WeightError("a log weight is NaN")
        raise WeightError("a weight is infinite" if (peak == np.inf).any() else "all weights are zero")
    return log_weights - peak, peak[..., 0]


def normalise_weights(log_weights: ArrayLike) -> Array:
    """Turn log weights into plain weights that sum to 1 along the last axis.

    Examples
    --------
    >>> normalise_weights(np.log([5, 2, 2, 1]) - 1e5).round(3)
    array([0.5, 0.2, 0.2, 0.1])
    """
    weights = np.exp(relative_log_weights(log_weights)[0])
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def effective_sample_size(log_weights: ArrayLike) -> float:
    """How many equally weighted particles these are worth: (sum w)^2 / sum w^2.

    Examples
    --------
    >>> round(effective_sample_size(np.log([5, 2, 2, 1])), 2)
    2.94
    """
    return float(1 / np.square(normalise_weights(np.ravel(log_weights))).sum())


def log_evidence(log_weights: ArrayLike) -> float:
    """The logarithm of the mean weight, which estimates the target's integral: the evidence (3.2)."""
    relative, peak = relative_log_weights(np.ravel(log_weights))
    return float(peak + np.log(np.exp(relative).mean()))


def weighted_moments(points: ArrayLike, log_weights: ArrayLike) -> tuple[Array, Array]:
    """The mean (..., d) and covariance (..., d, d) of weighted particles (n, ..., d), by (3.11)."""
    points = np.asarray(points, dtype=np.float64)
    weights = normalise_weights(log_weights)
    if points.ndim < 2 or weights.shape != points.shape[:1]:
        raise ValueError(f"expected points (n, ..., d) and n log weights, not {points.shape} and {weights.shape}")
    mean = np.tensordot(weights, points, axes=1)
    centred = np.moveaxis(points - mean, 0, -1)
    return mean, (centred * weights) @ centred.swapaxes(-1, -2)
