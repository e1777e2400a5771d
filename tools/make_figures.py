"""Remake docs/results.md's tables, the notebooks' outputs and figures/.

    python tools/make_figures.py                  from the stored results, running every notebook
    python tools/make_figures.py --notebooks 11   run only notebook 11; the others give their stored pictures
    python tools/make_figures.py --data DIR       first run chapter 5's experiments, and store their results

With --data, other options go to `ibayes evaluate thesis`, such as --method m3.
"""

import argparse
import base64
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import nbformat
from refresh_notebooks import refresh

from ibayes import cli
from ibayes.evaluation import Results, Table, make_report
from ibayes.plots.results import plot_thesis_figures

ROOT = Path(__file__).resolve().parent.parent
FIGURES, PAGE, STORE = ROOT / "figures", ROOT / "docs" / "results.md", ROOT / "ibayes" / "evaluation" / "results"
MARKER = "<!-- tools/make_figures.py writes the rest of this page. -->\n"
SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg"}
INDEX = """# Figures

Counterparts of the figures of the thesis and of the shape-prior paper, drawn by this package from equations, generated
scenes and stored results. `python tools/make_figures.py` remakes them and this page.

"""

Picture = tuple[str, str, str]  # the figure's number, its file, and a link to the text that explains it


def run_experiments(options: list[str]) -> None:
    """Run chapter 5's experiments, or resume them, and put their tables into the package."""
    out = ROOT / "build" / "results"
    if status := cli.main(["evaluate", "thesis", *options, "--out", str(out)]):
        sys.exit(status)
    shutil.copytree(out / "runs", STORE, dirs_exist_ok=True)
    shutil.rmtree(out / "runs")


def write_results() -> Iterator[Picture]:
    """Draw chapter 5's graphs, and write its tables below the page's own text."""
    results, links = Results(STORE), {}
    for number, figure in plot_thesis_figures(results).items():
        name = f"figure-{number}.png"
        figure.savefig(FIGURES / name)
        links[number] = f"../figures/{name}"
        yield number, name, "[Results](../docs/results.md)"
    text = PAGE.read_text("utf-8").partition(MARKER)[0]
    PAGE.write_text(f"{text}{MARKER}\n{make_report(results, links)}", "utf-8")


def write_notebook_figures(path: Path) -> Iterator[Picture]:
    """Save the last picture of each cell with a tag like figure-2.1 or figure-paper-2, once for all of its tags."""
    for cell in nbformat.read(path, as_version=4).cells:
        numbers = [tag.removeprefix("figure-") for tag in cell.metadata.get("tags", ()) if tag.startswith("figure-")]
        if numbers:
            outputs = [output.get("data", {}) for output in cell.get("outputs", ())]
            pictures = [(suffix, data[kind]) for data in outputs for kind, suffix in SUFFIXES.items() if kind in data]
            if not pictures:
                raise ValueError(f"{path.name}: the cell tagged figure-{numbers[0]} shows no picture")
            suffix, picture = pictures[-1]
            name = f"figure-{numbers[0]}{suffix}"
            (FIGURES / name).write_bytes(base64.b64decode(picture))
            yield from ((number, name, f"[{path.stem}](../notebooks/{path.name})") for number in numbers)


def write_index(pictures: list[Picture]) -> None:
    """List the pictures in the order of the sources, and remove those that are no longer made."""
    pictures = sorted(pictures, key=lambda picture: re.sub(r"\d+", lambda digits: digits[0].zfill(3), picture[0]))
    rows = [{"Figure": f"[{number}]({name})", "Explained in": link} for number, name, link in pictures]
    (FIGURES / "README.md").write_text(f"{INDEX}{Table.from_rows(rows).to_markdown()}\n", "utf-8")
    for stale in set(FIGURES.glob("figure-*")) - {FIGURES / name for _, name, _ in pictures}:
        stale.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", metavar="DIR", help="holds a folder for each set of photos")
    parser.add_argument("--notebooks", nargs="*", type=int, metavar="N", help="run only these notebooks, or none")
    args, others = parser.parse_known_args()
    if args.data:
        run_experiments(["--data", args.data, *others])
    elif others:
        parser.error(f"{others[0]} needs --data")

    FIGURES.mkdir(exist_ok=True)
    pictures = list(write_results())
    for path in sorted((ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb")):
        if args.notebooks is None or int(path.name[:2]) in args.notebooks:
            print(f"running {path.name}")
            refresh(path)
        pictures += write_notebook_figures(path)
    write_index(pictures)


if __name__ == "__main__":
    main()
