"""Unsupervised matchers: the thesis's three methods (4.3 to 4.5) and the grid method."""

import os
from importlib import import_module
from typing import Any

from ibayes.io.archive import read_kind
from ibayes.matchers.base import Matcher
from ibayes.matchers.match import Match

# A method's module loads when it is first asked for.
METHODS = {
    "m1": ("basic", "BasicMatcher"),
    "m2": ("extended", "ExtendedMatcher"),
    "m3": ("full", "FullMatcher"),
    "grid": ("grid", "GridMatcher"),
}
__all__ = ["METHODS", "Match", "Matcher", "load_matcher", "make_matcher", "matcher_class"]


def matcher_class(method: str) -> type[Matcher[Any, Any, Any]]:
    """Return the class of a method: "m1", "m2", "m3" or "grid"."""
    if method not in METHODS:
        raise ValueError(f"there is no matcher called {method!r}; choose from {', '.join(METHODS)}")
    module, name = METHODS[method]
    return getattr(import_module(f"{__name__}.{module}"), name)


def make_matcher(method: str = "grid", **keywords: Any) -> Matcher[Any, Any, Any]:
    """Return a new matcher. The keywords go to its class: `rng`, `preset`, `n_threads` and its settings.

    Examples
    --------
    >>> from ibayes.datasets import make_scene
    >>> matcher = make_matcher("grid", upright=True, rng=0)
    >>> [matcher.update(image).found for image in make_scene("cat", 3, rng=0).images]
    [True, True, True]
    """
    return matcher_class(method)(**keywords)


def load_matcher(path: str | os.PathLike[str], *, n_threads: int | None = None) -> Matcher[Any, Any, Any]:
    """Read a matcher that `Matcher.save` wrote."""
    kind = read_kind(path)
    if kind not in METHODS:
        raise ValueError(f"{os.fspath(path)} holds a saved {kind!r}, which is not a matcher")
    return matcher_class(kind).load(path, n_threads=n_threads)


def __getattr__(name: str) -> Any:
    for method, (_, class_name) in METHODS.items():
        if name == class_name:
            return matcher_class(method)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
