"""Explorers of chapter 5's measures, and of its stored results."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from ibayes import evaluation
from ibayes.datasets import make_scene
from ibayes.evaluation.thesis import LEARNT, METHODS, variant_label
from ibayes.explorers.framework import Explorer, choice, slider, toggle
from ibayes.matchers import make_matcher
from ibayes.plots.evaluation import plot_error_intervals, plot_node_errors, plot_roc_curves, plot_threshold


def explore_matching_error() -> Explorer:
    """See which of M1's nodes make up the matching error, on faces that are partly hidden."""
    scene, matcher = make_scene("faces", 6, rng=3, occlusion=0.2), make_matcher("m1", rng=0)
    for image in scene.images:
        matcher.update(image)
    first, *later = matcher.history
    belief = np.mean([match.association for match in later], axis=0)

    def draw(image: int, threshold: float, weighted: bool) -> Figure:
        kept, match = scene.on_object(first.points) & (belief >= threshold), later[image - 2]
        points, association = match.points[kept], match.association[kept]
        truth = scene.transfer(first.points[kept], 0, image - 1)
        weights = association if weighted else np.ones(len(points))
        error = evaluation.weighted_error(evaluation.point_errors(points, truth), weights)
        title = f"{len(points)} nodes, {'weighted' if weighted else 'plain'} mean {error:.1f} pixels"
        return plot_node_errors(scene.images[image - 1], points, truth, association, title)

    return Explorer(
        draw,
        image=slider("image", 2, len(scene), 4),
        threshold=slider("least mean association", 0.0, 0.95, 0.0, step=0.05),
        weighted=toggle("weight by association", True),
    )


def explore_roc() -> Explorer:
    """Move a threshold through two sets of made-up scores, and watch it trace the ROC curve."""
    noise = np.random.default_rng(1).standard_normal((2, 500))

    def draw(threshold: float, separation: float, spread: float, count: int, rounded: bool) -> Figure:
        scores = np.stack([separation + spread * noise[0, :count], noise[1, :count]])
        positive, negative = scores.round() if rounded else scores
        return plot_threshold(positive, negative, threshold)

    return Explorer(
        draw,
        threshold=slider("threshold", -4.0, 8.0, 1.5, step=0.1),
        separation=slider("mean of the objects", 0.0, 5.0, 1.5, step=0.1),
        spread=slider("spread of the objects", 0.2, 3.0, 1.0, step=0.1),
        count=slider("images of each kind", 5, 500, 100, step=5),
        rounded=toggle("round the scores"),
    )


def explore_sample_size() -> Explorer:
    """Rank the methods from more and more of their stored sequences, and see when the intervals part."""
    results = evaluation.Results()
    sets = {"IMM faces in clutter": "imm-clutter", "the generated cat": "cat", "the generated sign": "sign"}
    errors = {
        data: {variant_label(m): evaluation.sequence_errors(results.table(f"match_{data}_{m}")) for m in METHODS}
        for data in sets.values()
    }
    most = min(len(values) for by_method in errors.values() for values in by_method.values())

    def draw(data: str, count: int, statistic: str) -> Figure:
        shown = {label: values[:count] for label, values in errors[data].items()}
        estimates = [evaluation.bootstrap(values, getattr(np, statistic), resamples=200) for values in shown.values()]
        return plot_error_intervals(shown, estimates, f"the {statistic} of {count} sequences")

    return Explorer(
        draw,
        data=choice("images", sets),
        count=slider("sequences", 2, most, 5),
        statistic=choice("statistic", ["median", "mean"]),
    )


def explore_detection_results() -> Explorer:
    """See the ROC curves behind the stored detection scores."""
    table = cache(evaluation.Results().table)
    sets = {
        "Caltech faces": "caltech-faces",
        "BioID faces": "bioid",
        "red admirals": "admirals",
        "the generated cat": "cat",
        "the cat at any angle": "turned-cat",
    }

    def draw(data: str, learnt: int) -> Figure:
        tables = {variant_label(method): table(f"detect_{sets[data]}_{method}") for method in METHODS}
        curves = {label: evaluation.detection_curve(rows, learnt) for label, rows in tables.items()}
        return plot_roc_curves(curves, f"{data}, {learnt} learnt")

    return Explorer(draw, data=choice("images", list(sets)), learnt=choice("images learnt", LEARNT))
