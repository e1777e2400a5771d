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
from ibayes.sampling import normalise_weights, weighted_moments

PIXEL_COVARIANCE = np.eye(2) / 12  # of a point that is known to the nearest pixel
FIRST_ASSOCIATION = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class BasicState:
    """The object model.

    Attributes
    ----------
    reference : (nodes, 2)
        The nodes in the first image, which are the mean shape.
    kernels : one array (looks, frequencies, orientations) a node
    association : (nodes,)
        The prior association probabilities for the next image (4.14).
    log_kappas : tuple of float
        The estimate (4.47) from each matched image.
    matches : tuple of Match
    """

    reference: Array
    kernels: tuple[Array, ...]
    association: Array
    log_kappas: tuple[float, ...]
    matches: tuple[Match, ...]


@dataclass(frozen=True, eq=False, repr=False)
class BasicStep:
    """The particles after one step of Algorithm 3, the posterior that they sample, and the image's features."""

    particles: Particles
    posterior: Posterior
    features: Features


class BasicMatcher(Matcher[BasicSettings, BasicState, BasicStep]):
    """M1: one fixed node set, placed node by node with sequential Monte Carlo. `BasicSettings` lists its settings.

    The object must stay roughly upright and of one size, and should fill a good part of the image.

    Examples
    --------
    >>> from ibayes.datasets import make_scene
    >>> scene, matcher = make_scene("cat", 4), BasicMatcher(rng=0)
    >>> first, *_, last = (matcher.update(image) for image in scene.images)
    >>> nodes = matcher.object_nodes
    >>> errors = np.linalg.norm(last.points[nodes] - scene.transfer(first.points[nodes]), axis=1)
    >>> bool(np.median(errors) < 2)
    True
    """

    name = "m1"
    presets: ClassVar[Mapping[str, BasicSettings]] = {"default": BasicSettings(), "thesis": THESIS}
    state_type = BasicState

    def features(self, image: Array) -> Features:
        """Describe every pixel of an image at working size. Override this to match with other features."""
        return GaborFeatures.of(image, GaborBank(), self.n_threads)

    def _start(self, image: Array, mask: Array | None, rng: np.random.Generator) -> BasicState:
        """Steps 1 and 2."""
        settings, features = self.settings, self.features(image)
        points = window_maxima(features.energy(), (settings.node_rows, settings.node_columns), mask, gap=settings.gap)
        n = len(points)
        if n == 0:
            raise ValueError("the region is too thin to hold a node: widen it, or set gap=0")
        association = np.full(n, FIRST_ASSOCIATION)
        covariances = np.tile(PIXEL_COVARIANCE, (n, 1, 1))
        match = Match(np.arange(n), points, covariances, association, 1.0, 0.0, FIRST_ASSOCIATION, True)
        return BasicState(points, tuple(features.at(points)[:, None]), association, (), (match,))

    def _steps(self, state: BasicState, image: Array, rng: np.random.Generator) -> Iterator[BasicStep]:
        """Steps 3 to 5."""
        features = self.features(image)
        fields = features.log_likelihood(state.kernels, self.settings.beta)
        log_kappa, shape = self._log_kappa(state), self._shape_prior(state)
        posterior = Posterior(fields, state.association, log_kappa, shape, self.settings.bounded)
        for particles in sample_nodes(posterior, self.settings, rng):
            yield BasicStep(particles, posterior, features)

    def _summarise(self, state: BasicState, last: BasicStep) -> Match:
        """Step 6. The score is the mean association of the nodes that were expected on the object (5.7)."""
        particles = last.particles
        points, covariances = weighted_moments(particles.points, particles.log_weights)
        association = normalise_weights(particles.log_weights) @ last.posterior.node_association(particles.points)
        association = association.clip(max=1)  # the weights' sum can round to just over 1
        pose = fit_pose(state.reference, points, association)
        expected = state.association >= min(FIRST_ASSOCIATION, state.association.max())
        score = float(association[expected].mean())
        found = score > _passing_score(len(state.matches))
        ids, covariances = np.arange(len(points)), covariances + PIXEL_COVARIANCE
        return Match(ids, points, covariances, association, pose.scale, pose.angle, score, found)

    def _learn(self, state: BasicState, last: BasicStep, rng: np.random.Generator) -> BasicState:
        """Step 7, and the next image's association (4.14) and kappa (4.47)."""
        match, posterior, points = self._summarise(state, last), last.posterior, last.particles.points
        weights = normalise_weights(last.particles.log_weights)
        jets = mean_jets(last.features.at(points), weights[:, None] * posterior.node_association(points))
        limit = self.settings.max_kernels
        kernels = tuple(add_kernel(looks, jet, limit) for looks, jet in zip(state.kernels, jets, strict=True))
        association = next_prior(state.association, match.association, len(state.matches) + 1)
        estimates = split_log_kappa(posterior.log_associative(match.node_ids, points))
        log_kappa = float(weights @ np.nan_to_num(estimates, nan=posterior.log_kappa))
        matches = (*state.matches, match)
        return BasicState(state.reference, kernels, association, (*state.log_kappas, log_kappa), matches)

    def _history(self, state: BasicState) -> Sequence[Match]:
        return state.matches

    def _object_nodes(self, state: BasicState) -> Array:
        return np.flatnonzero(state.association > self.settings.object_threshold)

    def _log_kappa(self, state: BasicState) -> float:
        if self.settings.adapt_kappa and state.log_kappas:
            return float(np.median(state.log_kappas))
        return self.settings.kappa_similarity * self.settings.beta

    def _shape_prior(self, state: BasicState) -> PlugInPrior | MarginalPrior:
        settings = self.settings
        if settings.shape_prior == "plug-in":
            return PlugInPrior(state.reference, settings.variance, settings.scale_invariant)
        return MarginalPrior(state.reference, settings.variance, settings.pose_deviation * settings.scale_invariant)


def _passing_score(n_learnt: int) -> float:
    """After one image the score still averages over the background's nodes too, so less is asked of it."""
    return 0.18 if n_learnt == 1 else 0.6
