"""Side-by-side timing, and the tables that report it.

A benchmark is a module in this folder with a function `run() -> list[Table]`.
"""

import importlib
import json
import os
import platform
import re
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).parent.parent
PEERS = Path(os.environ.get("IBAYES_PEERS", ROOT / ".venv-peers"))
RATIO_HEADER = ("Task", "Against", "ibayes", "Theirs", "Ratio", "Target")


class MissingPeer(Exception):
    """A peer's environment has not been set up."""


@dataclass(frozen=True)
class Table:
    """Rows of text. `name` marks the table's place in docs/performance.md."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        lines = [f"| {' | '.join(row)} |" for row in (self.header, *self.rows)]
        return "\n".join([lines[0], "|---" * len(self.header) + "|", *lines[1:]])


def run_benchmark(name: str) -> list[Table]:
    """Import a benchmark and run it."""
    return importlib.import_module(f"benchmarks.{name}").run()


def hardware() -> str:
    """The processor's name, its widest vectors and its number of cores."""
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    vectors = [label for flag, label in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in text][:1]
    return ", ".join([name[1] if name else platform.machine(), *vectors, f"{os.cpu_count()} cores"])


def peer_python(environment: str) -> Path:
    """The interpreter of one of the environments that `python -m benchmarks.peers.install` makes."""
    return PEERS / environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


class Peer:
    """A task that runs in another environment, and is timed there.

    `setup`, such as "resampling:systematic", names a function in benchmarks/peers/. It gets `arguments` and returns
    the task, a function of no arguments. Arguments, and the task's result (kept in `.result`), travel as JSON.
    """

    def __init__(self, environment: str, setup: str = "", *arguments: Any) -> None:
        if not peer_python(environment).exists():
            raise MissingPeer(f"run `python -m benchmarks.peers.install {environment}` first")
        self.result: Any = None
        command = [str(peer_python(environment)), "-m", "benchmarks.peers"]
        self._process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if setup:
            self.switch(setup, *arguments)

    def switch(self, setup: str, *arguments: Any) -> Self:
        """Set up another task in the same process, which saves importing the peer again."""
        self._ask([setup, arguments])
        return self

    def time(self) -> float:
        """Run the task once and return its seconds."""
        seconds, self.result = self._ask(None)
        return seconds

    def _ask(self, request: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError("the peer failed; its own message is above")
        return json.loads(answer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._process.communicate()


def time_once(task: Callable[[], object] | Peer) -> float:
    """The wall-clock seconds of one run."""
    if isinstance(task, Peer):
        return task.time()
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def race(*tasks: Callable[[], object] | Peer, seconds: float = 1.0, rounds: int = 3, warm: bool = True) -> list[float]:
    """Return each task's median time.

    The tasks take turns, so that a busy moment slows them all, for at least `rounds` rounds and `seconds` seconds.
    With `warm`, an untimed round comes first.
    """
    if warm:
        for task in tasks:
            time_once(task)
    times: list[list[float]] = []
    deadline = time.perf_counter() + seconds
    while len(times) < rounds or time.perf_counter() < deadline:
        times.append([time_once(task) for task in tasks])
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_memory(task: Callable[[], object]) -> int:
    """The most bytes that one run holds at once in Python objects and arrays, the kernels' buffers included."""
    tracemalloc.start()
    try:
        task()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def megabytes(size: float) -> str:
    """A number of bytes, to two digits or the whole megabyte."""
    return f"{size / 1e6:.0f} MB" if size >= 1e7 else f"{size / 1e6:.2g} MB"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def duration(seconds: float) -> str:
    """A time in a handy unit, to three digits."""
    unit, size = ("s", 1.0) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 0.9995e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def ratio_row(task: str, against: str, ours: float, theirs: float, target: float | None = None) -> list[str]:
    """A row under `RATIO_HEADER`, from two times in seconds."""
    outcome = "" if target is None else f"{target:g}×, {verdict(theirs / ours >= target)}"
    return [task, against, duration(ours), duration(theirs), f"{theirs / ours:.3g}×", outcome]
