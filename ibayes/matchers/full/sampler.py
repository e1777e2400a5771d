"""Algorithm 7: a particle filter over node sets, with rounds of population Monte Carlo in each image."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ibayes._types import Array
from ibayes.matchers.full.pool import modify_sets
from ibayes.matchers.full.settings import FullSettings
from ibayes.matchers.full.state import FullState
from ibayes.matchers.particles.pmc import Step, resample_particles, sample_round


@dataclass(frozen=True, eq=False)
class FullStep(Step):
    """A step in which the particles have node sets of their own, `posterior.sets.take(particles.origin)`.

    Attributes
    ----------
    keys : (particles,) int
        The slot of each starting particle's key node.
    parents : (sets,) int
        The hypothesis of the matcher's state from which each of `posterior.sets` comes.
    """

    keys: Array
    parents: Array


def sample_posterior(
    start: FullStep, state: FullState, settings: FullSettings, rng: np.random.Generator
) -> Iterator[FullStep]:
    """Run steps 2 to 4. The early rounds weed out bad starts; only the last weighs in the earlier images (4.37)."""
    step = start
    n_survivors = math.ceil(settings.survivor_share * settings.n_particles)
    if n_survivors < len(start.start_scores):
        step = replace(
            start, particles=start.particles.take(np.argsort(-start.start_scores, kind="stable")[:n_survivors])
        )
    for count in range(1, settings.n_rounds + 1):
        if count == 2 and state.latest > 0:
            step = _with_modified_sets(step, state, settings, rng)
        particles, _ = sample_round(step.posterior, step.particles, settings, rng)
        if count == settings.n_rounds:
            earlier = state.log_weights[step.parents[particles.origin]]
            particles = replace(particles, log_weights=earlier + particles.log_weights)
        yield replace(step, stage=f"round {count}", particles=particles)
        step = replace(step, stage="resampled", particles=resample_particles(particles, settings.alpha, rng))
    yield step


def _with_modified_sets(step: FullStep, state: FullState, settings: FullSettings, rng: np.random.Generator) -> FullStep:
    """Give each particle a changed copy of its node set. A new node has no say in the pose until it has been drawn."""
    particles, parents = step.particles, step.parents[step.particles.origin]
    sets = modify_sets(state, parents, settings, rng)
    posterior, kept = replace(step.posterior, sets=sets), sets.nodes == state.sets.nodes[parents]
    rigid = posterior.rigid(np.arange(len(parents)), particles.centre, particles.scale, particles.angle)
    points = np.where(kept[..., None], particles.points, rigid.points)
    particles = replace(rigid, points=points, association=particles.association * kept)
    return replace(step, particles=particles, posterior=posterior, parents=parents)
