"""The pool of candidate nodes (4.5.1, 4.5.6), and how the node sets draw on it (4.5.5)."""

from dataclasses import replace

import numpy as np

from ibayes._types import Array
from ibayes.matchers.full.kernels import select_kernels
from ibayes.matchers.full.settings import FullSettings
from ibayes.matchers.full.state import FullState, Pool, Sightings
from ibayes.matchers.particles.learning import allowed_pixels, likely_nodes, new_sets, renew_slots
from ibayes.matchers.particles.likelihood import PosedLikelihood
from ibayes.matchers.particles.posterior import NodeSets
from ibayes.model.appearance import add_kernel, mean_jets
from ibayes.model.deformation import squared_distances
from ibayes.model.nodes import penalised_maxima
from ibayes.model.pose import wrap_angle
from ibayes.model.shape import undo_pose

NEAR = (0.3, 1.5)  # a set takes up candidates this far from its nearest node, in units of the candidates' spacing
SAME_POSE = 0.3  # a jet that was stored under one pose serves another within this, in log scale and in radians


def gather_sets(points: Array, settings: FullSettings) -> NodeSets:
    """Give each particle one of the first image's candidates, in slot 0, and those nearest to it."""
    nearest = np.argsort(squared_distances(points, points), axis=1, kind="stable")[:, : settings.max_nodes]
    nodes = np.full((settings.n_particles, settings.max_nodes), -1)
    nodes[:, : nearest.shape[1]] = nearest[np.arange(settings.n_particles) % len(points)]
    return new_sets(nodes, points[nodes], settings)


def remove_nodes(sets: NodeSets, association: Array, threshold: float) -> NodeSets:
    """Empty the slots whose association is below the threshold. A set keeps three nodes, to have a pose."""
    kept = likely_nodes(np.where(sets.used, association, -1), threshold)
    return replace(sets, nodes=np.where(kept, sets.nodes, -1))


def modify_sets(state: FullState, parents: Array, settings: FullSettings, rng: np.random.Generator) -> NodeSets:
    """Return the parents' sets without their unlikely nodes, and with free candidates that lie near the others."""
    sets, pool = state.sets.take(parents), state.pool
    sets = remove_nodes(sets, sets.prior, settings.remove_below)
    free = np.setdiff1d(np.arange(len(pool.ids)), state.sets.nodes)
    if len(free) == 0:
        return sets
    centre, scale, angle = (values[parents] for values in state.latest_poses())
    places = undo_pose(pool.points[free] - centre[:, None], scale, angle)
    distances = _nearest_distances(places, sets.reference, sets.used) / state.spacing
    mismatch = np.hypot(np.log(pool.scale[free] / scale[:, None]), wrap_angle(pool.angle[free] - angle[:, None]))
    suitable = (distances > NEAR[0]) & (distances < NEAR[1]) & (mismatch < SAME_POSE)
    # Nearer candidates are likelier, but copies of a hypothesis must try different ones.
    order = np.argsort(np.where(suitable, distances * rng.exponential(size=distances.shape), np.inf), axis=1)

    turn = np.cumsum(~sets.used, axis=1) - 1  # the first empty slot gets the first choice, and so on
    slots = ~sets.used & (turn < np.minimum(suitable.sum(axis=1, keepdims=True), settings.most_added))
    chosen = np.take_along_axis(order, turn.clip(0, len(free) - 1), axis=1)
    return renew_slots(sets, slots, free[chosen], np.take_along_axis(places, chosen[..., None], axis=1), settings)


def learn_looks(
    pool: Pool, nodes: Array, jets: Array, association: Array, log_weights: Array, settings: FullSettings
) -> tuple[Pool, Array]:
    """Keep the nodes that some set (sets, n) uses, each with its mean jet (4.19) as one more look.

    Also return `nodes` as places in the smaller pool.
    """
    rows, slots = np.nonzero(nodes >= 0)
    kept, places = np.unique(nodes[rows, slots], return_inverse=True)
    table = np.zeros((len(nodes), len(kept), *jets.shape[2:]), jets.dtype)
    seen, shares = np.zeros(table.shape[:2]), np.full(table.shape[:2], -np.inf)
    table[rows, places], seen[rows, places] = jets[rows, slots], association[rows, slots]
    shares[rows, places] = log_weights[rows]
    shares = np.exp(shares - shares.max(axis=0))  # among the sets that have the node, however light they are
    means, is_seen = mean_jets(table, shares * seen), np.average(seen, 0, shares) >= settings.kernel_above

    looks, kernels = [pool.looks[node] for node in kept], [pool.kernels[node] for node in kept]
    for place in np.flatnonzero(is_seen):
        looks[place] = add_kernel(looks[place], means[place], settings.max_kernels)
        kernels[place] = looks[place][select_kernels(looks[place], settings.beta, settings.fewest_kernels)]
    pool = Pool(pool.ids[kept], tuple(looks), tuple(kernels), pool.points[kept], pool.scale[kept], pool.angle[kept])
    return pool, np.where(nodes >= 0, np.searchsorted(kept, nodes), -1)


def refill(pool: Pool, likelihood: PosedLikelihood, best: Sightings, next_id: int, settings: FullSettings) -> Pool:
    """Top the pool up with candidates from the latest image, whose jets are stored under the `best` pose there."""
    features, taken = likelihood.features(), best.points[best.ids >= 0]
    energy, count = features.energy() ** settings.energy_exponent, settings.n_particles - len(pool.ids)
    points = penalised_maxima(
        energy, count, allowed_pixels(energy.shape, settings.margin), taken=taken, features=features
    )
    scale, angle = np.repeat(best.scale, len(points)), np.repeat(best.angle, len(points))
    looks = tuple(likelihood.jets(points, scale, angle)[:, None])
    return Pool(
        np.concatenate([pool.ids, next_id + np.arange(len(points))]),
        pool.looks + looks,
        pool.kernels + looks,
        np.concatenate([pool.points, points]),
        np.concatenate([pool.scale, scale]),
        np.concatenate([pool.angle, angle]),
    )


def _nearest_distances(places: Array, nodes: Array, used: Array) -> Array:
    """Return the distance from each place (sets, m, 2) to the nearest used node (sets, n, 2) of its set."""
    node_terms = np.where(used, (nodes**2).sum(axis=-1), np.inf)[..., None] - 2 * nodes @ places.swapaxes(1, 2)
    return np.sqrt(np.maximum(node_terms.min(axis=1) + (places**2).sum(axis=-1), 0))
