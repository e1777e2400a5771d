"""The software that the other benchmarks ran on."""

import platform
import subprocess
from importlib.metadata import version

from benchmarks.harness import Table, peer_python

PEER_PACKAGES = {
    "vision": ["opencv-python-headless", "torch", "transformers"],
    "particles": ["particles", "numba"],
    "emcee": ["emcee"],
    "pypmc": ["pypmc"],
}
REPORT = "import sys, importlib.metadata as m; print(', '.join(f'{name} {m.version(name)}' for name in sys.argv[1:]))"


def run() -> list[Table]:
    ours = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "matplotlib"))
    rows = [["ibayes", f"{platform.system()}, Python {platform.python_version()}, {ours}"]]
    for environment, packages in PEER_PACKAGES.items():
        if peer_python(environment).exists():
            listed = subprocess.check_output([peer_python(environment), "-c", REPORT, *packages], text=True)
            rows.append([environment, listed.strip()])
    return [Table("versions", ("Environment", "Versions"), rows)]
