"""Algorithm 3: sequential Monte Carlo that places one node after another, each particle in its own order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ibayes._types import Array
from ibayes.matchers.basic.posterior import Posterior
from ibayes.matchers.basic.prior import Gaussians
from ibayes.matchers.basic.settings import BasicSettings
from ibayes.model.deformation import squared_distances
from ibayes.model.windows import Windows, search_windows
from ibayes.sampling import draw_categorical, langevin_move, resample_tempered, select

MAX_RADIUS = 48  # pixels; bounds the cost of a window while the pose is still vague


@dataclass(frozen=True, eq=False, repr=False)
class Particles:
    """Weighted hypotheses about the nodes placed so far.

    Attributes
    ----------
    points : (particles, nodes, 2)
        Whole pixels (x, y); meaningless where a node is not placed.
    placed : (particles, nodes) bool
    first : (particles,) int
        The node that each particle began with.
    log_weights : (particles,)
    """

    points: Array
    placed: Array
    first: Array
    log_weights: Array

    def take(self, indices: Array, log_weights: Array) -> "Particles":
        """Return copies of some particles, with new weights."""
        return Particles(self.points[indices], self.placed[indices], self.first[indices], log_weights)


def sample_nodes(posterior: Posterior, settings: BasicSettings, rng: np.random.Generator) -> Iterator[Particles]:
    """Run Algorithm 3. Yield the particles after each node, and after each closing Gibbs sweep."""
    particles = place_first_node(posterior, settings, rng)
    yield particles
    log_order = _log_order_weights(posterior, settings.locality)
    for _ in range(len(posterior.fields) - 1):
        nodes = draw_categorical(np.where(particles.placed, -np.inf, log_order[particles.first]), rng)
        particles = place_next_node(particles, nodes, posterior, settings, rng)
        particles = reduce_and_resample(particles, settings, rng)
        particles = move_nodes(particles, posterior, settings, rng)
        yield particles
    for _ in range(settings.gibbs_sweeps):
        particles = gibbs_sweep(particles, posterior, settings, rng)
        yield particles


def place_first_node(posterior: Posterior, settings: BasicSettings, rng: np.random.Generator) -> Particles:
    """Step 1: particle j draws node j mod d from its associative likelihood over the whole image."""
    n_nodes, n = len(posterior.fields), settings.n_particles
    whole_image = search_windows(
        posterior.fields,
        np.arange(n_nodes),
        np.zeros((n_nodes, 2)),
        np.inf,
        max(posterior.fields.shape[1:]),
        rng,
        bounded=True,
        n_draws=-(-n // n_nodes),
    )
    turn, nodes = np.divmod(np.arange(n), n_nodes)
    drawn = whole_image.likelihood_draws[nodes, turn]
    log_associative = posterior.log_associative(nodes, drawn)
    log_q = log_associative - whole_image.log_likelihood_sum[nodes]
    log_weights = np.zeros(n) if settings.shortcuts else posterior.log_gain(nodes, log_associative) - log_q
    placed = nodes[:, None] == np.arange(n_nodes)
    return Particles(placed[..., None] * drawn[:, None], placed, nodes, log_weights)


def place_next_node(
    particles: Particles, nodes: Array, posterior: Posterior, settings: BasicSettings, rng: np.random.Generator
) -> Particles:
    """Step 2: each particle draws one more node near the place where its other nodes expect it."""
    expected = posterior.shape.conditional(particles.points, particles.placed, nodes)
    propose = draw_from_mixture if settings.proposal == "mixture" else draw_from_conditional
    drawn, log_factor = propose(nodes, expected, posterior, settings.window_reach, rng)
    points, placed, rows = particles.points.copy(), particles.placed.copy(), np.arange(len(nodes))
    points[rows, nodes], placed[rows, nodes] = drawn, True
    return Particles(points, placed, particles.first, particles.log_weights + log_factor)


def draw_from_conditional(
    nodes: Array, expected: Gaussians, posterior: Posterior, reach: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draw from likelihood times prior itself. Return the pixels and log(likelihood * prior / proposal).

    That ratio is the window's sum whichever pixel is drawn, so no proposal gives more even weights.
    """
    windows = _windows(nodes, expected, expected.variances, posterior, reach, rng)
    drawn, log_sum = _with_floor(nodes, windows, posterior, rng)
    return drawn, log_sum - np.log(2 * np.pi * expected.variances)


