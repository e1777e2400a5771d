"""Algorithm 6: match one node set under any scale and a small turn, learn its shape, and move its worst nodes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ibayes._types import Array
from ibayes.matchers.base import Matcher
from ibayes.matchers.extended.sampler import estimate_log_kappa, sample_posterior
from ibayes.matchers.extended.settings import THESIS, ExtendedSettings
from ibayes.matchers.extended.start import global_move
from ibayes.matchers.match import Match
from ibayes.matchers.particles.learning import (
    allowed_pixels,
    first_record,
    learn_sets,
    likely_nodes,
    new_sets,
    renew_slots,
    usual_pose,
)
from ibayes.matchers.particles.likelihood import PosedLikelihood
from ibayes.matchers.particles.pmc import Step
from ibayes.matchers.particles.posterior import (
    NodePosteriors,
    NodeSets,
    Particles,
    Posterior,
    first_match,
    with_new_nodes,
)
from ibayes.matchers.particles.settings import LEAST_SPACING
from ibayes.model.appearance import add_kernel, mean_jets
from ibayes.model.features import GaborFeatures
from ibayes.model.nodes import hull_mask, penalised_maxima, window_maxima
from ibayes.model.pose import wrap_angle
from ibayes.model.shape import ShapeRecord, undo_pose
from ibayes.sampling import weighted_moments

N_SUMMARISED = 8  # particles at whose poses the nodes' posteriors are worked out in full
KAPPA_SIMILARITY = 0.5  # the thesis's first round has kappa = exp(0.5 beta)


@dataclass(frozen=True, eq=False, repr=False)
class ExtendedState:
    """The extended method's object model.

    Attributes
    ----------
    ids : (n,) int
        The node in each slot. A relocated node gets a new id.
    kernels : one array (kernels, frequencies, orientations) a slot
    sets : NodeSets
        The one node set: reference shape, variances and prior association, each with a first axis of length 1.
    record : ShapeRecord
    log_kappas : tuple of float
        The estimate (4.47) from each learnt image.
    matches : tuple of Match
    """

    ids: Array
    kernels: tuple[Array, ...]
    sets: NodeSets
    record: ShapeRecord
    log_kappas: tuple[float, ...]
    matches: tuple[Match, ...]


class ExtendedMatcher(Matcher[ExtendedSettings, ExtendedState, Step]):
    """The thesis's extended method, M2. Its keywords are the fields of `ExtendedSettings`.

    Examples
    --------
    >>> from ibayes.datasets import make_scene
    >>> scene, matcher = make_scene("sign", 3), ExtendedMatcher(rng=0)
    >>> scales = [matcher.update(image).scale for image in scene.images]
    >>> np.allclose(scales, scene.scales, rtol=0.05)
    True
    """

    name = "m2"
    presets: ClassVar[Mapping[str, ExtendedSettings]] = {"default": ExtendedSettings(), "thesis": THESIS}
    state_type = ExtendedState

    def _start(self, image: Array, mask: Array | None, rng: np.random.Generator) -> ExtendedState:
        features = GaborFeatures.of(image, self.settings.bank, self.n_threads)
        mask = allowed_pixels(image.shape, self.settings.margin, mask)
        points = window_maxima(
            features.energy(), _window_grid(mask, self.settings.n_nodes), mask, gap=0, pull=self.settings.pull
        )
        ids = np.arange(len(points))
        sets = new_sets(ids[None], points[None], self.settings)
        match = first_match(ids, points, self.settings.initial_association)
        return ExtendedState(ids, tuple(features.at(points)[:, None]), sets, first_record(sets), (), (match,))

    def _steps(self, state: ExtendedState, image: Array, rng: np.random.Generator) -> Iterator[Step]:
        settings, (scale, angle) = self.settings, usual_pose(state.matches)
        scales = scale * np.array(settings.scales if settings.scale_invariant else [1.0])
        likelihood = PosedLikelihood(image, state.kernels, settings, self.n_threads)
        log_background = likelihood.log_background(scale, np.array([angle]))
        fixed = np.full(len(state.ids), KAPPA_SIMILARITY * settings.beta)
        posterior = Posterior(
            likelihood, state.sets, log_background if settings.kappa == "image" else fixed, log_background
        )
        particles, scores = global_move(posterior, scales, angle + np.array(settings.angles), settings)
        start = Step("start", particles, posterior, scores)
        yield start
        yield from sample_posterior(start, state.log_kappas, settings, rng)

    def _summarise(self, state: ExtendedState, last: Step) -> Match:
        return self._report(state, last, *_look_closely(last))

    def _report(self, state: ExtendedState, last: Step, particles: Particles, nodes: NodePosteriors) -> Match:
        points, scatter = weighted_moments(nodes.points, particles.log_weights)
        association = nodes.association.mean(axis=0)
        evidence = float(last.posterior.log_evidence(particles.origin, nodes.log_gamma).mean())
        score = evidence if self.settings.score == "evidence" else float(association.mean())
        covariances, pose = nodes.covariances.mean(axis=0) + scatter, _mean_pose(particles)[1:]
        return Match(state.ids, points, covariances, association, *pose, score, evidence > self.settings.found_above)

    def _learn(self, state: ExtendedState, last: Step, rng: np.random.Generator) -> ExtendedState:
        settings, (particles, nodes) = self.settings, _look_closely(last)
        match, likelihood = self._report(state, last, particles, nodes), last.posterior.likelihood
        if not (match.found or settings.learn_when_lost):
            return replace(state, matches=(*state.matches, match))

        jets = likelihood.jets(nodes.peaks, particles.scale[:, None], particles.angle[:, None])
        kernels = tuple(
            add_kernel(old, jet, settings.max_kernels) if seen >= settings.kernel_above else old
            for old, jet, seen in zip(state.kernels, mean_jets(jets, nodes.association), match.association, strict=True)
        )
        centre = _mean_pose(particles)[0]
        shape = undo_pose(nodes.peaks.mean(axis=0) - centre, match.scale, match.angle)
        sets, record = learn_sets(state.sets, state.record, shape[None], match.association[None], settings)
        log_kappas = (*state.log_kappas, estimate_log_kappa(nodes.log_gamma, particles.log_weights))
        learnt = ExtendedState(state.ids, kernels, sets, record, log_kappas, (*state.matches, match))
        return relocate_nodes(learnt, likelihood, centre, settings)

    def _history(self, state: ExtendedState) -> Sequence[Match]:
        return state.matches

    def _object_nodes(self, state: ExtendedState) -> Array:
        return state.ids[state.sets.prior[0] > self.settings.object_threshold]


def relocate_nodes(
    state: ExtendedState, likelihood: PosedLikelihood, centre: Array, settings: ExtendedSettings
) -> ExtendedState:
    """Replace the least likely nodes by new ones inside the hull of the likely ones, in the latest image (4.4.5)."""
    match, prior = state.matches[-1], state.sets.prior[0]
    likely = likely_nodes(prior, settings.relocate_below)
    worst = np.argsort(prior, kind="stable")[: min(settings.most_relocated, (~likely).sum())]
    if len(worst) == 0:
        return state
    energy = likelihood.features().energy()
    hull = allowed_pixels(energy.shape, settings.margin, hull_mask(match.points[likely], energy.shape))
    points = penalised_maxima(energy, len(worst), hull, taken=match.points[likely])
    slots, new_ids = worst[: len(points)], state.ids.max() + 1 + np.arange(len(points))

    ids, kernels, reference = state.ids.copy(), list(state.kernels), state.sets.reference.copy()
    ids[slots], reference[0, slots] = new_ids, undo_pose(points - centre, match.scale, match.angle)
    for slot, jet in zip(slots, likelihood.jets(points, match.scale, match.angle), strict=True):
        kernels[slot] = jet[None]
    moved = (ids != state.ids)[None]
    sets = renew_slots(state.sets, moved, state.sets.nodes, reference, settings)
    matches = (*state.matches[:-1], with_new_nodes(match, new_ids, points, settings.initial_association))
    record = state.record.restarted(moved, reference, settings.initial_association)
    return ExtendedState(ids, tuple(kernels), sets, record, state.log_kappas, matches)


def _window_grid(mask: Array, n_nodes: int) -> tuple[int, int]:
    """Return the rows and columns of about `n_nodes` square windows in the mask's bounding box."""
    height, width = (np.ptp(np.flatnonzero(mask.any(axis=axis))) + 1 for axis in (1, 0))
    side = max(math.sqrt(height * width / n_nodes), LEAST_SPACING)
    return max(round(height / side), 1), max(round(width / side), 1)


def _look_closely(last: Step) -> tuple[Particles, NodePosteriors]:
    """Return a few of the equally weighted particles, and the nodes' posteriors at their poses."""
    n = len(last.particles.origin)
    particles = last.particles.take(np.arange(0, n, math.ceil(n / N_SUMMARISED)))
    return particles, last.posterior.given_pose(particles)


def _mean_pose(particles: Particles) -> tuple[Array, float, float]:
    angle = particles.angle[0] + wrap_angle(particles.angle - particles.angle[0]).mean()
    return particles.centre.mean(axis=0), float(particles.scale.mean()), float(angle)
