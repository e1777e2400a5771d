"""Writes CSV tables in which users' text stays text."""

import csv
import io
import os
from collections.abc import Iterable, Sequence
from typing import Any

from ibayes.io.atomic import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a UTF-8 CSV file, atomically.

    Text is quoted. Text that a spreadsheet would run as a formula, such as ``=1+1.jpg``, gets a leading apostrophe.
    """
    with write_atomically(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        csv.writer(text, lineterminator="\n").writerow(map(_as_text, header))
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_as_text, row) for row in rows)
        text.detach()


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
