"""How large beta times sigma squared must be for appearance to win over the shape prior (section 5.3)."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array
from ibayes.evaluation.experiments import SERIAL, Source, sequence_streams, with_truth
from ibayes.evaluation.parallel import Runner
from ibayes.evaluation.table import Row, Table
from ibayes.gabor import GaborBank, jets_at, similarity
from ibayes.model.balance import balance_threshold
from ibayes.model.pose import fit_pose


def lambda_values(first: Array, second: Array, first_points: ArrayLike, second_points: ArrayLike) -> Array:
    """Return lambda of (5.1) for each landmark of two annotated images, with M1's filters.

    The posterior prefers a landmark's correct place to the place that the shape prior expects only if beta times
    sigma squared exceeds lambda. It is negative if the expected place looks the more alike, and NaN if they tie.

    Examples
    --------
    >>> from ibayes.datasets import make_scene
    >>> faces = make_scene("faces", 2)
    >>> lambda_values(*faces.images, *faces.landmarks).shape
    (32,)
    """
    start, correct = np.asarray(first_points, dtype=float), np.asarray(second_points, dtype=float)
    expected = fit_pose(start, correct).apply(start)
    bank = GaborBank()
    jets = jets_at(bank.transform(first, n_threads=1), start, interpolate=True)
    candidates = jets_at(bank.transform(second, n_threads=1), np.stack([correct, expected]), interpolate=True)
    return balance_threshold(correct, expected, *similarity(candidates, jets))


def run_lambda(source: Source, *, sequences: int = 100, seed: int = 0, runner: Runner = SERIAL) -> Table:
    """Compute lambda for random pairs of images (Table 5.1). The table has a row for each landmark of each pair."""
    return runner.run(partial(_pair, with_truth(source), seed), sequences)


def _pair(source: Source, seed: int, index: int) -> list[Row]:
    pair = source.draw(2, sequence_streams(seed, index)[0])
    values = lambda_values(pair.images[0], pair.images[1], pair.landmarks[0], pair.landmarks[1])
    return [{"sequence": index, "lambda": round(float(value), 2)} for value in values]
