"""The global move (4.4.7): scan the image with the rigid node set, and start the particles where it fits best."""

from itertools import product

import numpy as np

from ibayes._kernels.pooled import support_everywhere
from ibayes._types import Array
from ibayes.matchers.extended.settings import ExtendedSettings
from ibayes.matchers.particles.cells import CELL, CellView, similarity_thresholds, typical_jets
from ibayes.matchers.particles.posterior import Particles, Posterior
from ibayes.model.pose import centroid, scale_and_turn


def global_move(
    posterior: Posterior, scales: Array, angles: Array, settings: ExtendedSettings
) -> tuple[Particles, Array]:
    """Return particles at the best placings, and the score (scales, angles, rows, columns) of every placing."""
    view, sets = CellView(posterior.likelihood), posterior.sets
    jets, middle = typical_jets(posterior.likelihood.kernels), centroid(sets.reference[0], sets.prior[0])
    thresholds = similarity_thresholds(posterior.log_background, sets.prior[0], settings.beta)
    poses = np.array(list(product(scales, angles)))
    shifts = np.rint(scale_and_turn(sets.reference[0] - middle, *poses.T) / CELL).astype(np.intp)

    if settings.start == "thesis":
        fields = (view.amplitude_similarities(jets, scale, angle) for scale, angle in poses)
        scores = np.array([_best_quarter(_aligned(*pair)) for pair in zip(fields, shifts, strict=True)])
    else:
        pairs = zip(view.similarities(jets, scales, angles), shifts, strict=True)
        scores = np.array([support_everywhere(both[0], thresholds, shift) for both, shift in pairs])
    count = min(settings.n_particles, scores.size)
    best = np.resize(np.sort(np.argpartition(scores, -count, axis=None)[-count:]), settings.n_particles)
    pose, row, column = np.unravel_index(best, scores.shape)
    scale, angle = poses[pose].T
    centre = view.middles(np.column_stack([column, row])) - scale_and_turn(middle[None], scale, angle)[:, 0]
    particles = posterior.rigid(np.zeros(len(best), int), centre, scale, angle)
    return particles, scores.reshape(len(scales), len(angles), *view.shape)


def _aligned(fields: Array, shifts: Array) -> Array:
    """Move each node's field back by its shift (x, y), so that a cell holds what it sees with the set centred there."""
    aligned, (rows, columns) = np.zeros_like(fields), fields.shape[1:]
    for target, field, (x, y) in zip(
        aligned, fields, shifts.clip([-columns, -rows], [columns, rows]).tolist(), strict=True
    ):
        target[max(-y, 0) : rows - max(y, 0), max(-x, 0) : columns - max(x, 0)] = field[
            max(y, 0) : rows + min(y, 0), max(x, 0) : columns + min(x, 0)
        ]
    return aligned


def _best_quarter(similarities: Array) -> Array:
    return np.sort(similarities, axis=0)[-max(round(len(similarities) / 4), 1) :].mean(axis=0)
