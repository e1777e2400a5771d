"""What the full method remembers: a pool of nodes, and hypotheses that each have their own node set and past."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ibayes._types import Array
from ibayes.matchers.match import Match
from ibayes.matchers.particles.posterior import Batch, NodeSets, first_match, with_new_nodes
from ibayes.model.shape import ShapeRecord


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    """The candidate nodes (4.5.1). Node sets refer to them by their place here.

    Attributes
    ----------
    ids : (nodes,) int
    looks : one array (jets, frequencies, orientations) a node
        Its stored jets, in the object's frame.
    kernels
        Those of its looks that the likelihood uses (4.5.7).
    points, scale, angle
        Where each node was placed, and the pose that was undone in its first jet.
    """

    ids: Array
    looks: tuple[Array, ...]
    kernels: tuple[Array, ...]
    points: Array
    scale: Array
    angle: Array


@dataclass(frozen=True, eq=False)
class Sightings(Batch):
    """What some hypotheses (rows, n) saw in one image. An empty slot has the id -1."""

    ids: Array
    points: Array
    covariances: Array
    association: Array
    centre: Array
    scale: Array
    angle: Array
    score: Array
    found: Array

    def match(self, row: int) -> Match:
        """Return one hypothesis's match."""
        used = self.ids[row] >= 0
        nodes = self.ids[row, used], self.points[row, used], self.covariances[row, used], self.association[row, used]
        return Match(
            *nodes, float(self.scale[row]), float(self.angle[row]), float(self.score[row]), bool(self.found[row])
        )


@dataclass(frozen=True, eq=False)
class Placed:
    """The candidates that were placed in one image."""

    ids: Array
    points: Array


@dataclass(frozen=True, eq=False, repr=False)
class Past:
    """Every hypothesis's matches. Those with a common ancestor share its rows, so old images keep only one.

    Attributes
    ----------
    sightings : one Sightings for each image after the first
    rows : (hypotheses, images - 1) int
        Each hypothesis's row in each of them.
    placed : one Placed an image
    """

    sightings: tuple[Sightings, ...]
    rows: Array
    placed: tuple[Placed, ...]

    def added(self, parents: Array, latest: Sightings, rows: Array, placed: Placed) -> Self:
        """Return the past of new hypotheses, which descend from `parents` and have these `rows` in one more image."""
        table, sightings = np.column_stack([self.rows[parents], rows]), [*self.sightings, latest]
        for image, seen in enumerate(sightings):
            if len(seen.ids) > 1:
                alive, table[:, image] = np.unique(table[:, image], return_inverse=True)
                sightings[image] = seen.take(alive)
        return type(self)(tuple(sightings), table, (*self.placed, placed))

    def matches(self, hypothesis: int, association: float) -> list[Match]:
        """Return a hypothesis's match in each image. A node that it took up also shows where it was placed."""
        later = [seen.match(row) for seen, row in zip(self.sightings, self.rows[hypothesis], strict=True)]
        taken_up = np.concatenate([match.node_ids for match in later] or [self.placed[0].ids])
        is_taken = np.bincount(taken_up, minlength=self.next_id) > 0
        matches = [first_match(np.empty(0, int), np.empty((0, 2)), association), *later]
        return [
            with_new_nodes(match, placed.ids[is_taken[placed.ids]], placed.points[is_taken[placed.ids]], association)
            for match, placed in zip(matches, self.placed, strict=True)
        ]

    @property
    def next_id(self) -> int:
        """The first id that no node has had."""
        return sum(len(placed.ids) for placed in self.placed)


@dataclass(frozen=True, eq=False, repr=False)
class FullState:
    """The full method's object model: one hypothesis for each particle.

    Attributes
    ----------
    pool : Pool
    sets : NodeSets
    record : ShapeRecord
    log_weights : (hypotheses,)
        What resampling has left of the recursive weights (4.37).
    past : Past
    latest : int
        The last image that was learnt from. The pool's free nodes were placed there.
    spacing : float
        The mean distance between candidates that cover a whole image.
    log_kappa : float
        For the next image, by the thesis's rule.
    """

    pool: Pool
    sets: NodeSets
    record: ShapeRecord
    log_weights: Array
    past: Past
    latest: int
    spacing: float
    log_kappa: float

    @property
    def best(self) -> int:
        """The heaviest hypothesis."""
        return int(self.log_weights.argmax())

    def latest_poses(self) -> tuple[Array, Array, Array]:
        """Return each hypothesis's centre, scale and angle in the last learnt image, which is not the first."""
        seen, rows = self.past.sightings[self.latest - 1], self.past.rows[:, self.latest - 1]
        return seen.centre[rows], seen.scale[rows], seen.angle[rows]
