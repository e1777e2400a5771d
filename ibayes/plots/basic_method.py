"""Pictures of the basic method (section 4.3)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ibayes._types import Array
from ibayes.matchers import Match
from ibayes.matchers.basic import BasicStep
from ibayes.matchers.basic.prior import MarginalPrior, PlugInPrior
from ibayes.plots import style
from ibayes.plots.matching_model import draw_node_kinds
from ibayes.sampling import effective_sample_size, normalise_weights


def plot_starting_nodes(image: Array, energy: Array, nodes: Array) -> Figure:
    """Figures 4.4 and 4.6: the nodes of a first image, and the filter energy that they were chosen by."""
    figure, (left, right) = style.panels("ii", height=3.7)
    style.show_field(left, energy, "filter energy: bright is high")
    style.show_image(right, image, f"{len(nodes)} nodes")
    style.draw_points(left, nodes, "white", 14)
    style.draw_points(right, nodes, size=24)
    return figure


def plot_conditional_priors(priors: Mapping[str, PlugInPrior | MarginalPrior], shape: Array, placed: Array) -> Figure:
    """Where each named prior expects the other nodes of a shape (nodes, 2), given those that are `placed`."""
    figure, axes = style.panels("g" * len(priors), height=3.8, legend=True)
    rest = np.flatnonzero(~placed)
    for ax, (name, prior) in zip(axes, priors.items(), strict=True):
        means, variances = prior.conditional(np.tile(shape, (len(rest), 1, 1)), np.tile(placed, (len(rest), 1)), rest)
        inside = np.linalg.norm(means - shape[rest], axis=1) < 2 * np.sqrt(variances)
        style.draw_ellipses(ax, means, variances[:, None, None] * np.eye(2), style.BLUE)
        style.draw_points(ax, shape[placed], label="placed")
        style.draw_points(ax, shape[rest], style.TRUTH, 16, marker="D", label="still to be found")
        ax.set(xlabel="x", ylabel="y", xlim=(-20, 340), ylim=(270, -30), aspect="equal")
        ax.set_title(f"{name}: {inside.sum()} of {len(rest)} within their circle")
    style.legend_below(figure)
    return figure


def plot_smc_step(images: Sequence[Array], step: BasicStep) -> Figure:
    """One step of Algorithm 3: every particle's placed nodes, and the heaviest particle's in both images."""
    figure, (left, right) = style.panels("ii", height=3.7, legend=True)
    particles, reference = step.particles, step.posterior.shape.reference
    best = normalise_weights(particles.log_weights).argmax()
    placed = particles.placed[best]
    sizes = 10 + 45 * step.posterior.node_association(particles.points[best])[placed]
    style.show_image(left, images[0], f"first image: {placed.sum()} of {len(placed)} nodes placed")
    style.draw_points(left, reference[~placed], "white", 10, label="not placed yet")
    style.draw_points(left, reference[placed], size=sizes)
    worth = effective_sample_size(particles.log_weights)
    style.show_image(right, images[1], f"{len(particles.points)} particles, effective sample size {worth:.0f}")
    right.plot(*particles.points[particles.placed].T, ".", color=style.SKY, markersize=5, label="all particles")
    style.draw_points(right, particles.points[best, placed], size=sizes, label="the heaviest; size shows association")
    style.legend_below(figure)
    return figure


def plot_sequence_step(image: Array, matches: Sequence[Match], on_object: Array, n_images: int) -> Figure:
    """The latest of a fixed node set's matches, beside each node's prior association (4.14) after every image."""
    figure, (left, right) = style.panels("ig", height=3.6, legend=True)
    match, counts = matches[-1], np.arange(1, len(matches) + 1)
    verdict = f"score {match.score:.2f}, {'found' if match.found else 'not found'}" if len(matches) > 1 else "the start"
    style.show_image(left, image, f"image {len(matches)}: {verdict}")
    draw_node_kinds(left, match.points, on_object, 5 + 50 * match.association)
    priors = np.cumsum([match.association for match in matches], axis=0) / counts[:, None]
    for nodes, colour in ((~on_object, style.BACKGROUND), (on_object, style.OBJECT)):
        right.add_collection(LineCollection([np.c_[counts, line] for line in priors.T[nodes]], colors=colour, lw=1))
        right.plot(np.full(nodes.sum(), counts[-1]), priors[-1, nodes], ".", color=colour)
    right.set(xlabel="images learnt", ylabel="prior association P", xlim=(0.8, n_images + 0.2), ylim=(0, 1))
    right.locator_params(axis="x", integer=True)
    style.legend_below(figure)
    return figure
