"""How each matcher's time and memory grow with the pixels and with the nodes."""

import math
from functools import cache, partial
from typing import Any, NamedTuple

import ibayes
from benchmarks._inputs import SEED, SMALL, TENFOLD, USUAL, label
from benchmarks.harness import Table, duration, megabytes, peak_memory, race, verdict
from ibayes._types import Array
from ibayes.datasets import make_scene
from ibayes.matchers import METHODS

N_IMAGES = 3
BASE = (USUAL, 100)
CASES = [(SMALL, 30), BASE, (TENFOLD, 100), (USUAL, 1000)]


class Cost(NamedTuple):
    n_nodes: int
    seconds: float
    memory: int


def node_settings(method: str, n_nodes: int) -> dict[str, Any]:
    """The settings with which a method starts from about so many nodes."""
    rows = round(math.sqrt(0.75 * n_nodes))
    settings: dict[str, dict[str, Any]] = {
        "m1": {"node_rows": rows, "node_columns": round(n_nodes / rows)},
        "m2": {"n_nodes": n_nodes},
        "m3": {"n_particles": n_nodes, "set_share": 0.2},  # a candidate node each; larger sets would pass its limit
        "grid": {"max_nodes": n_nodes, "spacing": 3},
    }
    return settings[method]


@cache
def images(size: tuple[int, int]) -> Array:
    return make_scene("cat", N_IMAGES, rng=SEED, size=size).images


def learn(method: str, size: tuple[int, int], n_nodes: int) -> int:
    """Learn the images at their full size, and return how many nodes the first one got."""
    settings = node_settings(method, n_nodes)
    matcher = ibayes.make_matcher(method, upright=True, rng=0, working_size=max(size), **settings)
    first, *_ = [matcher.update(image) for image in images(size)]
    return len(first.node_ids)


def measure(method: str, size: tuple[int, int], n_nodes: int) -> Cost:
    task = partial(learn, method, size, n_nodes)
    placed: list[int] = []
    images(size)
    memory = peak_memory(lambda: placed.append(task()))
    [seconds] = race(task, seconds=0.5, rounds=1, warm=False)
    return Cost(placed[0], seconds / N_IMAGES, memory)


def method_rows(method: str) -> list[list[str]]:
    learn(method, *CASES[0])  # loads the method's modules outside the measurements
    costs = {case: measure(method, *case) for case in CASES}
    base, rows = costs[BASE], []
    for (size, _), cost in costs.items():
        work = math.prod(size) * cost.n_nodes / (math.prod(BASE[0]) * base.n_nodes)
        growth = cost.seconds / base.seconds, cost.memory / base.memory
        outcome = f"{work:.1f}×: {growth[0]:.1f}×, {growth[1]:.1f}×, {verdict(max(growth) <= work)}" if work > 1 else ""
        rows.append(
            [f"`{method}`", label(size), f"{cost.n_nodes:,}", duration(cost.seconds), megabytes(cost.memory), outcome]
        )
    return rows


def run() -> list[Table]:
    header = ("Method", "Image", "Nodes", "Time per image", "Memory", "Growth of pixels × nodes: of time, of memory")
    return [Table("scaling", header, [row for method in METHODS for row in method_rows(method)])]
