"""One pool of threads for the kernels, which release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_DEFAULT_THREADS = 8


def thread_count(n_threads: int | None) -> int:
    """Return `n_threads`; for None, OMP_NUM_THREADS (which joblib sets in its workers) or the number of cores."""
    if n_threads is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return max(int(limit), 1) if limit.isdigit() else min(os.cpu_count() or 1, MOST_DEFAULT_THREADS)
    if n_threads < 1:
        raise ValueError(f"n_threads must be at least 1, not {n_threads}")
    return n_threads


@cache
def _pool(n_threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(n_threads, thread_name_prefix="ibayes")


def thread_map(work: Callable[[Task], Result], tasks: Iterable[Task], n_threads: int | None = None) -> list[Result]:
    """Return `work(task)` for each task, in order. Work that itself uses threads must be given `n_threads=1`."""
    tasks, count = list(tasks), thread_count(n_threads)
    if count == 1 or len(tasks) < 2:
        return [work(task) for task in tasks]
    return list(_pool(count, os.getpid()).map(work, tasks))


@cache
def _native_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[Any]:
    """Hold BLAS to one thread: on small products its threads only compete with ours, and change the rounding."""
    return _native_pools().limit(limits=1, user_api="blas")
