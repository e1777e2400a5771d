"""What the paper's two priors share: the likelihood of every landmark, learnt from the annotated images."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ibayes._checks import check_range
from ibayes._types import Array
from ibayes.model.deformation import squared_distances
from ibayes.model.pose import Pose
from ibayes.supervised.base import Locator, LocatorSettings, check_count
from ibayes.supervised.fields import Fields, best_nearby, global_move
from ibayes.supervised.likelihood import JetLikelihood, fit_likelihood, measure_jets
from ibayes.supervised.search import SHRINK, key_landmarks
from ibayes.supervised.views import Examples, Layout

OVERVIEW_FREQUENCIES = (math.pi / 2, math.pi / 4)
# A view's pose is never exact, so the jets are also learnt at slightly wrong poses.
JITTERS = (Pose(), Pose(1.06, 0.08), Pose(1.06, -0.08), Pose(0.94, 0.08), Pose(0.94, -0.08))
CUT=2.5
KCUT=2.5
OVERLAP=8.0
KP=0.3

@dataclass(frozen=True, kw_only=True)
class BayesianSettings(LocatorSettings):
    frequencies: tuple[float, ...] = (math.pi / 2, math.pi / 4, math.pi / 8)
    shrinkage: float = 4.0
    energy_damping: float = 4.0
    power: float = 0.5
    n_chains: int = 8
    n_sweeps: int = 30


@dataclass(frozen=True)
class FeatureModel:
    """The layout, the likelihood of each landmark in a view, and that of each key landmark in an overview."""

    layout: Layout
    likelihood: JetLikelihood
    key_likelihood: JetLikelihood


def learn_features(examples: Examples, settings: BayesianSettings) -> FeatureModel:
    """Measure the jets at the annotated landmarks, and fit (4) to them."""
    prior_share = settings.shrinkage / (settings.shrinkage + len(examples.images))
    jets = measure_jets(examples.views(jitters=JITTERS), settings.frequencies)
    key_jets = measure_jets(examples.views(SHRINK, JITTERS), OVERVIEW_FREQUENCIES)[key_landmarks(examples.layout.mean)]
    return FeatureModel(
        examples.layout,
        fit_likelihood(jets, settings.frequencies, prior_share, settings.energy_damping),
        fit_likelihood(key_jets, OVERVIEW_FREQUENCIES, max(prior_share,KP), settings.energy_damping),
    )


def log_likelihoods(model: FeatureModel, view: Array, settings: BayesianSettings) -> Fields:
    layout = model.layout
    distances = model.likelihood.distances(view, layout.corners, layout.side)
    cut = CUT * 12 * len(model.likelihood.frequencies)
    crowd = np.exp(-0.5 * squared_distances(layout.mean, layout.mean) / OVERLAP**2).sum(axis=1)
    powers = (settings.power / crowd).astype(np.float32)[:, None, None]
    return Fields(np.log1p(np.exp(np.clip(0.5 * powers * (cut - distances),-30,60))), layout.corners)


Settings = TypeVar("Settings", bound=BayesianSettings)
Model = TypeVar("Model", bound=FeatureModel)


class BayesianLocator(Locator[Settings, Model]):
    """A locator with the paper's likelihood. A subclass adds a prior and its sampler."""

    def _key_fields(self, model: Model, overview: Array) -> Array:
        return np.maximum(KCUT * 24 - model.key_likelihood.distances(overview), 0)

    def _rate(self, model: Model, view: Array) -> tuple[Array, float]:
        fields = log_likelihoods(model, view, self.settings)
        return global_move(Fields(best_nearby(fields.values, 2), fields.corners), model.layout.mean)
