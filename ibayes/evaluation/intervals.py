"""Bootstrap intervals: how much a figure would move if the experiment were run again."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ibayes._checks import check_range
from ibayes._types import Array, Seed
from ibayes.evaluation.table import Table


class Estimate(NamedTuple):
    """A figure and its interval. It formats as, say, ``f"{estimate:.1f}"`` -> ``3.2 (2.9-3.6)``."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}}-{self.high:{spec}})"


def bootstrap(
    values: ArrayLike,
    statistic: Callable[[Array], float] = np.median,
    *,
    level: float = 0.95,
    resamples: int = 1000,
    rng: Seed = 0,
) -> Estimate:
    """Return a statistic of independent values, with its percentile bootstrap interval.

    Examples
    --------
    >>> f"{bootstrap([3, 4, 4, 5, 6, 7, 40]):.0f}"
    '5 (4-7)'
    """
    values = np.asarray(values)
    table = Table({"sequence": np.arange(len(values)), "value": values})
    estimates = bootstrap_sequences(
        table, lambda drawn: {"value": statistic(drawn["value"])}, level=level, resamples=resamples, rng=rng
    )
    return estimates["value"]


def bootstrap_sequences(
    table: Table,
    figures: Callable[[Table], Mapping[str, float]],
    *,
    level: float = 0.95,
    resamples: int = 1000,
    rng: Seed = 0,
) -> dict[str, Estimate]:
    """Return figures of an experiment's table, with percentile bootstrap intervals.

    The rows of one sequence succeed or fail together, so whole sequences are drawn, by the column "sequence".
    """
    check_range("level", level, 0.01, 0.999)
    check_range("resamples", resamples, 10, 1_000_000)
    if len(table) == 0:
        raise ValueError("there is nothing to resample")
    members = [np.flatnonzero(table["sequence"] == sequence) for sequence in np.unique(table["sequence"])]
    generator, drawn = np.random.default_rng(rng), []
    for _ in range(resamples):
        chosen = generator.integers(len(members), size=len(members))
        drawn.append(list(figures(table.take(np.concatenate([members[k] for k in chosen]))).values()))
    lows, highs = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0, method="nearest")
    return {
        name: Estimate(float(value), float(low), float(high))
        for (name, value), low, high in zip(figures(table).items(), lows, highs, strict=True)
    }
