"""How well scores tell object images from background images (section 5.7)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array


class RocCurve(NamedTuple):
    """The corners of a ROC curve, from (0, 0) to (1, 1). Each after the first accepts scores from its threshold up."""

    false_positive: Array
    true_positive: Array
    thresholds: Array

    @property
    def area(self) -> float:
        """AUR: the chance that an object image outscores a background image, a tie counting half."""
        return float(np.trapezoid(self.true_positive, self.false_positive))

    @property
    def eer_accuracy(self) -> float:
        """The true positive rate where the curve crosses the falling diagonal.

        The thesis calls this the equal error rate, but it is an accuracy: 1 is perfect.
        """
        return float(np.interp(1.0, self.false_positive + self.true_positive, self.true_positive))

    @property
    def score(self) -> float:
        """The thesis's single detection score: the mean of the two above."""
        return (self.area + self.eer_accuracy) / 2


def roc_curve(positive: ArrayLike, negative: ArrayLike) -> RocCurve:
    """Lower a threshold through the scores of object images (`positive`) and background images (`negative`).

    Tied scores are accepted together, which makes a slanted piece of the curve.

    Examples
    --------
    >>> curve = roc_curve([0.9, 0.8, 0.6, 0.3], [0.7, 0.4, 0.2, 0.1])
    >>> curve.area, curve.eer_accuracy
    (0.8125, 0.75)
    """
    groups = [np.sort(np.asarray(scores, dtype=float).ravel()) for scores in (negative, positive)]
    if any(len(scores) == 0 or np.isnan(scores).any() for scores in groups):
        raise ValueError("a ROC curve needs at least one positive and one negative score, and no NaN")
    thresholds = np.unique(np.concatenate(groups))[::-1]
    false, true = (np.r_[0, len(scores) - np.searchsorted(scores, thresholds)] / len(scores) for scores in groups)
    return RocCurve(false, true, np.r_[np.inf, thresholds])
