"""Exercises of notebook 7: the arithmetic of the matching model."""

import numpy as np

from ibayes.course.checking import Exercise, close_to
from ibayes.model.appearance import log_mixture
from ibayes.model.association import next_prior, posterior_association
from ibayes.model.balance import balance_threshold
from ibayes.model.kappa import split_log_kappa


def mixture_of_looks(seed: int = 0) -> Exercise:
    """Add up a node's kernels (4.6) at a steepness that overflows."""
    rng = np.random.default_rng([seed, 71])
    similarities, beta = rng.uniform(0.85, 0.95, (6, 1)) + rng.uniform(0, 0.002, (6, 4)), 1000
    right = log_mixture(similarities, beta)
    mistakes = {
        "That is the best kernel alone; the others add a little.": beta * similarities.max(axis=1),
        "That is the kernels' mean, and (4.6) is their sum.": right - np.log(4),
        "Adding logarithms multiplies the kernels; they should be added.": beta * similarities.sum(axis=1),
    }
    return Exercise(close_to(right, mistakes=mistakes, rtol=1e-6), similarities=similarities, beta=beta)


def seen_or_not(seed: int = 0) -> Exercise:
    """Find the posterior association (4.5) of some nodes."""
    rng = np.random.default_rng([seed, 72])
    similarity, prior = rng.uniform(0.53, 0.67, 6), rng.uniform(0.1, 0.9, 6)
    log_likelihood, log_kappa = 50 * similarity, 30.0
    mistakes = {
        "The prior association is missing.": posterior_association(log_likelihood, 0.5, log_kappa),
        "P goes with the look, and 1 - P with κ.": posterior_association(log_likelihood, 1 - prior, log_kappa),
    }
    judge = close_to(posterior_association(log_likelihood, prior, log_kappa), mistakes=mistakes)
    return Exercise(judge, similarity=similarity, prior=prior, beta=50, log_kappa=log_kappa)


def association_over_time(seed: int = 0) -> Exercise:
    """Run the recursion (4.4) over a node's posterior associations."""
    posteriors = np.random.default_rng([seed, 73]).beta(0.6, 0.3, 5)
    priors = [np.array(0.5)]
    for age, posterior in enumerate(posteriors, 2):
        priors.append(next_prior(priors[-1], posterior, age))
    mistakes = {
        "The first image counts too, with its one half.": posteriors.cumsum() / np.arange(1, 6),
        "Begin with the prior of the third image.": priors[:-1],
    }
    return Exercise(close_to(priors[1:], mistakes=mistakes), posteriors=posteriors)


def loosest_node(seed: int = 0) -> Exercise:
    """Find the smallest sigma for which every node's correct place beats its expected one (4.38)."""
    rng = np.random.default_rng([seed, 74])
    offsets, at_correct, at_expected = rng.normal(0, 4, (8, 2)), rng.uniform(0.8, 0.95, 8), rng.uniform(0.2, 0.7, 8)
    variances = balance_threshold(offsets, 0, at_correct, at_expected) / 50
    mistakes = {
        "That is σ²; take its root.": variances.max(),
        "That serves only the easiest node.": np.sqrt(variances.min()),
        "The Gaussian's factor of 2 is missing.": np.sqrt(2 * variances.max()),
    }
    judge = close_to(np.sqrt(variances.max()), mistakes=mistakes)
    return Exercise(judge, offsets=offsets, at_correct=at_correct, at_expected=at_expected, beta=50)


def kappa_without_labels(seed: int = 0) -> Exercise:
    """Estimate log kappa (4.48) from nodes that nobody has labelled."""
    rng = np.random.default_rng([seed, 75])
    log_gammas = rng.permutation(np.r_[rng.normal(40, 2, 8), rng.normal(18, 3, 22)])
    right, high = split_log_kappa(log_gammas), log_gammas > log_gammas.mean()
    imbalance = np.log((~high).sum() / high.sum())
    mistakes = {
        "That is only where the groups are split.": log_gammas.mean(),
        "The groups differ in size: add that term.": right - imbalance / 2,
        "The ratio of the counts is upside down.": right - imbalance,
    }
    return Exercise(close_to(right, mistakes=mistakes), log_gammas=log_gammas)
