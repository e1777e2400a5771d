"""Lets a package offer the functions of its topic modules, and import each module only when it is needed."""

import ast
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


@cache
def topics(package: str) -> dict[str, list[str]]:
    """The public functions of each public module of ``package``, read from the source without running it."""
    folder = Path(import_module(package).__path__[0])
    return {
        path.stem: [
            node.name
            for node in ast.parse(path.read_bytes()).body
            if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
        ]
        for path in sorted(folder.glob("[a-z]*.py"))
    }


def offer(package: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The ``__getattr__`` and ``__dir__`` that make ``package.NAME`` find ``NAME`` in its topic module."""

    def find(name: str) -> Any:
        if name in topics(package):
            return import_module(f"{package}.{name}")
        for topic, functions in topics(package).items():
            if name in functions:
                return getattr(import_module(f"{package}.{topic}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    def names() -> list[str]:
        return sorted(name for functions in topics(package).values() for name in functions)

    return find, names
