"""The Gabor functions on small and large inputs."""

from collections.abc import Callable
from functools import partial

from benchmarks._inputs import BANK, LARGE, SMALL, TENFOLD, USUAL, label, photo, random_jets
from benchmarks.harness import Table, duration, megabytes, peak_memory, race
from ibayes import gabor

CASES = [(SMALL, 30), (USUAL, 30), (USUAL, 300), (USUAL, 1000), (TENFOLD, 30), (LARGE, 30)]
HEADER = ("Image", "Nodes", "Transform", "Steering", "Sp fields", "Sa fields", "Likelihood fields")


def row(size: tuple[int, int], n_nodes: int) -> list[str]:
    responses = BANK.transform(photo(size))
    kernels = random_jets(responses, n_nodes, 5)
    tasks: list[Callable[[], object]] = [
        partial(BANK.transform, photo(size)),
        partial(gabor.steer_responses, responses, BANK, BANK, 1.2, 0.3),
        partial(gabor.similarity_field, responses, kernels[:, 0]),
        partial(gabor.similarity_field, responses, kernels[:, 0], phase=False),
        partial(gabor.log_likelihood_field, responses, kernels),
    ]
    times, memory = race(*tasks, seconds=0.3), peak_memory(tasks[-1])
    work = size[0] * size[1] * n_nodes
    each = f"{1e9 * times[-1] / work:.1f} ns, {memory / work:.1f} bytes"
    return [label(size), f"{n_nodes:,}", *map(duration, times), megabytes(memory), each]


def run() -> list[Table]:
    return [Table("functions", (*HEADER, "Their memory", "Per pixel and node"), [row(*case) for case in CASES])]
