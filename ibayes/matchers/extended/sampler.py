"""Algorithm 5: population Monte Carlo over the nodes' places and the set's scale and angle."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ibayes._types import Array
from ibayes.matchers.extended.settings import ExtendedSettings
from ibayes.matchers.particles.pmc import Step, move_particles, resample_particles, sample_round
from ibayes.matchers.particles.posterior import Particles
from ibayes.model.kappa import split_log_kappa
from ibayes.sampling import normalise_weights

FIRST_EXPONENT = 1 / 3  # the first round only chooses among the starts, and must not leave just one


def sample_posterior(
    start: Step, log_kappas: tuple[float, ...], settings: ExtendedSettings, rng: np.random.Generator
) -> Iterator[Step]:
    """Run steps 2 to 4 until the particles settle. `log_kappas` are the earlier images' estimates."""
    posterior, particles = start.posterior, start.particles
    for count in range(1, settings.max_rounds + 1):
        particles, log_gamma = sample_round(posterior, particles, settings, rng)
        yield replace(start, stage=f"round {count}", particles=particles, posterior=posterior)
        estimate = estimate_log_kappa(log_gamma, particles.log_weights) if settings.kappa == "thesis" else None
        particles = resample_particles(particles, FIRST_EXPONENT if count == 1 else 1.0, rng)
        particles = move_particles(posterior, particles, settings.langevin_step_size, settings.langevin_steps, rng)
        if count == settings.max_rounds or (count > 1 and spread(particles) < settings.settled_variance):
            break
        if estimate is not None:
            posterior = replace(
                posterior, log_kappa=np.full_like(posterior.log_kappa, np.mean([*log_kappas, estimate]))
            )
    yield replace(start, stage="resampled", particles=particles, posterior=posterior)


def estimate_log_kappa(log_gamma: Array, log_weights: Array) -> float:
    """Return (4.47) from each particle's nodes (particles, n), split in two groups, averaged over the particles."""
    return float(normalise_weights(log_weights) @ np.nan_to_num(split_log_kappa(log_gamma, np.nanmedian)))


def spread(particles: Particles) -> float:
    """Return the variance of the nodes' places over equally weighted particles. Associated nodes count most."""
    weights = particles.association.mean(axis=0) + 1e-9
    return float(np.average(particles.points.var(axis=0).mean(axis=-1), weights=weights))
