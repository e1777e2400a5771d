"""Explorers of the matching model and its parameters (sections 4.2 and 4.7)."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from ibayes._types import Array
from ibayes.datasets import Scene, make_scene
from ibayes.explorers.framework import Explorer, choice, slider
from ibayes.gabor import GaborBank
from ibayes.model.features import GaborFeatures
from ibayes.model.kappa import log_gamma
from ibayes.model.nodes import window_maxima
from ibayes.plots import matching_model as pictures

_NODES = {"the eye": (134, 152), "the whiskers": (118, 197), "the outline": (118, 77), "a leaf": (57, 77)}


@cache
def _pair() -> tuple[Scene, GaborFeatures, GaborFeatures]:
    scene = make_scene("cat", 2, rng=1, shift=0.5)
    return scene, GaborFeatures.of(scene.images[0], GaborBank()), GaborFeatures.of(scene.images[1], GaborBank())


def explore_node_posterior() -> Explorer:
    """Move beta, sigma, kappa and the prior association, and see one node's posterior respond."""
    scene, first, second = _pair()
    similarities = {node: second.similarity(first.at(node)) for node in _NODES.values()}

    def draw(node: tuple[int, int], beta: int, sigma: float, level: float, prior: float, offset: int) -> Figure:
        place = scene.transfer(node)
        expected, truth = place + np.multiply(offset, (0.8, 0.6)), place if scene.on_object(node) else None
        field = beta * similarities[node]
        return pictures.plot_node_posterior(
            list(scene.images), np.array(node), field, expected, sigma**2, beta * level, prior, truth
        )

    return Explorer(
        draw,
        node=choice("node on", _NODES),
        offset=slider("shape's error (px)", 0, 20, 8),
        beta=slider("steepness β", 1, 100, 50),
        sigma=slider("deviation σ (px)", 1.0, 12.0, 4.5, step=0.5),
        level=slider("log κ / β", 0.0, 1.0, 0.6, step=0.05),
        prior=slider("prior association P", 0.01, 0.99, 0.5, step=0.01),
    )


def explore_balance() -> Explorer:
    """Trade the likelihood's steepness against the prior's width, on a line."""
    return Explorer(
        lambda beta, sigma, distance: pictures.plot_balance((beta, sigma), distance=distance),
        beta=slider("steepness β", 1, 100, 10),
        sigma=slider("deviation σ (px)", 0.5, 8.0, 2.0, step=0.25),
        distance=slider("shape's error (px)", 0.0, 15.0, 6.0, step=0.5),
    )


def explore_kappa() -> Explorer:
    """Move kappa between the gammas of object nodes and background nodes, and count the mistakes."""
    scene, first, second = _pair()
    nodes = window_maxima(first.energy(), (7, 9), gap=0.5)
    places, on_object = scene.transfer(nodes), scene.on_object(nodes)
    fields = second.log_likelihood(first.at(nodes)[:, None], beta=50)
    inside = ((places >= 0) & (places < fields.shape[:0:-1])).all(axis=1)

    @cache
    def log_gammas(sigma: float) -> Array:
        return log_gamma(fields[inside], places[inside], sigma**2)

    def draw(log_kappa: int, sigma: float) -> Figure:
        image = scene.images[1]
        return pictures.plot_kappa_choice(image, places[inside], log_gammas(sigma), on_object[inside], log_kappa)

    return Explorer(draw, log_kappa=slider("log κ", 0, 50, 18), sigma=choice("deviation σ (px)", [3, 1, 6, 12]))
