"""The benchmarks' plumbing. Nothing is timed here."""

import importlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def command(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("benchmarks.__main__")


def test_the_page_has_one_place_for_each_table(command):
    sources = "".join((ROOT / "benchmarks" / f"{name}.py").read_text("utf-8") for name in command.benchmark_names())
    places = re.findall(r"<!-- table: (\w+) -->", command.PAGE.read_text("utf-8"))
    assert sorted(places) == sorted(re.findall(r'Table\(\s*"(\w+)"', sources))


def test_a_table_replaces_its_own_place_and_nothing_else(command):
    rest = "<!-- end -->\nprose\n<!-- table: b -->\nkept\n<!-- end -->\n"
    page = command.with_table(f"<!-- table: a -->\nstale\n{rest}", command.Table("a", ["x"], [["1"]]), "demo")
    assert page.startswith("<!-- table: a -->\n\n| x |\n|---|\n| 1 |\n\n*`python -m benchmarks demo` on ")
    assert page.endswith(rest)
    assert "stale" not in page
    with pytest.raises(ValueError, match="no place for the table 'c'"):
        command.with_table(page, command.Table("c", ["x"], []), "demo")
