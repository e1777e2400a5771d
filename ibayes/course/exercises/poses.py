"""Exercises of notebook 13: summing a posterior over a grid of poses."""

import math

import numpy as np
from scipy import stats
from scipy.special import logsumexp

from ibayes.course.checking import Exercise, close_to


def integrate_the_nodes(seed: int = 0) -> Exercise:
    """Sum out the positions of three nodes on a line, one node at a time."""
    rng = np.random.default_rng([seed, 131])
    ratios, prior = rng.exponential(size=(3, 40)) ** 2 / 2, rng.uniform(0.3, 0.8, 3).round(2)
    chances = stats.norm.pdf(np.arange(40), rng.uniform(8, 32, (3, 1)), 2)
    chances /= chances.sum(axis=1, keepdims=True)
    terms = 1 - prior[:, None] + prior[:, None] * ratios
    # By brute force, over all 64,000 placings.
    total = np.einsum("i,j,k->", *(chances * terms))
    mistakes = {
        "Return the logarithm.": total,
        "A node may also be unseen: the term 1 - P is missing.": np.log(prior * (chances * ratios).sum(axis=1)).sum(),
        "Average over the positions first, and take the logarithm afterwards.": (chances * np.log(terms)).sum(),
        "That is the best placing. Sum over all of them.": np.log((chances * terms).max(axis=1)).sum(),
    }
    return Exercise(close_to(math.log(total), mistakes=mistakes), ratios=ratios, chances=chances, prior=prior)


def count_the_votes(seed: int = 0) -> Exercise:
    """Shift and add noisy fields to find an object that none of them shows."""
    rng = np.random.default_rng([seed, 132])
    offsets, centre = rng.integers(-12, 13, (40, 2)), np.array([rng.integers(35, 65), rng.integers(15, 30)])
    terms = rng.standard_normal((40, 60, 80))
    terms[np.arange(40), *(centre + offsets).T[::-1]] += 2
    mistakes = {"Return x first: a column, and then a row.": centre[::-1]}
    hint = "The centre c gets terms[i] at c + offsets[i], so roll by minus the offset."
    return Exercise(close_to(centre, mistakes=mistakes, hint=hint), terms=terms, offsets=offsets)


def angle_marginal(seed: int = 0) -> Exercise:
    """Marginalise a grid of poses down to the angle."""
    rng = np.random.default_rng([seed, 133])
    log_joint = 900 + 2 * rng.standard_normal((3, 8, 10, 12))
    summed, best = logsumexp(log_joint, axis=(0, 2, 3)), log_joint.max(axis=(0, 2, 3))
    mistakes = {
        "That takes each angle's best cell. A marginal adds up all its cells.": np.exp(best - logsumexp(best)),
        "Return probabilities, not their logarithms.": summed - logsumexp(summed),
    }
    return Exercise(close_to(np.exp(summed - logsumexp(summed)), mistakes=mistakes), log_joint=log_joint)


def blind_particles(seed: int = 0) -> Exercise:
    """Find how many blind particles it takes to land on the peak."""
    rng = np.random.default_rng([seed, 134])
    n_cells, n_good = int(rng.integers(400, 1200)) * 1000, int(rng.integers(8, 40))
    chance = float(rng.choice([0.9, 0.95, 0.99]))
    needed = math.log(1 - chance) / math.log(1 - n_good / n_cells)
    mistakes = {
        "That gives one hit on average, and leaves over a third of the runs with none.": n_cells / n_good,
        "Chances do not add up: work with the chance that every particle misses.": chance * n_cells / n_good,
    }
    return Exercise(close_to(needed, mistakes=mistakes, rtol=1e-3), n_cells=n_cells, n_good=n_good, chance=chance)
