"""Algorithm 4: match a fixed set of nodes in each image, and learn their looks and their association."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ibayes._types import Array
from ibayes.gabor import GaborBank
from ibayes.matchers.base import Matcher
from ibayes.matchers.basic.posterior import Posterior
from ibayes.matchers.basic.prior import MarginalPrior, PlugInPrior
from ibayes.matchers.basic.settings import THESIS, BasicSettings
from ibayes.matchers.basic.smc import Particles, sample_nodes
from ibayes.matchers.match import Match
from ibayes.model.appearance import add_kernel, mean_jets
from ibayes.model.association import next_prior
from ibayes.model.features import Features, GaborFeatures
from ibayes.model.kappa import split_log_kappa
from ibayes.model.nodes import window_maxima
from ibayes.model.pose import fit_pose
from ibayes.model.windows import search_windows
from ibayes.sampling import normalise_weights, weighted_moments, log_evidence

PIXEL_COVARIANCE = np.eye(2) / 12  # of a point that is known to the nearest pixel


@dataclass(frozen=True, eq=False, repr=False)
class BasicState:
    reference: Array
    kernels: tuple[Array, ...]
    association: Array
    log_kappas: tuple[float, ...]
    matches: tuple[Match, ...]


@dataclass(frozen=True, eq=False, repr=False)
class BasicStep:
    particles: Particles
    posterior: Posterior
    features: Features


class BasicMatcher(Matcher[BasicSettings, BasicState, BasicStep]):
    name = "m1"
    presets: ClassVar[Mapping[str, BasicSettings]] = {"default": BasicSettings(), "thesis": THESIS}
    state_type = BasicState

    def features(self, image: Array) -> Features:
        s = self.settings
        return GaborFeatures.of(image, GaborBank(s.frequency / 2 ** np.linspace(0, 2, s.n_frequencies)), self.n_threads)

    def _start(self, image: Array, mask: Array | None, rng: np.random.Generator) -> BasicState:
        features = self.features(image)
        points = window_maxima(
            features.energy(), (self.settings.node_rows, self.settings.node_columns), mask, gap=self.settings.x_gap
        )
        n = len(points)
        association = np.full(n, 0.5)
        match = Match(np.arange(n), points, np.tile(PIXEL_COVARIANCE, (n, 1, 1)), association, 1.0, 0.0, 0.5, True)
        return BasicState(points, tuple(features.at(points)[:, None]), association, (), (match,))

    def _steps(self, state: BasicState, image: Array, rng: np.random.Generator) -> Iterator[BasicStep]:
        settings, features = self.settings, self.features(image)
        adapted = settings.adapt_kappa and state.log_kappas
        log_kappa = float(np.median(state.log_kappas)) if adapted else settings.kappa_similarity * settings.beta
        if settings.shape_prior == "plug-in":
            shape = PlugInPrior(state.reference, settings.variance, settings.scale_invariant)
        else:
            shape = MarginalPrior(
                state.reference, settings.variance, settings.pose_deviation * settings.scale_invariant
            )
        fields = features.log_likelihood(state.kernels, settings.beta)
        posterior = Posterior(fields, state.association, log_kappa, shape, settings.bounded)
        for particles in sample_nodes(posterior, settings, rng):
            yield BasicStep(particles, posterior, features)

    def _summarise(self, state: BasicState, last: BasicStep) -> Match:
        particles = last.particles
        points, covariances = weighted_moments(particles.points, particles.log_weights)
        association = normalise_weights(particles.log_weights) @ last.posterior.node_association(particles.points)
        pose = fit_pose(state.reference, points, association)
        likely = state.association >= min(0.5, state.association.max())
        score = float(association[likely].mean())
        self.dbg = (score, log_evidence(particles.log_weights), last.posterior.log_kappa, likely.sum())
        return Match(
            np.arange(len(points)),
            points,
            covariances + PIXEL_COVARIANCE,
            association,
            pose.scale,
            pose.angle,
            score,
            score > 0.5,
        )

    def _learn(self, state: BasicState, last: BasicStep, rng: np.random.Generator) -> BasicState:
        match, points = self._summarise(state, last), last.particles.points
        weights = normalise_weights(last.particles.log_weights)
        jets = mean_jets(last.features.at(points), weights[:, None] * last.posterior.node_association(points))
        kernels = tuple(
            add_kernel(k, j, self.settings.max_kernels) if a >= self.settings.x_learn else k
            for k, j, a in zip(state.kernels, jets, match.association)
        )
        association = next_prior(state.association, match.association, len(state.matches) + 1)
        estimates = split_log_kappa(last.posterior.log_associative(match.node_ids, points))
        return BasicState(
            state.reference,
            kernels,
            association,
            (*state.log_kappas, float(weights @ estimates)),
            (*state.matches, match),
        )

    def _history(self, state: BasicState) -> Sequence[Match]:
        return state.matches

    def _object_nodes(self, state: BasicState) -> Array:
        return np.flatnonzero(state.association > self.settings.object_threshold)
