"""Copy the course's notebooks into a folder.

The copies have their exercises open, unless you ask for --solutions. A file
that is already in the folder is never replaced: to start a notebook afresh,
rename or delete it and run the command again.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the copies go; made if missing")
    parser.add_argument("--solutions", action="store_true", help="keep the worked solutions")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="seed of the exercises' data (default: 0)")
    afterwards = parser.add_mutually_exclusive_group()
    afterwards.add_argument("--html", action="store_true", help="write static web pages instead of notebooks")
    afterwards.add_argument("--open", action="store_true", help="then start JupyterLab in the folder")


def run(args: argparse.Namespace) -> None:
    from ibayes.course.copies import write_course

    for wanted, option, module in [(args.html, "--html", "nbconvert"), (args.open, "--open", "jupyterlab")]:
        if wanted and find_spec(module) is None:
            raise ValueError(f"{option} needs {module}, which comes with the package's 'course' extra")

    written, kept = write_course(args.folder, solutions=args.solutions, seed=args.seed, html=args.html)
    for path in kept:
        print(f"Kept {path}: it was there already.")
    print(f"Wrote {len(written)} of {len(written) + len(kept)} files to {args.folder}.")
    if args.open:
        from jupyterlab.labapp import LabApp

        LabApp.launch_instance([str(min(written + kept).absolute()), f"--notebook-dir={args.folder.absolute()}"])
