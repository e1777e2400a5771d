"""Pictures of Markov chains and particle methods (sections 3.3.2-3.3.4)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ibayes._types import Array
from ibayes.plots import style
from ibayes.sampling import (
    ChainStep,
    GaussianMixture,
    Population,
    bounding_box,
    first_mode_share,
    normalise_weights,
)

_MOST_DOTS = 2000


def plot_chains(target: GaussianMixture, chains: Mapping[str, Array]) -> Figure:
    """Figure 3.4: the samples (n, 2) of each named chain, over the logarithm of the target."""
    figure, axes = style.panels("g" * len(chains), height=3.2, legend=True)
    for ax, (name, samples) in zip(axes, chains.items(), strict=True):
        _draw_target(ax, target, name)
        ax.plot(*samples.T, ".", color=style.BLUE, markersize=2, label="sample")
        style.draw_points(ax, samples[0], style.SKY, 70, label="start")
    style.legend_below(figure)
    return figure


def plot_chain_steps(target: GaussianMixture, start: Array, steps: Sequence[ChainStep]) -> Figure:
    """The path of the first chain with its refused proposals, and its first coordinate over time."""
    figure, (plane, trace) = style.panels("gg", height=3.7, shares=(5, 4), legend=True)
    path = np.array([start, *(step.points[0] for step in steps)])
    proposals, accepted = np.array([step.proposals[0] for step in steps]), np.array([s.accepted[0] for s in steps])
    _draw_target(plane, target, f"step {len(steps)}: {'accepted' if accepted[-1] else 'refused'}")
    plane.plot(*proposals[~accepted].T, "x", color=style.RED, markersize=4, label="refused")
    plane.plot(*path.T, ".-", color=style.BLUE, markersize=4, linewidth=0.6, label="chain")
    plane.plot(*np.c_[path[-2], proposals[-1]], color=style.ORANGE, linewidth=2.5, label="last proposal")
    style.draw_points(plane, path[-1], style.ORANGE, 45, label="now")
    trace.plot(path[:, 0], color=style.BLUE, linewidth=1)
    trace.set(xlabel="step", ylabel="x₁", xlim=(0, max(len(steps), 20)), ylim=plane.get_xlim())
    trace.set_title(f"{accepted.mean():.0%} accepted")
    style.legend_below(figure)
    return figure


def plot_step_sizes(step_sizes: Array, acceptance: Mapping[str, Array], times: Mapping[str, Array]) -> Figure:
    """The acceptance rate and the autocorrelation time of named samplers, over the first so many step sizes."""
    figure, (left, right) = style.panels("gg", height=2.8, legend=True)
    for name, line in zip(acceptance, ("o-", "s--", "D-."), strict=False):
        left.semilogx(step_sizes[: len(times[name])], acceptance[name], line, markersize=4, label=name)
        right.loglog(step_sizes[: len(times[name])], times[name], line, markersize=4)
    left.set(xlabel="step size", ylabel="share accepted", ylim=(0, 1.05))
    right.set(xlabel="step size", ylabel="autocorrelation time (steps)")
    for axis, ticks in [(left.xaxis, step_sizes), (right.xaxis, step_sizes), (right.yaxis, np.array([10, 30, 100]))]:
        axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
        axis.set_ticks([], minor=True)
    style.legend_below(figure)
    return figure


def plot_importance(target: GaussianMixture, proposal: GaussianMixture, population: Population) -> Figure:
    """A 1-D target and proposal, and the weight (3.12) of each particle."""
    figure, (left, right) = style.panels("gg", legend=True)
    grid, points, n = np.linspace(-6, 16, 300)[:, None], population.points[:, 0], len(population.points)
    left.plot(grid, np.exp(target.log_density(grid)), color=style.BLUE, label="target p")
    left.plot(grid, np.exp(proposal.log_density(grid)), "--", color=style.GREY, label="proposal q")
    left.set(xlabel="x", ylabel="density", xlim=(-6, 16))
    left.set_title(f"mean {population.average(points):.2f}, true mean {target.weights @ target.means[:, 0]:.2f}")
    right.vlines(points, 0, n * population.weights, color=style.ORANGE, linewidth=1, label="particle")
    right.set(xlabel="x", ylabel="weight / mean weight", xlim=(-6, 16))
    right.set_title(f"effective sample size {population.ess:.0f} of {n}")
    style.legend_below(figure)
    return figure


def plot_resampling(log_weights: Array, indices: Array, new_log_weights: Array) -> Figure:
    """Weights before resampling, and after it as a stack of each particle's copies."""
    figure, (before, after) = style.panels("gg", height=2.9)
    old, new, order = normalise_weights(log_weights), normalise_weights(new_log_weights), np.argsort(indices)
    indices, new = indices[order], new[order]
    earlier_copies = np.arange(len(indices)) - np.searchsorted(indices, indices)
    before.bar(np.arange(len(old)), old, color=style.BLUE)
    after.bar(indices, new, bottom=earlier_copies * new, color=style.ORANGE, edgecolor="black", linewidth=0.7)
    titles = "before", f"after: one block a copy, {len(set(indices))} of {len(old)} survive"
    highest = 1.05 * max(1.5 * old.max(), np.bincount(indices, new).max())
    for ax, title in zip((before, after), titles, strict=True):
        ax.set(xlabel="particle", ylabel="weight", title=title, xlim=(-0.7, len(old) - 0.3), ylim=(0, highest))
        ax.set_xticks(range(0, len(old), 1 + len(old) // 8))
    return figure


def plot_particle_paths(population: Population, observed: Array) -> Figure:
    """SMC's particles as paths through the components placed so far, and how many values each component has left."""
    figure, (paths, variety) = style.panels("gg", height=3.2, shares=(3, 2), legend=True)
    points, everywhere = population.points, np.arange(1, len(observed) + 1)
    placed = everywhere[: points.shape[1]]
    lines = np.stack([np.broadcast_to(placed, points.shape), points], axis=-1)
    paths.add_collection(LineCollection(list(lines), colors=style.BLUE, linewidths=0.7, alpha=0.3, label="particle"))
    sizes = 2 + 300 * population.weights
    style.draw_points(paths, lines[:, -1], style.ORANGE, sizes, linewidths=0.3, label="its weight")
    paths.plot(everywhere, observed, "x", color="black", zorder=4, label="measurement")
    paths.set(xlabel="component t", ylabel="value", ylim=(observed.min() - 4, observed.max() + 4))
    paths.set_title(f"effective sample size {population.ess:.0f} of {len(points)}")
    variety.plot(placed, [len(np.unique(column)) for column in points.T], "o-", color=style.BLUE)
    variety.set(xlabel="component t", ylabel="distinct values", ylim=(0, 1.05 * len(points)))
    for ax in (paths, variety):
        ax.set(xlim=(0.5, len(observed) + 0.5), xticks=everywhere[::2])
    style.legend_below(figure)
    return figure


def plot_pmc_rounds(target: GaussianMixture, rounds: Sequence[Population]) -> Figure:
    """Figure 3.5: the proposals of the last round and those that resampling keeps, and each round's mode share."""
    figure, (plane, graph) = style.panels("gg", height=3.7, shares=(5, 4), legend=True)
    _draw_target(plane, target, f"round {len(rounds)}: effective sample size {rounds[-1].ess:.0f}")
    plane.plot(*rounds[-1].points[:_MOST_DOTS].T, ".", color=style.ORANGE, markersize=2, label="proposed")
    _draw_resampled(plane, rounds[-1], "kept by resampling")
    shares = [first_mode_share(target, population) for population in rounds]
    graph.plot(range(1, len(rounds) + 1), shares, "o-", color=style.BLUE)
    _draw_true_share(graph, target)
    graph.set(xlim=(0.5, max(len(rounds), 5) + 0.5), ylim=(-0.02, 0.7), title=f"share {shares[-1]:.2f}")
    style.legend_below(figure)
    return figure


def plot_mode_shares(target: GaussianMixture, shares: Mapping[str, Array]) -> Figure:
    """For each named method, the smaller mode's share (runs, rounds): every run thin, and their mean thick."""
    figure, axes = style.panels("g" * len(shares), legend=True)
    for ax, (name, runs) in zip(axes, shares.items(), strict=True):
        rounds = np.arange(1, runs.shape[1] + 1)
        ax.plot(rounds, runs.T, color=style.SKY, linewidth=0.7)
        ax.plot(rounds, runs.mean(axis=0), "o-", color=style.BLUE, linewidth=2, label=f"mean of {len(runs)} runs")
        _draw_true_share(ax, target)
        ax.set(title=name, ylim=(0, 0.6), xticks=rounds)
    style.legend_below(figure)
    return figure


def plot_sampler_race(target: GaussianMixture, budget: int, results: Mapping[str, Population]) -> Figure:
    """What each named sampler gives for one budget of evaluations; the first three share the top row."""
    title = f"{budget} evaluations each; the smaller mode's true share is {target.weights[0]:.2f}"
    figure, axes = style.panels("iii", "i" * (len(results) - 3), height=2.3, title=title)
    for ax, (name, population) in zip(axes, results.items(), strict=True):
        _draw_target(ax, target, f"{name}: {first_mode_share(target, population):.2f}")
        _draw_resampled(ax, population, "sample")
    return figure


def _draw_target(ax: Axes, target: GaussianMixture, title: str) -> None:
    """The logarithm of the density, darker where it is higher."""
    box = bounding_box(target, 4.5)
    x, y = np.meshgrid(*np.linspace(box.low, box.high, 70).T)
    values = target.log_density(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    extent = box.low[0], box.high[0], box.low[1], box.high[1]
    look = {"cmap": "Greys", "origin": "lower", "interpolation": "bilinear", "extent": extent}
    style.show_field(ax, np.clip(values - values.max(), -14, 0), title, signed=False, vmin=-15, vmax=12, **look)
    ax.set(xlabel="x₁", ylabel="x₂")


def _draw_resampled(ax: Axes, population: Population, label: str) -> None:
    points = population.resampled(rng=0).points
    ax.plot(*points[:: 1 + (len(points) - 1) // _MOST_DOTS].T, ".", color=style.BLUE, markersize=2.5, label=label)


def _draw_true_share(ax: Axes, target: GaussianMixture) -> None:
    ax.axhline(target.weights[0], color=style.TRUTH, linestyle="--", label="true share")
    ax.set(xlabel="round", ylabel="share of the smaller mode")
