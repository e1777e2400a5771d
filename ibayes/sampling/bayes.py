"""Bayes' theorem and prediction for one parameter, where a grid can still do the integrals (3.2)."""

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array
from ibayes.sampling.weights import normalise_weights, relative_log_weights


def grid_posterior(grid: ArrayLike, log_joint: ArrayLike) -> tuple[Array, float]:
    """The posterior density (3.1) and the log evidence (3.2), from log(likelihood * prior) on a rising grid.

    Examples
    --------
    A coin with a flat prior shows heads once:

    >>> chance = np.linspace(1e-9, 1, 5)
    >>> density, log_evidence = grid_posterior(chance, np.log(chance))
    >>> density.round(2), round(float(np.exp(log_evidence)), 2)
    (array([0. , 0.5, 1. , 1.5, 2. ]), 0.5)
    """
    grid = np.asarray(grid, dtype=np.float64)
    relative, peak = relative_log_weights(log_joint)
    if grid.ndim != 1 or grid.shape != relative.shape or len(grid) < 2 or not (np.diff(grid) > 0).all():
        raise ValueError("expected a rising 1-D grid of at least two points, and one value for each")
    area = np.trapezoid(np.exp(relative), grid)
    return np.exp(relative) / area, float(peak + np.log(area))


def predictive_density(x: ArrayLike, thetas: ArrayLike, log_weights: ArrayLike | None = None) -> Array:
    """p(x | D) as an average of p(x | theta) = N(x | theta, 1), the model of Figures 3.1 and 3.3.

    An even grid of thetas with their log posterior gives (3.3), samples of the posterior give (3.7), and a single
    theta gives the plug-in prediction.

    Examples
    --------
    >>> predictive_density([0, 2], thetas=[0, 2]).round(3)
    array([0.226, 0.226])
    """
    thetas = np.ravel(thetas)
    weights = normalise_weights(np.zeros(len(thetas)) if log_weights is None else log_weights)
    return np.exp(-(np.subtract.outer(x, thetas) ** 2) / 2) @ weights / np.sqrt(2 * np.pi)
