"""Exercises of notebook 8: the steps of the basic method."""

import numpy as np

from ibayes.course.checking import Exercise, close_to
from ibayes.matchers.basic.prior import PlugInPrior
from ibayes.matchers.basic.smc import likelihood_share
from ibayes.model.appearance import mean_jets
from ibayes.model.nodes import window_maxima


def strongest_pixels(seed: int = 0) -> Exercise:
    """Choose one node in each window of an energy map (4.3.1)."""
    energy = np.random.default_rng([seed, 81]).random((20, 30))
    nodes = window_maxima(energy, (2, 3), gap=0)
    mistakes = {
        "Points are (x, y): the column comes first.": nodes[:, ::-1],
        "Those are places within each window; add the window's corner.": nodes % 10,
    }
    return Exercise(close_to(nodes, mistakes=mistakes, hint="Take the windows in reading order."), energy=energy)


def expect_next_node(seed: int = 0) -> Exercise:
    """Predict a node's place from the placed ones (4.24)."""
    rng = np.random.default_rng([seed, 82])
    reference = rng.uniform(0, 100, (5, 2))
    shape = rng.uniform(1.2, 1.5) * reference + rng.uniform(20, 60, 2) + rng.normal(0, 2, (5, 2))
    right, unscaled = (
        PlugInPrior(reference, 20, scaled).conditional(shape[None], np.arange(5)[None] < 4, np.array([4])).means[0]
        for scaled in (True, False)
    )
    hint = "Centres and spreads are over the four placed nodes only, in both images."
    judge = close_to(right, mistakes={"The scale (4.23) is missing.": unscaled}, hint=hint)
    return Exercise(judge, reference=reference, placed=shape[:4])


def trust_in_the_window(seed: int = 0) -> Exercise:
    """Find Algorithm 3's phi for some windows."""
    rng = np.random.default_rng([seed, 83])
    associative = rng.exponential(size=(4, 25)) * np.array([[1.0], [20.0], [80.0], [300.0]])
    prior, kappa = round(rng.uniform(0.2, 0.4), 2), 50.0
    gain = associative.mean(axis=1) / kappa
    mistakes = {
        "The floor is (1 - P) κ, and the peaks count with P.": likelihood_share(np.log1p(gain)),
        "That is the share of the prior.": 1 - likelihood_share(np.log1p(gain * prior / (1 - prior))),
    }
    judge = close_to(likelihood_share(np.log1p(gain * prior / (1 - prior))), mistakes=mistakes)
    return Exercise(judge, associative=associative, prior=prior, kappa=kappa)


def next_kernel(seed: int = 0) -> Exercise:
    """Average the particles' jets into a node's new kernel (4.19)."""
    rng = np.random.default_rng([seed, 84])
    jets = rng.uniform(0.2, 1, (8, 6)) * np.exp(1j * rng.normal(np.pi, 0.5, (8, 6)))
    weights, association = rng.dirichlet(np.ones(8)), rng.random(8)
    shares = weights * association / (weights @ association)
    mistakes = {
        "Phases near π and -π are neighbours, but average to 0: take the mean of the complex numbers.": (
            shares @ np.abs(jets) * np.exp(1j * shares @ np.angle(jets))
        ),
        "A particle that did not see the node should not count.": weights @ jets,
        "Divide by the sum of the weights that you used.": (weights * association) @ jets,
    }
    judge = close_to(mean_jets(jets[:, None], shares[:, None])[0], mistakes=mistakes)
    return Exercise(judge, jets=jets, weights=weights, association=association)
