"""What both methods learn from a match: the nodes' association, shape and variances (Algorithms 6 and 8, step 3)."""

from collections.abc import Sequence

import numpy as np

from ibayes._types import Array
from ibayes.matchers.match import Match
from ibayes.matchers.particles.posterior import NodeSets
from ibayes.matchers.particles.settings import ParticleSettings
from ibayes.model.association import next_prior
from ibayes.model.shape import ShapeRecord, node_variances


def allowed_pixels(shape: tuple[int, ...], margin: int, mask: Array | None = None) -> Array:
    """Return where nodes may be placed: in the mask, and off the border unless that leaves nothing.

    Filters see a mirror image beyond the border, so jets there look alike in any two images.
    """
    mask, inner = np.ones(shape, bool) if mask is None else mask, np.zeros(shape, bool)
    inner[margin : shape[0] - margin, margin : shape[1] - margin] = True
    return mask & inner if (mask & inner).any() else mask


def new_sets(nodes: Array, reference: Array, settings: ParticleSettings) -> NodeSets:
    """Return sets (sets, n) of nodes that have just been placed at `reference`."""
    variance = node_variances(0.0, 0, settings.variance_degrees, settings.variance)
    prior, age = np.full(nodes.shape, settings.initial_association), np.ones(nodes.shape, int)
    return NodeSets(nodes, reference, np.full(reference.shape, variance), prior, age)


def first_record(sets: NodeSets) -> ShapeRecord:
    """Return the record of the first image."""
    return ShapeRecord(sets.reference[:, None], sets.prior[:, None])


def renew_slots(sets: NodeSets, slots: Array, nodes: Array, reference: Array, settings: ParticleSettings) -> NodeSets:
    """Return the sets with new nodes in the `slots` (a mask)."""
    new = new_sets(nodes, reference, settings)
    return NodeSets(
        np.where(slots, new.nodes, sets.nodes),
        np.where(slots[..., None], new.reference, sets.reference),
        np.where(slots[..., None], new.variances, sets.variances),
        np.where(slots, new.prior, sets.prior),
        np.where(slots, new.age, sets.age),
    )


def learn_sets(
    sets: NodeSets, record: ShapeRecord, shapes: Array, association: Array, settings: ParticleSettings
) -> tuple[NodeSets, ShapeRecord]:
    """Update (4.4), (4.28) and (4.33) with where the nodes were seen. `shapes` have their pose undone."""
    record = record.added(shapes, association, settings.shape_memory)
    reference, observed = record.fit()
    n_matches = np.minimum(sets.age, settings.shape_memory)[..., None]
    variances = node_variances(observed, n_matches, settings.variance_degrees, settings.variance)
    prior = next_prior(sets.prior, association, sets.age + 1)
    return NodeSets(sets.nodes, reference, variances, prior, sets.age + 1), record


def usual_pose(history: Sequence[Match]) -> tuple[float, float]:
    """Return the object's mean scale and angle so far, around which the next image is searched (4.4.4)."""
    scales, angles = np.array([(match.scale, match.angle) for match in history if match.found]).T
    return float(np.exp(np.log(scales).mean())), float(np.angle(np.exp(1j * angles).sum()))


def likely_nodes(prior: Array, threshold: float, fewest: int = 3) -> Array:
    """Return which nodes (..., n) have an association of at least `threshold`; if few do, the likeliest."""
    ranks = np.argsort(np.argsort(-prior, axis=-1, kind="stable"), axis=-1)
    return (prior >= threshold) | (ranks < fewest)
