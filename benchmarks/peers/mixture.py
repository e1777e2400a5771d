"""One log density for both sides of a race, so that only the samplers differ."""

from collections.abc import Callable
from typing import Any

import numpy as np


def component_terms(weights: Any, means: Any, covariances: Any) -> Callable[[Any], Any]:
    """A function from points (n, d) to log(weight * density) of each Gaussian component, (k, n)."""
    whiteners, centres = np.linalg.inv(np.linalg.cholesky(covariances)), np.array(means)[:, :, None]
    log_peaks = np.log(weights) - np.log(np.linalg.det(2 * np.pi * np.array(covariances))) / 2
    return lambda points: log_peaks[:, None] - ((whiteners @ (points.T - centres)) ** 2).sum(axis=1) / 2


def log_density(*mixture: Any) -> Callable[[Any], Any]:
    """A function from points (n, d) to the mixture's log density."""
    terms = component_terms(*mixture)
    return lambda points: np.logaddexp.reduce(terms(points))
