"""Chapter 3: Monte Carlo methods for any vectorised log density."""

from ibayes.sampling.moves import Move, langevin_move, metropolis_accept, select
from ibayes.sampling.resampling import SCHEMES, draw_categorical, resample, resample_tempered
from ibayes.sampling.weights import (
    WeightError,
    effective_sample_size,
    log_evidence,
    log_sum_exp,
    normalise_weights,
    weighted_moments,
)

__all__ = [
    "SCHEMES",
    "Move",
    "WeightError",
    "draw_categorical",
    "effective_sample_size",
    "langevin_move",
    "log_evidence",
    "log_sum_exp",
    "metropolis_accept",
    "normalise_weights",
    "resample",
    "resample_tempered",
    "select",
    "weighted_moments",
]
