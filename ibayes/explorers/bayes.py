"""Explorers of Bayesian inference and Monte Carlo estimates (sections 3.2-3.3.1)."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from ibayes._types import Array
from ibayes.explorers.framework import Explorer, Stepper, slider
from ibayes.plots.bayes import plot_bayes_rule, plot_monte_carlo, plot_prediction
from ibayes.sampling import example_posterior, gaussian


def explore_bayes_rule() -> Explorer:
    """Set a Gaussian prior against noisy measurements of a position whose true value is 3."""
    grid, noise = np.linspace(-8, 10, 901), np.random.default_rng(0).standard_normal(30)

    def draw(prior_mean: float, prior_spread: float, n: int, sigma: float) -> Figure:
        data = 3 + sigma * noise[:n]
        log_prior = gaussian(prior_mean, prior_spread**2).log_density(grid[:, None])
        errors = np.subtract.outer(data, grid)
        log_likelihood = gaussian(0, sigma**2).log_density(errors.reshape(-1, 1)).reshape(errors.shape).sum(axis=0)
        return plot_bayes_rule(grid, log_prior, log_likelihood, data)

    return Explorer(
        draw,
        prior_mean=slider("prior mean", -3.0, 4.0, 0.0, step=0.25),
        prior_spread=slider("prior deviation", 0.2, 2.0, 1.0, step=0.1),
        n=slider("measurements", 0, len(noise), 3),
        sigma=slider("noise σ", 0.5, 3.0, 2.0, step=0.1),
    )


def explore_prediction() -> Explorer:
    """Widen and skew a posterior, and see the plug-in prediction part from the Bayesian one."""
    return Explorer(
        lambda spread, skew: plot_prediction(example_posterior(spread, skew)),
        spread=slider("width", 0.1, 1.0, 0.6, step=0.05),
        skew=slider("skew", 0.0, 1.0, 0.5, step=0.05),
    )


def explore_monte_carlo() -> Stepper:
    """Draw more and more samples, and watch an estimate of the prediction settle."""
    posterior = example_posterior()

    def run(seed: int) -> Iterator[Array]:
        samples = posterior.sample(5000, seed)
        return (samples[:n] for n in (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000))

    return Stepper(
        run,
        lambda sets, x: plot_monte_carlo(posterior, sets[-1], x),
        {"seed": slider("seed", 0, 20, 1)},
        start=4,
        x=slider("x", 0.0, 10.0, 5.0, step=0.5),
    )
