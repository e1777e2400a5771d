"""The incremental loop that all the matchers share (Algorithms 4, 6 and 8).

The first image places the nodes. Each later image is matched, step by step, and then learnt from. A method
supplies those parts as functions of an unchanging state, in working pixels; this module does the rest.
"""

import operator
import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ibayes._checks import check_range
from ibayes._threads import one_blas_thread, thread_count
from ibayes._types import Array, Seed
from ibayes.io.archive import load_archive, save_archive
from ibayes.io.folders import file_checksum
from ibayes.io.frames import Frame
from ibayes.io.images import ImageSource, working_image
from ibayes.matchers.match import Match
from ibayes.model.deformation import carry_points

FEWEST_SHARED_NODES = 3
TRANSFER_BATCH = 4096  # points at a time, which bounds the memory of carrying every pixel of a photo


@dataclass(frozen=True, kw_only=True)
class MatcherSettings:
    """The settings of every method.

    Attributes
    ----------
    upright : bool
        The object turns by about 20 degrees at most. M1 and M2 always assume so.
    scale_invariant : bool
        Search over scales. False says that the object keeps about the same size.
    working_size : int
        Larger images are shrunk to this longest side for matching.
    """

    upright: bool = False
    scale_invariant: bool = True
    working_size: int = 320

    def __post_init__(self) -> None:
        check_range("working_size", self.working_size, 64, 2048)


Settings = TypeVar("Settings", bound=MatcherSettings)
State = TypeVar("State")
Step = TypeVar("Step")


@dataclass(frozen=True)
class Memory(Generic[Settings, State]):
    """All that a matcher holds, and so all that a saved file holds."""

    settings: Settings
    seed: int
    frames: tuple[Frame, ...] = ()
    state: State | None = None


