"""Turns the solved notebooks that ship with the package into copies for students and lecturers.

In a solved notebook, the lines of a solution stand between ``### BEGIN SOLUTION`` and ``### END SOLUTION``, a cell
that discusses a solution has the tag ``solution``, and one line ``SEED = 0`` seeds every exercise.
"""

import ast
import json
import re
import textwrap
from pathlib import Path
from typing import Any, TypeAlias

Notebook: TypeAlias = dict[str, Any]

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$", re.MULTILINE | re.DOTALL)
_SEED = re.compile(r"^SEED = \d+", re.MULTILINE)


def solved_notebooks() -> list[Path]:
    """The course's files, in order: inside an installed package, or beside the package in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    return sorted(folder.glob("[0-9][0-9]_*.ipynb"))


def make_copy(path: Path, *, solutions: bool = False, seed: int = 0) -> Notebook:
    """Read a solved notebook, set the seed of its exercises and, unless ``solutions``, leave them open."""
    if seed < 0:
        raise ValueError(f"the seed must not be negative, but it is {seed}")
    notebook: Notebook = json.loads(path.read_bytes())
    if not solutions:
        notebook["cells"] = [cell for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", ())]
    for cell in notebook["cells"]:
        if cell["cell_type"] != "code":
            continue
        source = _SEED.sub(f"SEED = {seed}", "".join(cell["source"]))
        if SOLUTION.search(source) and (seed or not solutions):  # the stored output is no longer this cell's
            cell.update(outputs=[], execution_count=None)
        cell["source"] = (source if solutions else SOLUTION.sub(_blank, source)).splitlines(keepends=True)
    return notebook


def _blank(solution: re.Match[str]) -> str:
    """What stands in for a solution: its last statement, with ``...`` for the value."""
    indent, code = solution.groups()
    last = ast.parse(textwrap.dedent(code)).body[-1]
    if isinstance(last, ast.Return):
        lines = ["return ..."]
    elif isinstance(last, ast.Assign):
        target = last.targets[0]
        lines = [f"{ast.unparse(name)} = ..." for name in (target.elts if isinstance(target, ast.Tuple) else [target])]
    else:
        raise ValueError(f"a solution must end in a return or an assignment, not in: {ast.unparse(last)}")
    return "\n".join(indent + line for line in ["# Your code here.", *lines])


def as_ipynb(notebook: Notebook) -> str:
    """The text of a notebook file."""
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
