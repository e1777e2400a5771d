"""A folder of results. Each run has its table in NAME.csv, and its figures, command and hardware in NAME.json."""

import json
import os
import platform
import re
from pathlib import Path
from typing import Any

from ibayes import __version__
from ibayes.evaluation import summaries
from ibayes.evaluation.intervals import Estimate
from ibayes.evaluation.runs import Run
from ibayes.evaluation.table import Table
from ibayes.io.atomic import write_atomically

STORED = Path(__file__).with_name("results")
SUMMARIES = {
    "match": summaries.summarise_matching,
    "detect": summaries.summarise_detection,
    "locate": summaries.summarise_locating,
    "lambda": summaries.summarise_lambda,
}


class Results:
    """The runs in a folder, by name. By default they are chapter 5's, which ship with the package.

    Examples
    --------
    >>> results = Results()
    >>> results.describe("lambda_bioid")["command"].split()[:4]
    ['ibayes', 'evaluate', 'lambda', 'bioid']
    >>> list(results.summary("lambda_bioid"))
    ['lambda_25', 'lambda_50', 'lambda_75', 'positive']
    """

    def __init__(self, folder: str | os.PathLike[str] = STORED) -> None:
        self.folder = Path(folder)

    def names(self) -> list[str]:
        """Return the names of the runs."""
        return sorted(path.stem for path in self.folder.glob("[!.]*.json") if path.with_suffix(".csv").exists())

    def describe(self, name: str) -> dict[str, Any]:
        """Return a run's number of sequences, command, hardware and version."""
        return {key: value for key, value in self._record(name).items() if key != "figures"}

    def summary(self, name: str) -> dict[str, Estimate]:
        """Return a run's figures, with their intervals."""
        return {figure: Estimate(*numbers) for figure, numbers in self._record(name)["figures"].items()}

    def table(self, name: str) -> Table:
        """Return a run's table."""
        return Table.read(self._existing(name, ".csv"))

    def add(self, name: str, run: Run, table: Table) -> None:
        """Store a run, in place of any of that name."""
        record = {"sequences": len(set(table["sequence"])), "command": run.command(), "hardware": hardware()}
        record |= {"version": __version__, "figures": SUMMARIES[run.task](table)}
        self.folder.mkdir(parents=True, exist_ok=True)
        table.save(self._path(name, ".csv"))
        with write_atomically(self._path(name, ".json")) as file:
            file.write(f"{json.dumps(record)}\n".encode())

    def _record(self, name: str) -> dict[str, Any]:
        return json.loads(self._existing(name, ".json").read_bytes())

    def _existing(self, name: str, suffix: str) -> Path:
        if name not in self:
            raise ValueError(f"{self.folder} holds no run called {name!r}")
        return self._path(name, suffix)

    def _path(self, name: str, suffix: str) -> Path:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise ValueError(f"a run's name is made of letters, digits, '_' and '-', not {name!r}")
        return self.folder / f"{name}{suffix}"

    def __contains__(self, name: str) -> bool:
        return self._path(name, ".json").exists()


def hardware() -> str:
    """Describe this computer's processor in a few words."""
    path = Path("/proc/cpuinfo")
    info = path.read_text() if path.exists() else ""
    model = re.search(r"model name\s*: (.*)", info)
    vectors = " with AVX-512" if "avx512f" in info else ""
    return f"{os.cpu_count()} cores, {model[1] if model else platform.machine()}{vectors}, {platform.system()}"
