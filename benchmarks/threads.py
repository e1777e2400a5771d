"""Two threads against one."""

from collections.abc import Callable
from functools import partial

import numpy as np

import ibayes
from benchmarks._inputs import BANK, LARGE, SEED, USUAL, label, photo, random_jets
from benchmarks.harness import Table, race, ratio_row
from ibayes import gabor
from ibayes._types import Array
from ibayes.datasets import make_scene

TARGET = 1.6


def learn(images: Array, upright: bool, n_threads: int) -> None:
    matcher = ibayes.make_matcher("grid", upright=upright, rng=0, n_threads=n_threads)
    for image in images:
        matcher.update(image)


def run() -> list[Table]:
    tasks: dict[str, Callable[..., object]] = {}
    for size in (USUAL, LARGE):
        responses = BANK.transform(photo(size))
        kernels = random_jets(responses, 30, 5)
        tasks[f"Transform, {label(size)}"] = partial(BANK.transform, photo(size))
        tasks[f"Similarity fields, {label(size)}"] = partial(gabor.similarity_field, responses, kernels[:, 0])
        tasks[f"Likelihood fields, {label(size)}"] = partial(gabor.log_likelihood_field, responses, kernels)
    tasks["`grid`, 10 images, upright"] = partial(learn, make_scene("cat", 10, rng=SEED).images, True)
    turned = make_scene("cat", 10, rng=SEED, max_angle=np.pi).images
    tasks["`grid`, 10 images, any rotation"] = partial(learn, turned, False)

    rows = []
    for name, task in tasks.items():
        two, one = race(partial(task, n_threads=2), partial(task, n_threads=1))
        rows.append([name, *ratio_row(name, "", two, one, TARGET)[2:]])
    return [Table("threads", ("Task", "Two threads", "One thread", "Ratio", "Target"), rows)]
