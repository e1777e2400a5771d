"""Key nodes (4.5.6): each particle starts where one of its nodes fits best, over all scales and angles."""

import math
from typing import NamedTuple

import numpy as np

from ibayes._types import Array
from ibayes.matchers.full.settings import FullSettings
from ibayes.matchers.full.state import FullState
from ibayes.matchers.particles.cells import CELL, CellView, best_nearby, similarity_thresholds, typical_jets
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
) -> tuple[Particles, Array]:
    """Return one particle for each hypothesis, and the score of its key node. `angles` span half a turn at most."""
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
    return posterior.rigid(every, centre, scale, angle), score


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
    thresholds, members = np.where(owners.used, thresholds, np.inf), np.searchsorted(keys, owners.nodes)
    found = []
    for scale in scales:
        for angle, both in zip(angles, view.similarities(jets, scale, angles), strict=True):
            for fields, turned in zip(both, [angle] if settings.upright else [angle, angle + math.pi], strict=False):
                row, column = np.divmod(fields.reshape(len(keys), -1).argmax(axis=1), view.shape[1])
                score = fields[every, row, column]
                if settings.start == "evidence":
                    cells = np.column_stack([column, row])[:, None] + scale_and_turn(offsets, scale, turned) / CELL
                    score = _support(fields, members, np.rint(cells).astype(np.intp), thresholds)
                found.append(np.broadcast_arrays(column, row, scale, turned, score))
    table = np.array(found)
    column, row, scale, angle, score = table[table[:, 4].argmax(axis=0), :, every].T
    return Placings(view.middles(np.column_stack([column, row])), scale, wrap_angle(angle), score)


def _support(fields, members, cells, thresholds):
    limit = np.array(fields.shape[:0:-1]) - 1
    inside = cells.clip(0, limit)
    values = best_nearby(fields)[members, inside[..., 1], inside[..., 0]]
    return (np.maximum(values - thresholds, 0) * (inside == cells).all(axis=-1)).sum(axis=1)


def _owners(state: FullState, keys: Array) -> Array:
    """Return the set that speaks for each key: at first the one gathered around it, later the heaviest that has it."""
    if state.latest == 0:
        return keys
    has_key = (state.sets.nodes == keys[:, None, None]).any(axis=-1)
    return np.where(has_key, state.log_weights, -np.inf).argmax(axis=1)


def _copy_numbers(rows: Array) -> Array:
    """Number the copies of each hypothesis 0, 1, 2, ..., so that they can take different keys."""
    return np.tril(rows[:, None] == rows, k=-1).sum(axis=1)
