"""Bayesian incremental object matching: a library and a course."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ibayes.io import read_image as read_image
    from ibayes.io import read_landmarks as read_landmarks
    from ibayes.matchers import Match as Match
    from ibayes.matchers import load_matcher as load_matcher
    from ibayes.matchers import make_matcher as make_matcher
    from ibayes.supervised import load_locator as load_locator
    from ibayes.supervised import make_locator as make_locator

__version__ = "0.1.0"

# Everything loads on first use, which keeps `import ibayes` and `ibayes --help` quick.
_HOMES = {
    "read_image": "io",
    "read_landmarks": "io",
    "Match": "matchers",
    "make_matcher": "matchers",
    "load_matcher": "matchers",
    "make_locator": "supervised",
    "load_locator": "supervised",
}
_SUBPACKAGES = (
    *("course", "datasets", "evaluation", "explorers", "gabor", "io"),
    *("matchers", "model", "plots", "sampling", "supervised"),
)
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"ibayes.{name}")
    if name in _HOMES:
        return getattr(import_module(f"ibayes.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'ibayes' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_SUBPACKAGES, "__version__"])