class Matcher(ABC, Generic[Settings, State, Step]):
    """Finds the corresponding points of an unknown object in a sequence of images.

    Parameters
    ----------
    preset : str
        A named set of settings: "default", or "thesis" for the thesis's methods.
    rng : int, numpy.random.Generator or None
        Seeds the sampling.
    n_threads : int, optional
        Threads for the kernels. The result does not depend on it.
    **settings
        Fields of the method's settings class, which override the preset.
    """

    name: ClassVar[str]
    presets: ClassVar[Mapping[str, Any]]
    state_type: ClassVar[type]

    def __init__(
        self, *, preset: str = "default", rng: Seed = None, n_threads: int | None = None, **settings: Any
    ) -> None:
        if preset not in self.presets:
            raise ValueError(f"{self.name} has no preset {preset!r}; choose from {', '.join(self.presets)}")
        known = [field.name for field in fields(self.presets[preset])]
        if unknown := sorted(set(settings) - set(known)):
            raise TypeError(f"{self.name} has no setting {unknown[0]!r}; its settings are {', '.join(known)}")
        self.n_threads = thread_count(n_threads)
        seed = int(np.random.default_rng(rng).integers(2**63))
        self._memory: Memory[Settings, State] = Memory(replace(self.presets[preset], **settings), seed)

    @abstractmethod
    def _start(self, image: Array, mask: Array | None, rng: np.random.Generator) -> State:
        """Place the nodes in the first image, inside `mask` if there is one."""

    @abstractmethod
    def _steps(self, state: State, image: Array, rng: np.random.Generator) -> Iterator[Step]:
        """Match a later image, and yield the state of the search after each step."""

    @abstractmethod
    def _summarise(self, state: State, last: Step) -> Match:
        """Report the posterior that the last step holds."""

    @abstractmethod
    def _learn(self, state: State, last: Step, rng: np.random.Generator) -> State:
        """Return the state that has learnt from the last step, with one more match in its history."""

    @abstractmethod
    def _history(self, state: State) -> Sequence[Match]:
        """Return one match per image, under the best hypothesis."""

    @abstractmethod
    def _object_nodes(self, state: State) -> Array:
        """Return the ids of the nodes believed to lie on the object."""

    def update(self, image: ImageSource, region: ArrayLike | None = None) -> Match:
        """Match an image, then learn from it. If this fails or is interrupted, the matcher is unchanged.

        Parameters
        ----------
        image : path, PIL image, or grey, RGB or RGBA array
        region : (x0, y0, x1, y1) or mask, optional
            Where the object is, for the first image only.
        """
        memory, rng = self._memory, self._next_rng()
        pixels, frame = self._read(image)
        with one_blas_thread():
            if memory.state is None:
                state = self._start(pixels, _starting_mask(pixels, frame, region), rng)
            elif region is None:
                state = self._learn(memory.state, _last(self._steps(memory.state, pixels, rng)), rng)
            else:
                raise ValueError("region is for the first image only")
        frames = (*memory.frames, frame)
        match = self._history(state)[-1].in_photo(frame, frames[0])
        self._memory = replace(memory, frames=frames, state=state)
        return match

    def match(self, image: ImageSource) -> Match:
        """Match an image without learning from it. The matcher and its random state are unchanged."""
        state, (pixels, frame) = self.state, self._read(image)
        with one_blas_thread():
            match = self._summarise(state, _last(self._steps(state, pixels, self._next_rng())))
        return match.in_photo(frame, self.frames[0])

    def steps(self, image: ImageSource) -> Iterator[Step]:
        """Match an image as `match` does, and yield the particles or poses after each step, in working pixels."""
        return self._steps(self.state, self._read(image)[0], self._next_rng())

    def transfer(self, points: ArrayLike, source: int = 0, target: int = -1) -> Array:
        """Carry any points (..., 2) of the seen image `source` to the seen image `target`."""
        points = np.asarray(points, dtype=float)
        if points.shape[-1:] != (2,) or not np.isfinite(points).all():
            raise ValueError(f"points must be finite (x, y) rows; their shape is {points.shape}")
        source, target = self._image_index(source), self._image_index(target)
        if source == target:
            return points.copy()
        rows = self.frames[source].to_working(points.reshape(-1, 2))
        batches = np.array_split(rows, len(rows) // TRANSFER_BATCH + 1)
        with one_blas_thread():
            carried = np.concatenate([self._carry(batch, source, target) for batch in batches])
        return self.frames[target].to_photo(carried).reshape(points.shape)

    def _carry(self, points: Array, source: int, target: int) -> Array:
        """Carry working points along the nodes that both images share."""
        history = self._history(self.state)
        first, second = history[source], history[target]
        shared, here, there = np.intersect1d(first.node_ids, second.node_ids, return_indices=True)
        if len(shared) < FEWEST_SHARED_NODES and abs(source - target) > 1:
            halfway = (source + target) // 2  # the nodes were replaced in between
            return self._carry(self._carry(points, source, halfway), halfway, target)
        if len(shared) == 0:
            raise ValueError(f"images {source} and {target} have no node in common")
        weights = self._trust(first)[here] * self._trust(second)[there]
        return carry_points(points, first.points[here], second.points[there], weights)

    def _trust(self, match: Match) -> Array:
        """Return how far to trust the place of each node."""
        return match.association * np.where(np.isin(match.node_ids, self._object_nodes(self.state)), 1.0, 0.45)

    @property
    def settings(self) -> Settings:
        """Every setting in force."""
        return self._memory.settings

    @property
    def frames(self) -> tuple[Frame, ...]:
        """The size, working size and path of each image learnt so far."""
        return self._memory.frames

    @property
    def state(self) -> State:
        """The object model, in working pixels. Read it, but do not change it."""
        if self._memory.state is None:
            raise ValueError("the matcher has seen no image yet: call update(image) first")
        return self._memory.state

    @property
    def history(self) -> list[Match]:
        """One match per update, under today's best hypothesis, so a later image can revise an earlier match."""
        matches = self._history(self.state) if self.frames else ()
        return [match.in_photo(frame, self.frames[0]) for frame, match in zip(self.frames, matches, strict=True)]

    @property
    def object_nodes(self) -> Array:
        """The ids of the nodes believed to lie on the object."""
        return np.array(self._object_nodes(self.state) if self.frames else [], dtype=np.int64)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the matcher to one file, from which `load_matcher` continues exactly."""
        save_archive(path, self.name, self._memory)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, n_threads: int | None = None) -> Self:
        """Read a saved matcher of this method."""
        layout: Any = Memory[type(cls.presets["default"]), cls.state_type]  # type: ignore[misc]
        matcher = cls(n_threads=n_threads)
        matcher._memory = load_archive(path, cls.name, layout)
        return matcher

    def __repr__(self) -> str:
        default = self.presets["default"]
        changed = [f"{key}={value!r}" for key, value in vars(self.settings).items() if value != getattr(default, key)]
        found = sum(match.found for match in self._history(self.state)) if self.frames else 0
        return (
            f"{type(self).__name__}({', '.join(changed)}): {len(self.frames)} images seen, "
            f"object found in {found}, {len(self.object_nodes)} object nodes"
        )

    def _read(self, image: ImageSource) -> tuple[Array, Frame]:
        pixels, shape = working_image(image, self.settings.working_size)
        source = os.fspath(image) if isinstance(image, str | os.PathLike) else ""
        return pixels, Frame(shape, pixels.shape, source, file_checksum(source) if source else "")

    def _next_rng(self) -> np.random.Generator:
        """Each place in the sequence has its own stream, so the random state is just the seed and the count."""
        return np.random.default_rng([self._memory.seed, len(self.frames)])

    def _image_index(self, index: int) -> int:
        count = len(self.frames)
        if not -count <= operator.index(index) < count:
            raise IndexError(f"there is no image {index}: the matcher has seen {count}")
        return index % count


def _starting_mask(pixels: Array, frame: Frame, region: ArrayLike | None) -> Array | None:
    mask = None if region is None else frame.region_mask(region)
    if np.ptp(pixels if mask is None else pixels[mask]) < 1e-6:
        blank = frame.source or "the first image"
        raise ValueError(f"{blank} is blank{'' if mask is None else ' inside the region'}: there is nothing to match")
    return mask


def _last(steps: Iterator[Step]) -> Step:
    return deque(steps, maxlen=1)[0]
