"""The balance between the likelihood's steepness beta and the shape prior's variance (4.7.1)."""

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array


def balance_threshold(correct: ArrayLike, expected: ArrayLike, at_correct: ArrayLike, at_expected: ArrayLike) -> Array:
    """Return lambda of (4.38) and (5.1), which beta times sigma squared must exceed for the correct place to win.

    Lambda is negative where the expected place looks the more alike, so that no setting helps, and NaN in a tie.

    Parameters
    ----------
    correct, expected : (..., 2)
        Where a node is, and where the shape prior expects it.
    at_correct, at_expected : (...)
        The node's similarity at those two places.

    Examples
    --------
    >>> float(balance_threshold((3, 4), (0, 0), 0.75, 0.5))
    50.0
    """
    gain = np.subtract(at_correct, at_expected)
    return (np.subtract(correct, expected) ** 2).sum(axis=-1) / (2 * np.where(gain == 0, np.nan, gain))
