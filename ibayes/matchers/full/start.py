"""Key nodes (4.5.6): each particle starts where one of its nodes fits best, over all scales and angles."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from ibayes._kernels.pooled import support_at
from ibayes._types import Array
from ibayes.matchers.full.settings import FullSettings
from ibayes.matchers.full.state import FullState
from ibayes.matchers.particles.cells import CELL, CellView, similarity_thresholds, typical_jets
from ibayes.matchers.particles.posterior import NodeSets, Particles, Posterior
from ibayes.model.pose import scale_and_turn, wrap_angle


class Placings(NamedTuple):
    """The best place and pose of each key node, and its score."""

    points: Array
    scale: Array
    angle: Array
    score: Array


def start_particles(
    state: FullState, posterior: Posterior, scales: Array, angles: Array, settings: FullSettings
) -> tuple[Particles, Array, Array]:
    """Return one particle for each hypothesis, with its key node's slot and score.

    `angles` span half a turn at most.
    """
    sets, every = state.sets, np.arange(len(state.log_weights))
    keys = np.unique(sets.nodes[sets.used])
    owners = sets.take(_owners(state, keys))
    placings = search_keys(posterior, keys, owners, scales, angles, settings)
    places = np.searchsorted(keys, sets.nodes)
    if state.latest == 0:
        slots = np.zeros_like(every)  # the node around which the set was gathered
    else:
        merit = sets.prior if settings.start == "thesis" else placings.score[places]
        ranked = np.argsort(np.where(sets.used, -merit, np.inf), axis=1, kind="stable")
        slots = ranked[every, _copy_numbers(state.past.rows[:, state.latest - 1]) % sets.used.sum(axis=1)]
    points, scale, angle, score = (values[places[every, slots]] for values in placings)
    centre = points - scale_and_turn(sets.reference[every, slots, None], scale, angle)[:, 0]
    return posterior.rigid(every, centre, scale, angle), slots, score


def search_keys(
    posterior: Posterior, keys: Array, owners: NodeSets, scales: Array, angles: Array, settings: FullSettings
) -> Placings:
    """Find each key's best cell under every pose, and keep the pose that scores highest.

    The thesis scores the key's own similarity. One jet is often fooled, so by default the score is the support
    that the key gets there from the other nodes of its set, `owners`.
    """
    view, every = CellView(posterior.likelihood), np.arange(len(keys))
    jets = typical_jets([posterior.likelihood.kernels[key] for key in keys])
    offsets = owners.reference - owners.reference[every, (owners.nodes == keys[:, None]).argmax(axis=1), None]
    thresholds = similarity_thresholds(posterior.log_background[owners.nodes], owners.prior, settings.beta)
    members, found = np.where(owners.used, np.searchsorted(keys, owners.nodes), -1), []
    for (scale, angle), both in zip(product(scales, angles), view.similarities(jets, scales, angles), strict=True):
        shifts = np.rint(scale_and_turn(offsets, scale / CELL, angle)).astype(np.intp)
        for half_turns in range(1 if settings.upright else 2):
            fields = both[half_turns]
            row, column = np.divmod(fields.reshape(len(keys), -1).argmax(axis=1), view.shape[1])
            cells, score = np.column_stack([column, row]), fields[every, row, column]
            if settings.start == "evidence":
                score = support_at(fields, members, thresholds, cells[:, None] + (-1) ** half_turns * shifts)
            found.append((cells, scale, angle + half_turns * math.pi, score))
    cells, scales, angles, scores = map(np.array, zip(*found, strict=True))
    best = scores.argmax(axis=0)
    return Placings(view.middles(cells[best, every]), scales[best], wrap_angle(angles[best]), scores[best, every])


def _owners(state: FullState, keys: Array) -> Array:
    """Return the set that speaks for each key: at first the one gathered around it, later the heaviest that has it."""
    if state.latest == 0:
        return keys
    has_key = (state.sets.nodes == keys[:, None, None]).any(axis=-1)
    return np.where(has_key, state.log_weights, -np.inf).argmax(axis=1)


def _copy_numbers(rows: Array) -> Array:
    """Number the copies of each hypothesis 0, 1, 2, ..., so that they can take different keys."""
    return np.tril(rows[:, None] == rows, k=-1).sum(axis=1)
