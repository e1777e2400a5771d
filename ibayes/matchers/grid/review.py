"""Second thoughts: match each held image again, with the model of all the others.

The early matches were made with a model of one or two images, the first image's quirks and all.
"""

from dataclasses import replace

import numpy as np

from ibayes._threads import thread_map
from ibayes._types import Array
from ibayes.matchers.grid.hypotheses import Hypothesis, best_fits
from ibayes.matchers.grid.jets import Photo
from ibayes.matchers.grid.model import ObjectModel, Sighting, learn_all
from ibayes.matchers.grid.refine import coarse_fit, sight
from ibayes.matchers.grid.settings import GridSettings

DOUBTFUL = 0.7  # of the typical score; an image below it is searched afresh


def review(
    hypothesis: Hypothesis, held: tuple[Array, ...], blank: ObjectModel, settings: GridSettings, n_threads: int
) -> Hypothesis:
    """Return the hypothesis with all its matches made again."""
    first, *later = hypothesis.sightings
    typical = np.median([sighting.match.score for sighting in later if sighting.match.found])

    def again(index: int) -> Sighting:
        others = [sighting for other, sighting in enumerate(later, 1) if other != index]
        model, photo = learn_all(blank, first if index else None, others), Photo(held[index])
        fit = coarse_fit(model, photo, hypothesis.sightings[index].pose, settings)
        if index and fit.evidence < max(DOUBTFUL * typical, settings.threshold):
            fit = max([fit, *best_fits(model, photo, settings)], key=lambda fit: fit.evidence)
        return sight(model, photo, fit, fit.evidence > settings.threshold, settings)

    revised, *later = thread_map(again, range(len(held)), n_threads)
    first = with_moved_nodes(first, revised) if revised.match.found else first
    sightings = (first, *later)
    history = tuple(sighting.match for sighting in sightings)
    return Hypothesis(learn_all(blank, first, later), history, sightings, hypothesis.evidence)


def with_moved_nodes(first: Sighting, revised: Sighting) -> Sighting:
    """Return the first image's sighting, which keeps every node, with those of `revised` in their new places."""

    def merged(old: Array, new: Array) -> Array:
        old = old.copy()
        old[revised.match.node_ids] = new
        return old

    match = replace(
        first.match,
        points=merged(first.match.points, revised.match.points),
        covariances=merged(first.match.covariances, revised.match.covariances),
        association=merged(0 * first.match.association, revised.match.association),
    )
    return replace(
        first,
        match=match,
        coarse_jets=merged(first.coarse_jets, revised.coarse_jets),
        fine_jets=merged(first.fine_jets, revised.fine_jets),
    )
