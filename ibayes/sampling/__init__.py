"""Chapter 3: Monte Carlo methods for any vectorised log density.

A target is a function from points (n, d) to n log densities, known up to a constant. Every sampler is an iterator
that yields its state after each step: `run_chains` collects a Markov chain's, and `run_particles` returns a particle
method's last.
"""

from ibayes.sampling.bayes import grid_posterior, predictive_density
from ibayes.sampling.comparison import (
    THESIS_STEP_SIZE,
    THESIS_WINDOWS,
    blind_smc,
    bounding_box,
    compare_samplers,
    first_mode_share,
)
from ibayes.sampling.densities import Distribution
from ibayes.sampling.diagnostics import autocorrelation, autocorrelation_time, effective_chain_size, r_hat
from ibayes.sampling.importance import Population, importance_sample, importance_steps, run_particles
from ibayes.sampling.mcmc import (
    Chains,
    ChainStep,
    conditional_on_grid,
    gibbs,
    langevin,
    metropolis,
    metropolis_hastings,
    run_chains,
)
from ibayes.sampling.moves import Move, langevin_move, metropolis_accept, select
from ibayes.sampling.population import pmc
from ibayes.sampling.proposals import GaussianStep, LocalProposal, UniformWindow
from ibayes.sampling.resampling import SCHEMES, draw_categorical, resample, resample_tempered
from ibayes.sampling.sequential import smc
from ibayes.sampling.targets import GaussianMixture, Uniform, example_posterior, gaussian, two_modes
from ibayes.sampling.weights import (
    WeightError,
    effective_sample_size,
    log_evidence,
    log_sum_exp,
    normalise_weights,
    weighted_moments,
)

__all__ = [
    "SCHEMES",
    "THESIS_STEP_SIZE",
    "THESIS_WINDOWS",
    "ChainStep",
    "Chains",
    "Distribution",
    "GaussianMixture",
    "GaussianStep",
    "LocalProposal",
    "Move",
    "Population",
    "Uniform",
    "UniformWindow",
    "WeightError",
    "autocorrelation",
    "autocorrelation_time",
    "blind_smc",
    "bounding_box",
    "compare_samplers",
    "conditional_on_grid",
    "draw_categorical",
    "effective_chain_size",
    "effective_sample_size",
    "example_posterior",
    "first_mode_share",
    "gaussian",
    "gibbs",
    "grid_posterior",
    "importance_sample",
    "importance_steps",
    "langevin",
    "langevin_move",
    "log_evidence",
    "log_sum_exp",
    "metropolis",
    "metropolis_accept",
    "metropolis_hastings",
    "normalise_weights",
    "pmc",
    "predictive_density",
    "r_hat",
    "resample",
    "resample_tempered",
    "run_chains",
    "run_particles",
    "select",
    "smc",
    "two_modes",
    "weighted_moments",
]
