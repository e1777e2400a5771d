"""Algorithm 8: carry many hypotheses about which nodes are the object, and let later images decide among them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ibayes._types import Array
from ibayes.matchers.base import Matcher
from ibayes.matchers.full.pool import gather_sets, learn_looks, refill, remove_nodes
from ibayes.matchers.full.sampler import FullStep, sample_posterior
from ibayes.matchers.full.settings import THESIS, FullSettings
from ibayes.matchers.full.start import start_particles
from ibayes.matchers.full.state import FullState, Past, Placed, Pool, Sightings
from ibayes.matchers.match import Match
from ibayes.matchers.particles.learning import allowed_pixels, first_record, learn_sets, usual_pose
from ibayes.matchers.particles.likelihood import PosedLikelihood
from ibayes.matchers.particles.posterior import NodePosteriors, Particles, Posterior
from ibayes.matchers.particles.settings import LEAST_SPACING
from ibayes.model.features import GaborFeatures
from ibayes.model.kappa import root_median_log_kappa
from ibayes.model.nodes import penalised_maxima
from ibayes.model.shape import undo_pose
from ibayes.sampling import normalise_weights

UPRIGHT_TURNS = np.radians([-12, 0, 12])
ALL_ROUND = np.arange(12) * math.tau / 12  # the angles over which a node's background likelihood is averaged
KAPPA_SIMILARITY = 0.1  # the thesis's second image has kappa = exp(0.1 beta)


class FullMatcher(Matcher[FullSettings, FullState, FullStep]):
    """The thesis's full method, M3. Its keywords are the fields of `FullSettings`.

    Examples
    --------
    >>> from ibayes.datasets import make_scene
    >>> scene, matcher = make_scene("puzzle", 3), FullMatcher(rng=0)
    >>> [matcher.update(image).found for image in scene.images]
    [True, True, True]
    >>> np.allclose([match.angle for match in matcher.history], scene.angles, atol=0.05)
    True
    """

    name = "m3"
    presets: ClassVar[Mapping[str, FullSettings]] = {"default": FullSettings(), "thesis": THESIS}
    state_type = FullState

    def _start(self, image: Array, mask: Array | None, rng: np.random.Generator) -> FullState:
        settings, mask = self.settings, allowed_pixels(image.shape, self.settings.margin, mask)
        features = GaborFeatures.of(image, settings.bank, self.n_threads)
        count = min(settings.n_particles, math.ceil(mask.sum() / LEAST_SPACING**2))
        points = penalised_maxima(features.energy() ** settings.energy_exponent, count, mask, features=features)
        ids, looks = np.arange(len(points)), tuple(features.at(points)[:, None])
        pool = Pool(ids, looks, looks, points, np.ones(len(ids)), np.zeros(len(ids)))
        sets, n = gather_sets(points, settings), settings.n_particles
        past, log_kappa = Past((), np.empty((n, 0), int), (Placed(ids, points),)), KAPPA_SIMILARITY * settings.beta
        spacing = max(math.sqrt(allowed_pixels(image.shape, settings.margin).sum() / n), LEAST_SPACING)
        return FullState(pool, sets, first_record(sets), np.zeros(n), past, 0, spacing, log_kappa)

    def _steps(self, state: FullState, image: Array, rng: np.random.Generator) -> Iterator[FullStep]:
        settings, kernels, (scale, angle) = self.settings, state.pool.kernels, usual_pose(self._history(state))
        scales = scale * np.array(settings.scales if settings.scale_invariant else [1.0])
        angles = angle + UPRIGHT_TURNS if settings.upright else np.linspace(0, math.pi, settings.n_angles // 2, False)
        likelihood = PosedLikelihood(image, kernels, settings, self.n_threads)
        log_background = likelihood.log_background(scale, np.array([angle]) if settings.upright else ALL_ROUND)
        log_kappa = log_background if settings.kappa == "image" else np.full(len(kernels), state.log_kappa)
        posterior = Posterior(likelihood, state.sets, log_kappa, log_background)
        particles, keys, scores = start_particles(state, posterior, scales, angles, settings)
        start = FullStep("start", particles, posterior, scores, keys, particles.origin)
        yield start
        yield from sample_posterior(start, state, settings, rng)

    def _summarise(self, state: FullState, last: FullStep) -> Match:
        best = last.particles.take([last.particles.log_weights.argmax()])
        return self._sight(state, last.posterior, best)[0].match(0)

    def _sight(self, state: FullState, posterior: Posterior, particles: Particles) -> tuple[Sightings, NodePosteriors]:
        """Return what each particle sees at its pose."""
        nodes, slots = posterior.given_pose(particles), posterior.sets.nodes[particles.origin]
        score = evidence = posterior.log_evidence(particles.origin, nodes.log_gamma)
        if self.settings.score == "thesis":
            score = posterior.log_density(particles.origin, particles.points, particles.scale, particles.angle)[0]
        ids, found = np.where(slots >= 0, state.pool.ids[slots], -1), evidence > self.settings.found_above
        pose = particles.centre, particles.scale, particles.angle
        return Sightings(ids, nodes.points, nodes.covariances, nodes.association, *pose, score, found), nodes

    def _learn(self, state: FullState, last: FullStep, rng: np.random.Generator) -> FullState:
        settings, likelihood = self.settings, last.posterior.likelihood
        # Resampling made copies, which need working out only once.
        _, first, copies = np.unique(last.particles.centre, axis=0, return_index=True, return_inverse=True)
        particles, log_weights = last.particles.take(first), last.particles.log_weights
        seen, nodes = self._sight(state, last.posterior, particles)
        best = seen.take([copies[log_weights.argmax()]])
        if not (best.found[0] or settings.learn_when_lost):
            return self._pass_over(state, last, best)

        sets, parents = last.posterior.sets.take(particles.origin), last.parents[particles.origin]
        is_new = sets.nodes != state.sets.nodes[parents]
        record = state.record.take(parents).restarted(is_new, sets.reference, sets.prior)
        shapes = undo_pose(nodes.peaks - seen.centre[:, None], seen.scale, seen.angle)
        sets, record = learn_sets(sets, record, shapes, nodes.association, settings)
        if state.latest == 0:
            sets = remove_nodes(sets, nodes.association, settings.second_image_threshold)

        jets = likelihood.at(np.maximum(sets.nodes, 0), nodes.peaks, seen.scale, seen.angle).jets
        totals = particles.log_weights + np.log(np.bincount(copies))
        kept, places = learn_looks(state.pool, sets.nodes, jets, nodes.association, totals, settings)
        pool, n_kept = refill(kept, likelihood, best, state.past.next_id, settings), len(kept.ids)
        return FullState(
            pool,
            replace(sets, nodes=places).take(copies),
            record.take(copies),
            log_weights - log_weights.max(),
            state.past.added(parents[copies], seen, copies, Placed(pool.ids[n_kept:], pool.points[n_kept:])),
            len(state.past.placed),
            state.spacing,
            _next_log_kappa(nodes.log_gamma, totals),
        )

    def _pass_over(self, state: FullState, last: FullStep, best: Sightings) -> FullState:
        """Learn nothing from an image without the object. Every hypothesis notes the best pose as its guess."""
        _, first, copies = np.unique(state.sets.nodes, axis=0, return_index=True, return_inverse=True)
        posterior, same = replace(last.posterior, sets=state.sets), best.take(np.zeros_like(first))
        seen, _ = self._sight(state, posterior, posterior.rigid(first, same.centre, same.scale, same.angle))
        seen, nothing = replace(seen, score=same.score, found=same.found), Placed(np.empty(0, int), np.empty((0, 2)))
        every, guess = np.arange(len(copies)), last.parents[last.particles.origin[last.particles.log_weights.argmax()]]
        log_weights = state.log_weights + 1e-9 * (every == guess)  # among equals, the guess's own set is reported
        return replace(state, log_weights=log_weights, past=state.past.added(every, seen, copies, nothing))

    def _history(self, state: FullState) -> Sequence[Match]:
        return state.past.matches(state.best, self.settings.initial_association)

    def _object_nodes(self, state: FullState) -> Array:
        best = state.sets.take(state.best)
        return state.pool.ids[best.nodes[best.used & (best.prior > self.settings.object_threshold)]]


def _next_log_kappa(log_gamma: Array, log_weights: Array) -> float:
    """Return the root of the median gamma (4.7.2) of the nodes in the image, averaged over the particles."""
    inside = (values[np.isfinite(values)] for values in log_gamma)
    estimates = [root_median_log_kappa(values) if len(values) else 0.0 for values in inside]
    return float(normalise_weights(log_weights) @ estimates)
