"""Explorers of Gabor filters and banks (sections 2.5.1-2.5.3)."""

import math
from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from ibayes._types import Array
from ibayes.baselines.views import cat_photo
from ibayes.explorers.framework import Explorer, choice, slider
from ibayes.gabor import GaborBank
from ibayes.plots.filters import plot_bank_spectrum, plot_filter, plot_uncertainty

_WINDOWS: dict[str, Callable[[Array], Array]] = {  # of the distance from the centre, in units of the window's size
    "Gaussian": lambda r: np.exp(-(r**2) / 2),
    "raised cosine": lambda r: 1 + np.cos(np.pi * np.minimum(r / 2.5, 1)),
    "triangle": lambda r: np.maximum(1 - r / 2.25, 0),
    "two-sided exponential": lambda r: np.exp(-r),
    "box": lambda r: np.where(r <= 1.25, 1.0, 0.0),
}


def explore_gabor_filter() -> Explorer:
    """Move a filter's frequency, orientation and sigma, and see it in both domains and on a photograph."""

    def draw(frequency: float, degrees: int, sigma: float) -> Figure:
        return plot_filter(cat_photo(), frequency, math.radians(degrees), sigma)

    return Explorer(
        draw,
        frequency=slider("frequency f", 0.15, 2.5, 0.6, step=0.02, log=True),
        degrees=slider("orientation θ (°)", 0, 180, 30, step=5),
        sigma=slider("width σ", 1.0, 10.0, 3.1, step=0.1),
    )


def explore_uncertainty() -> Explorer:
    """Put a wave under windows of several shapes and sizes, and measure its widths in both domains."""
    u = np.arange(-256, 256)

    def draw(window: str, size: float) -> Figure:
        return plot_uncertainty(u, _WINDOWS[window](np.abs(u) / size) * np.exp(2j * np.pi * 0.1 * u))

    return Explorer(draw, window=choice("window", list(_WINDOWS)), size=slider("size (pixels)", 3.0, 20.0, 8.0, 0.5))


def explore_bank_design() -> Explorer:
    """Choose a bank's frequencies, orientations and sigma, and see which waves it would miss."""

    def draw(highest: float, ratio: float, n_frequencies: int, n_orientations: int, sigma: float) -> Figure:
        return plot_bank_spectrum(GaborBank(highest / ratio ** np.arange(n_frequencies), n_orientations, sigma))

    return Explorer(
        draw,
        highest=slider("highest frequency", 0.5, 3.1, 1.1, step=0.1),
        ratio=slider("ratio of frequencies", 1.2, 3.0, 2.0, step=0.1),
        n_frequencies=slider("frequencies", 1, 5, 3),
        n_orientations=slider("orientations", 2, 12, 4),
        sigma=slider("width σ", 2.0, 8.0, 5.0, step=0.1),
    )
