"""Every call of a matcher along a long sequence, and every call of a locator."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ibayes
from benchmarks._inputs import LARGE, SEED, SMALL, USUAL, label
from benchmarks.harness import Table, duration, megabytes, race, time_once
from ibayes.datasets import Scene, make_scene
from ibayes.matchers import METHODS as MATCHERS
from ibayes.supervised import METHODS as LOCATORS

STRETCHES = [(1, 3), (4, 20), (21, 60), (161, 200)]  # of the sequence, counting from 1
TRAINING_SIZES, PHOTO_SIZES = (10, 200), (SMALL, LARGE)


def quick_times(*tasks: Callable[[], object]) -> list[str]:
    return [duration(seconds) for seconds in race(*tasks, seconds=0.3, rounds=1, warm=False)]


def matcher_row(method: str, scene: Scene, path: Path) -> list[str]:
    ibayes.make_matcher(method).update(scene.images[0])  # loads the method's modules outside the timing
    matcher = ibayes.make_matcher(method, upright=True, rng=0)
    times = [time_once(partial(matcher.update, image)) for image in scene.images]
    updates = [duration(statistics.fmean(times[first - 1 : last])) for first, last in STRETCHES]
    others = quick_times(
        partial(matcher.match, scene.images[1]),
        partial(matcher.transfer, scene.landmarks[0]),
        partial(matcher.save, path),
        partial(ibayes.load_matcher, path),
    )
    return [f"`{method}`", *updates, *others, megabytes(path.stat().st_size)]


def locator_row(method: str, faces: Scene, photos: list[Scene], path: Path) -> list[str]:
    locator = ibayes.make_locator(method, rng=0)
    fits = quick_times(*(partial(locator.fit, faces.images[:n], faces.landmarks[:n]) for n in TRAINING_SIZES))
    searches = [partial(locator.locate, photo.images[0]) for photo in photos]
    others = quick_times(*searches, partial(locator.save, path), partial(ibayes.load_locator, path))
    return [f"`{method}`", *fits, *others, megabytes(path.stat().st_size)]


def run() -> list[Table]:
    cats = make_scene("cat", STRETCHES[-1][1], rng=SEED, size=USUAL)
    faces = make_scene("faces", max(TRAINING_SIZES), rng=SEED, size=USUAL)
    photos = [make_scene("faces", 1, rng=SEED + 1, size=size) for size in PHOTO_SIZES]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "saved.npz")
        matchers = [matcher_row(method, cats, path) for method in MATCHERS]
        locators = [locator_row(method, faces, photos, path) for method in LOCATORS]
    updates = [f"`update`, images {first}-{last}" for first, last in STRETCHES]
    fits = [f"`fit`, {count} images" for count in TRAINING_SIZES]
    searches = [f"`locate`, {label(size)}" for size in PHOTO_SIZES]
    return [
        Table("sequences", ("Method", *updates, "`match`", "`transfer`", "`save`", "Load", "File"), matchers),
        Table("locators", ("Locator", *fits, *searches, "`save`", "Load", "File"), locators),
    ]
