"""Make the peers' virtual environments, in .venv-peers or the folder that IBAYES_PEERS names."""

import argparse
import subprocess
import venv

from benchmarks.harness import PEERS, peer_python

# Apart from each other and from ibayes: `particles` needs NumPy 1, and torch is large.
REQUIREMENTS = {
    "vision": ["opencv-python-headless", "scipy", "torch==2.13.0", "transformers"],
    "particles": ["particles==0.4"],
    "pypmc": ["pypmc==1.2.6", "packaging"],  # pypmc imports packaging without asking for it
    "emcee": ["emcee==3.1.6", "scipy"],
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers.install", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(REQUIREMENTS)} (default: all)")
    names = parser.parse_args().names or list(REQUIREMENTS)
    if unknown := set(names) - set(REQUIREMENTS):
        parser.error(f"no environment is called {', '.join(sorted(unknown))}")
    for name in names:
        venv.create(PEERS / name, with_pip=True)
        subprocess.run([peer_python(name), "-m", "pip", "install", *REQUIREMENTS[name]], check=True)


if __name__ == "__main__":
    main()
