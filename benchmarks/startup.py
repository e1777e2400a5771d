"""What a fresh process costs before it does any work."""

import subprocess
import sys
from functools import partial

from benchmarks.harness import ROOT, Table, duration, race

COMMANDS = {
    "import numpy": ["-c", "import numpy"],
    "import ibayes": ["-c", "import ibayes"],
    "ibayes --help": ["-m", "ibayes", "--help"],
    "import ibayes.gabor": ["-c", "import ibayes.gabor"],
    "import ibayes; ibayes.make_matcher()": ["-c", "import ibayes; ibayes.make_matcher()"],
}


def launch(arguments: list[str]) -> None:
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def run() -> list[Table]:
    times = race(*(partial(launch, arguments) for arguments in COMMANDS.values()), seconds=2)
    rows = [
        [f"`{command}`", duration(seconds), f"{seconds / times[0]:.2f}×"]
        for command, seconds in zip(COMMANDS, times, strict=True)
    ]
    return [Table("startup", ("Command", "Time", "Relative to NumPy's import"), rows)]
