"""Time per image of the matchers and locators, against the `dinov2` and `sift` recipes on the same images."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import ibayes
from benchmarks._inputs import SEED, as_bytes
from benchmarks.harness import RATIO_HEADER, Peer, Table, duration, ratio_row, time_once
from ibayes._types import Array
from ibayes.datasets import Scene, make_scene
from ibayes.supervised import METHODS as LOCATORS

N_IMAGES, N_TRAINING, N_LOCATED = 10, 30, 4
UPRIGHT_TARGETS = {"m1": 10, "m2": 5, "grid": 10}
TURNED_TARGETS = {"m3": 5, "grid": 10}


def follow(method: str, scene: Scene, upright: bool) -> Iterator[Array]:
    """Learn each image in turn and carry the first one's landmarks to it, as the peers do."""
    matcher = ibayes.make_matcher(method, upright=upright, rng=0)
    for index, image in enumerate(scene.images):
        matcher.update(image)
        yield matcher.transfer(scene.landmarks[0], 0, index)


def compare(
    tasks: dict[str, Callable[[], object]],
    targets: list[int],
    scene: Scene,
    upright: bool,
    peers: dict[str, Peer],
) -> list[list[str]]:
    """Each call of a task takes the scene's next image. All take turns, and their mean times are compared."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scene.npz")
        np.savez(path, images=as_bytes(scene.images), landmarks=scene.landmarks[0])
        for name, peer in peers.items():
            peer.switch("matching:follow", name, str(path), upright)
    everyone: list[Callable[[], object] | Peer] = [*tasks.values(), peers["dinov2"], peers["sift"]]
    *ours, dinov2, sift = np.mean([[time_once(task) for task in everyone] for _ in scene.images], axis=0)
    return [
        [*ratio_row(name, "dinov2", seconds, dinov2, target), duration(sift)]
        for name, seconds, target in zip(tasks, ours, targets, strict=True)
    ]


def matcher_rows(targets: dict[str, int], upright: bool, peers: dict[str, Peer]) -> list[list[str]]:
    scene = make_scene("cat", N_IMAGES, rng=SEED, max_angle=0.2 if upright else np.pi)
    tasks: dict[str, Callable[[], object]] = {}
    for method in targets:
        list(follow(method, make_scene("cat", 2), upright))  # loads the method's modules outside the timing
        tasks[f"`{method}`, {'upright' if upright else 'any rotation'}"] = partial(next, follow(method, scene, upright))
    return compare(tasks, list(targets.values()), scene, upright, peers)


def locator_rows(peers: dict[str, Peer]) -> list[list[str]]:
    training, scene = make_scene("faces", N_TRAINING, rng=SEED), make_scene("faces", N_LOCATED, rng=SEED + 1)
    tasks: dict[str, Callable[[], object]] = {}
    for method in LOCATORS:
        locator = ibayes.make_locator(method, rng=0).fit(training.images, training.landmarks)
        locator.locate(training.images[0])
        tasks[f"`{method}` locator"] = partial(next, map(locator.locate, scene.images))
    return compare(tasks, [1] * len(tasks), scene, True, peers)


def run() -> list[Table]:
    with Peer("vision") as dinov2, Peer("vision") as sift:
        peers = {"dinov2": dinov2, "sift": sift}
        rows = matcher_rows(UPRIGHT_TARGETS, True, peers) + matcher_rows(TURNED_TARGETS, False, peers)
        return [Table("matchers", (*RATIO_HEADER, "sift"), rows + locator_rows(peers))]
