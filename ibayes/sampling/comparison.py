"""The experiment of 3.3.4, widened: five samplers on a two-dimensional mixture, at equal cost."""

from collections.abc import Iterator

import numpy as np

from ibayes._checks import check_range
from ibayes._types import Array, Seed
from ibayes.sampling.importance import Population, run_particles
from ibayes.sampling.mcmc import gibbs, langevin, metropolis, run_chains
from ibayes.sampling.population import pmc
from ibayes.sampling.proposals import UniformWindow
from ibayes.sampling.sequential import smc
from ibayes.sampling.targets import GaussianMixture, Uniform

THESIS_STEP_SIZE = 10**0.5
THESIS_WINDOWS = tuple(UniformWindow(width) for width in (100, 77.5, 55, 32.5, 10))


def bounding_box(target: GaussianMixture, n_deviations: float = 5.0) -> Uniform:
    """The box that reaches so many standard deviations beyond the mean of every component."""
    reach = n_deviations * np.sqrt(np.diagonal(target.covariances, axis1=1, axis2=2))
    return Uniform((target.means - reach).min(axis=0), (target.means + reach).max(axis=0))


def first_mode_share(target: GaussianMixture, population: Population) -> float:
    """The weight that the particles give to the target's first component: 0.4 for `two_modes`, if they are right."""
    return float(population.average(target.component(population.points) == 0))


def blind_smc(target: GaussianMixture, n_particles: int, rng: Seed = None, alpha: float = 1.0) -> Iterator[Population]:
    """Algorithm 1 on a mixture, proposing each coordinate uniformly across its bounding box."""
    box = bounding_box(target)

    def propose(placed: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        side = Uniform(box.low[placed.shape[1]], box.high[placed.shape[1]])
        component = side.sample(len(placed), rng)
        return component, side.log_density(component)

    def log_density(placed: Array) -> Array:
        return target.marginal(range(placed.shape[1])).log_density(placed)

    return smc(log_density, propose, target.n_dimensions, n_particles, rng, alpha=alpha)


def compare_samplers(target: GaussianMixture, budgets: list[int], rng: Seed = None) -> Iterator[dict[str, Population]]:
    """For each budget, what each sampler gives for that many evaluations of the target.

    A density, a gradient and a conditional draw each cost one. The chains start at the first mode and grow with the
    budget; the particle methods start afresh, knowing only the bounding box.
    """
    check_range("the smallest budget", min(budgets), 5 * target.n_dimensions, np.inf)
    rng = np.random.default_rng(rng)
    start, box = target.means[0], bounding_box(target)
    samplers = {
        "Metropolis": (1, metropolis(target.log_density, start, THESIS_STEP_SIZE, rng)),
        "Gibbs": (target.n_dimensions, gibbs(target.draw_conditional, start, rng)),
        "Langevin": (2, langevin(target.value_and_gradient, start, 2 * THESIS_STEP_SIZE, rng)),
    }
    chains = {name: run_chains(steps, max(budgets) // cost).samples[:, 0] for name, (cost, steps) in samplers.items()}
    for budget in budgets:
        results = {}
        for name, (cost, _) in samplers.items():
            results[name] = Population(chains[name][: budget // cost], np.zeros(budget // cost))
        results["SMC"] = run_particles(blind_smc(target, budget // target.n_dimensions, rng))
        results["PMC"] = run_particles(pmc(target.log_density, box, THESIS_WINDOWS, budget // len(THESIS_WINDOWS), rng))
        yield results
