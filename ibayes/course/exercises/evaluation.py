"""Exercises of notebook 11: the measures of chapter 5."""

import numpy as np

from ibayes import evaluation
from ibayes.course.checking import Exercise, close_to


def matching_error(seed: int = 0) -> Exercise:
    """Compute the matching error of a sequence from its nodes' places and associations."""
    rng = np.random.default_rng([seed, 1])
    truth, association = rng.uniform(50, 200, (4, 7, 2)), rng.beta(0.8, 0.4, (4, 7))
    points = truth + rng.normal(size=truth.shape) * (1.5 + 15 * (1 - association[..., None]))
    prior = rng.permutation(np.r_[rng.uniform(0.91, 1, 4), rng.uniform(0.2, 0.85, 3)])
    distances, kept = evaluation.point_errors(points, truth), prior > 0.9
    mistakes = {
        "Keep only the object nodes.": evaluation.weighted_error(distances, association),
        "Weight each distance by its association.": distances[:, kept].mean(),
        "Divide by the sum of the weights, not by their number.": (distances * association)[:, kept].mean(),
    }
    judge = close_to(evaluation.weighted_error(distances[:, kept], association[:, kept]), mistakes=mistakes)
    return Exercise(judge, points=points, truth=truth, association=association, prior=prior)


def steepness_needed(seed: int = 0) -> Exercise:
    """Choose beta from measured distances and similarities."""
    rng = np.random.default_rng([seed, 2])
    distance, gain = rng.rayleigh(2.0, 60), rng.normal(0.08, 0.12, 60)
    variance = float(rng.integers(4, 21))
    lambdas = distance**2 / (2 * gain)
    bound = np.percentile(lambdas[lambdas > 0], 75)
    mistakes = {
        "That is beta times the variance.": bound,
        "Leave out the negative values: no beta helps those nodes.": np.percentile(lambdas, 75) / variance,
        "The 2 of the Gaussian's exponent is missing.": 2 * bound / variance,
    }
    return Exercise(close_to(bound / variance, mistakes=mistakes), distance=distance, gain=gain, variance=variance)


def area_with_ties(seed: int = 0) -> Exercise:
    """Compute the area under a ROC curve by counting pairs."""
    rng = np.random.default_rng([seed, 3])
    positive, negative = np.r_[rng.integers(3, 10, 14), 5], np.r_[rng.integers(0, 7, 10), 5]
    mistakes = {
        "A tie counts half, not nothing.": np.mean(positive[:, None] > negative),
        "A tie counts half, not one.": np.mean(positive[:, None] >= negative),
    }
    judge = close_to(evaluation.roc_curve(positive, negative).area, mistakes=mistakes, hint="Compare every pair.")
    return Exercise(judge, positive=positive, negative=negative)


def equal_error_accuracy(seed: int = 0) -> Exercise:
    """Find the threshold at which the two kinds of error are equally common."""
    rng = np.random.default_rng([seed, 4])
    positive, negative = rng.normal(rng.uniform(1, 2.5), 1.5, 200), rng.normal(0, 1, 200)
    curve = evaluation.roc_curve(positive, negative)
    best = np.max(curve.true_positive - curve.false_positive + 1) / 2
    mistakes = {
        "That is the error rate; the thesis reports the accuracy.": 1 - curve.eer_accuracy,
        "That is the best accuracy, where the errors may differ.": best,
    }
    return Exercise(close_to(curve.eer_accuracy, mistakes=mistakes), positive=positive, negative=negative)


def paired_interval(seed: int = 0) -> Exercise:
    """Bootstrap the difference between two methods that saw the same sequences."""
    rng = np.random.default_rng([seed, 5])
    difficulty = rng.lognormal(1.5, 0.5, 20)
    first, second = difficulty + rng.normal(0.6, 0.4, 20), difficulty + rng.normal(0, 0.4, 20)
    draws = rng.integers(20, size=(1000, 20))
    means = (first - second)[draws].mean(axis=1)
    mistakes = {
        "That is the spread of single sequences, not of their mean.": np.percentile(first - second, [2.5, 97.5]),
        "That interval holds 90%: leave out 2.5% at each end.": np.percentile(means, [5, 95]),
    }
    judge = close_to(np.percentile(means, [2.5, 97.5]), mistakes=mistakes, hint="Subtract first, then resample.")
    return Exercise(judge, first=first, second=second, draws=draws)
