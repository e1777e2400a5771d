"""Remake figures/ and the tables of docs/results.md.

    python tools/make_figures.py               from the stored results and the notebooks
    python tools/make_figures.py --data DIR    run chapter 5's experiments first, and store their results

With --data, other options go to `ibayes evaluate thesis`, such as --method m3.
"""

import argparse
import base64
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from ibayes import cli
from ibayes.evaluation import Results, make_report
from ibayes.plots.results import plot_thesis_figures

ROOT = Path(__file__).resolve().parent.parent
FIGURES, PAGE, STORE = ROOT / "figures", ROOT / "docs" / "results.md", ROOT / "ibayes" / "evaluation" / "results"
MARKER = "<!-- tools/make_figures.py writes the rest of this page. -->\n"


def run_experiments(options: list[str]) -> None:
    """Run chapter 5's experiments, or resume them, and put their tables into the package."""
    out = ROOT / "build" / "results"
    if status := cli.main(["evaluate", "thesis", *options, "--out", str(out)]):
        sys.exit(status)
    shutil.copytree(out / "runs", STORE, dirs_exist_ok=True)
    shutil.rmtree(out / "runs")


def write_results() -> None:
    """Draw chapter 5's graphs, and write its tables below the page's own text."""
    results, links = Results(STORE), {}
    for number, figure in plot_thesis_figures(results).items():
        figure.savefig(FIGURES / f"figure-{number}.png")
        links[number] = f"../figures/figure-{number}.png"
    text = PAGE.read_text("utf-8").partition(MARKER)[0]
    PAGE.write_text(f"{text}{MARKER}\n{make_report(results, links)}", "utf-8")


def figure_tags(cell: NotebookNode) -> list[str]:
    """A cell that draws the counterpart of the thesis's Figure 2.1 has the tag figure-2.1."""
    return [tag for tag in cell.metadata.get("tags", ()) if re.fullmatch(r"figure-\d\.\d+", tag)]


def notebook_figures(path: Path) -> Iterator[tuple[str, bytes]]:
    """Run a notebook as far as its last tagged cell, and yield each tag with its cell's picture."""
    notebook = nbformat.read(path, as_version=4)
    while notebook.cells and not figure_tags(notebook.cells[-1]):
        notebook.cells.pop()
    if notebook.cells:
        with tempfile.TemporaryDirectory() as folder:
            NotebookClient(notebook, kernel_name="python3", timeout=600).execute(cwd=folder)
    for cell in notebook.cells:
        for tag in figure_tags(cell):
            pictures = [output.data["image/png"] for output in cell.outputs if "image/png" in output.get("data", {})]
            yield tag, base64.b64decode(pictures[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", metavar="DIR", help="holds a folder for each set of photos")
    parser.add_argument("--results-only", action="store_true", help="leave the figures that come from notebooks")
    args, others = parser.parse_known_args()
    if args.data:
        run_experiments(["--data", args.data, *others])
    elif others:
        parser.error(f"{others[0]} needs --data")
    write_results()
    for path in () if args.results_only else sorted((ROOT / "notebooks").glob("*.ipynb")):
        for tag, picture in notebook_figures(path):
            (FIGURES / f"{tag}.png").write_bytes(picture)
            print(f"{tag}.png, from {path.name}")


if __name__ == "__main__":
    main()