def draw_from_mixture(
    nodes: Array, expected: Gaussians, posterior: Posterior, reach: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draw as the thesis does: from the likelihood with probability phi, else from the prior."""
    flat = _windows(nodes, expected, np.inf, posterior, reach, rng)
    from_likelihood, log_likelihood_sum = _with_floor(nodes, flat, posterior, rng)
    bell = _windows(nodes, expected, expected.variances, posterior, reach, rng)
    phi = likelihood_share(log_likelihood_sum - flat.log_bell_sum)
    drawn = select(rng.random(len(nodes)) < phi, from_likelihood, bell.bell_draws[:, 0])

    log_gain = posterior.log_gain(nodes, posterior.log_associative(nodes, drawn))
    log_prior, log_prior_sum = expected.log_density(drawn), bell.log_bell_sum - np.log(2 * np.pi * expected.variances)
    with np.errstate(divide="ignore"):  # phi can be exactly 0 or 1
        log_q = np.logaddexp(np.log(phi) + log_gain - log_likelihood_sum, np.log1p(-phi) + log_prior - log_prior_sum)
    return drawn, log_gain + log_prior - log_q


def likelihood_share(log_mean_gain: Array) -> Array:
    """Return phi of Algorithm 3, from the window's mean likelihood over its floor (1 - P) kappa.

    Examples
    --------
    >>> likelihood_share(np.log([1.01, 2.0, 101.0])).round(6)
    array([0.00995 , 0.632121, 1.      ])
    """
    return -np.expm1(-np.expm1(log_mean_gain.clip(0, 10)))


def reduce_and_resample(particles: Particles, settings: BasicSettings, rng: np.random.Generator) -> Particles:
    """Steps 3 and 4: go on with fewer particles, drawn by weight^alpha."""
    n = len(particles.log_weights)
    size = min(n, max(int(n * settings.reduction), settings.min_particles))
    if settings.shortcuts:
        heaviest = np.argsort(particles.log_weights, kind="stable")[-size:]
        particles = particles.take(heaviest, particles.log_weights[heaviest])
    return particles.take(*resample_tempered(particles.log_weights, settings.alpha, rng=rng, size=size))


def move_nodes(
    particles: Particles, posterior: Posterior, settings: BasicSettings, rng: np.random.Generator
) -> Particles:
    """Step 4: part the copies by Langevin moves, which each placed node accepts or refuses on its own."""
    if settings.langevin_steps == 0:
        return particles
    rows, nodes = np.nonzero(particles.placed)
    means, variances = posterior.shape.separate(particles.points, particles.placed, rng)
    expected = Gaussians(means[rows, nodes], variances[rows, nodes])

    def log_density_and_gradient(points: Array) -> tuple[Array, Array]:
        pixels = np.rint(points)
        log_gain, gradient = posterior.log_gain_and_gradient(nodes, pixels)
        pull = (expected.means - pixels) / expected.variances[:, None]
        return log_gain + expected.log_density(pixels), gradient + pull

    # The density is flat within a pixel, so a node starts anywhere in its own and ends on the nearest.
    start = particles.points[rows, nodes] + rng.uniform(-0.5, 0.5, (len(nodes), 2))
    move = langevin_move(start, log_density_and_gradient, settings.langevin_step_size, settings.langevin_steps, rng=rng)
    points = particles.points.copy()
    points[rows, nodes] = np.rint(move.points)
    return replace(particles, points=points)


def gibbs_sweep(
    particles: Particles, posterior: Posterior, settings: BasicSettings, rng: np.random.Generator
) -> Particles:
    """Draw every node again, given all the others. Unlike a Langevin move, this can jump to another peak."""
    points, n_nodes = particles.points.copy(), len(posterior.fields)
    for node in range(n_nodes if n_nodes > 1 else 0):
        nodes, others = np.full(len(points), node), particles.placed & (np.arange(n_nodes) != node)
        expected = posterior.shape.conditional(points, others, nodes)
        points[:, node], _ = draw_from_conditional(nodes, expected, posterior, settings.window_reach, rng)
    return replace(particles, points=points)


def _log_order_weights(posterior: Posterior, locality: float) -> Array:
    """Return how strongly a particle that began with node i prefers node j next, (i, j)."""
    reference = posterior.shape.reference
    nearness = -squared_distances(reference, reference) / (2 * locality**2) if locality else 0.0
    return np.tile(np.log(posterior.association), (len(reference), 1)) + nearness


def _windows(
    nodes: Array,
    expected: Gaussians,
    variances: Array | float,
    posterior: Posterior,
    reach: float,
    rng: np.random.Generator,
) -> Windows:
    radii = np.minimum(np.ceil(reach * np.sqrt(expected.variances)), MAX_RADIUS)
    return search_windows(posterior.fields, nodes, expected.means, variances, radii, rng, bounded=posterior.bounded)


def _with_floor(nodes: Array, windows: Windows, posterior: Posterior, rng: np.random.Generator) -> tuple[Array, Array]:
    """Add the floor to windows of the associative likelihood: return a draw from (4.13), and the log of its sum."""
    log_gain = posterior.log_gain(nodes, windows.log_likelihood_sum - windows.log_bell_sum)
    on_floor = rng.random(len(nodes)) < np.exp(-log_gain)  # one minus (4.43)
    return select(on_floor, windows.bell_draws[:, 0], windows.likelihood_draws[:, 0]), log_gain + windows.log_bell_sum
