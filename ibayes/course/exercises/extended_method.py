"""Exercises of notebook 9: pose, the scan, and learning a shape."""

import numpy as np

from ibayes.course.checking import Exercise, close_to
from ibayes.model.pose import rotation, scale_and_turn
from ibayes.model.shape import node_variances, undo_pose


def posed_covariance(seed: int = 0) -> Exercise:
    """Carry a node's covariance from the object's frame into an image (4.26)."""
    rng = np.random.default_rng([seed, 91])
    variances, scale, angle = rng.uniform((8, 1), (15, 4)), rng.uniform(1.2, 1.7), rng.uniform(0.2, 0.6)
    turn, own = rotation(angle), np.diag(variances)
    mistakes = {
        "A covariance must be symmetric: turn it on both sides.": scale**2 * turn @ own,
        "Variances grow with the square of the scale.": scale * turn @ own @ turn.T,
        "That turns the other way: see the signs in (4.27).": scale**2 * turn.T @ own @ turn,
    }
    judge = close_to(scale**2 * turn @ own @ turn.T, mistakes=mistakes)
    return Exercise(judge, variances=variances, scale=scale, angle=angle)


def best_quarter_score(seed: int = 0) -> Exercise:
    """Score some placings of a rigid node set as the global move does (4.4.7)."""
    rng = np.random.default_rng([seed, 92])
    similarities = rng.uniform(0.6, 0.85, (5, 20))
    similarities[rng.integers(5)] = rng.permutation(np.r_[rng.uniform(0.9, 1, 5), rng.uniform(0.3, 0.7, 15)])
    ranked = np.sort(similarities, axis=1)
    mistakes = {
        "That is the mean of all nodes, which the background decides.": ranked.mean(axis=1),
        "That is the worst quarter.": ranked[:, :5].mean(axis=1),
    }
    return Exercise(close_to(ranked[:, -5:].mean(axis=1), mistakes=mistakes), similarities=similarities)


def average_shape(seed: int = 0) -> Exercise:
    """Average some posed views into a reference shape (4.28)."""
    rng = np.random.default_rng([seed, 93])
    scales, angles, association = rng.uniform(0.7, 1.5, 3), rng.uniform(-0.4, 0.4, 3), rng.uniform(0.05, 1, (3, 4))
    offsets = scale_and_turn(rng.uniform(-40, 40, (4, 2)) + rng.normal(0, 3, (3, 4, 2)), scales, angles)
    shares, shapes = (association / association.sum(axis=0))[..., None], undo_pose(offsets, scales, angles)
    mistakes = {
        "Undo each view's scale and angle first.": (shares * offsets).sum(axis=0),
        "Weigh each sighting by its association.": shapes.mean(axis=0),
        "That turns the views further, instead of back.": (shares * undo_pose(offsets, scales, -angles)).sum(axis=0),
    }
    judge = close_to((shares * shapes).sum(axis=0), mistakes=mistakes)
    return Exercise(judge, offsets=offsets, scales=scales, angles=angles, association=association)


def learnt_variance(seed: int = 0) -> Exercise:
    """Follow one node's variance (4.33) over a sequence."""
    residuals = np.random.default_rng([seed, 94]).normal(0, 5, 8)
    counts = np.arange(1, 9)
    observed = (residuals**2).cumsum() / counts
    mistakes = {
        "That is the data alone, without the prior.": observed,
        "The mode of the inverse gamma has 2 more in its denominator.": (50 + counts * observed) / (5 + counts),
    }
    judge = close_to(node_variances(observed, counts, 5, 10), mistakes=mistakes)
    return Exercise(judge, residuals=residuals, degrees=5, variance=10)
