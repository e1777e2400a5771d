"""Supervised landmark locators: the two priors of the shape-prior paper, and the baselines EBGM and AAM."""

import os
from typing import Any

from ibayes.io.archive import read_kind
from ibayes.supervised.aam import AppearanceLocator, AppearanceSettings
from ibayes.supervised.base import Location, Locator
from ibayes.supervised.components import ShapeModel
from ibayes.supervised.covariance import CovarianceLocator, CovarianceSettings
from ibayes.supervised.ebgm import BunchGraphLocator, BunchGraphSettings
from ibayes.supervised.simple import SimpleLocator, SimpleSettings

METHODS: dict[str, type[Locator[Any, Any]]] = {
    "simple": SimpleLocator,
    "covariance": CovarianceLocator,
    "ebgm": BunchGraphLocator,
    "aam": AppearanceLocator,
}
__all__ = [
    "METHODS",
    "AppearanceLocator",
    "AppearanceSettings",
    "BunchGraphLocator",
    "BunchGraphSettings",
    "CovarianceLocator",
    "CovarianceSettings",
    "Location",
    "Locator",
    "ShapeModel",
    "SimpleLocator",
    "SimpleSettings",
    "load_locator",
    "make_locator",
]


def make_locator(method: str = "covariance", **keywords: Any) -> Locator[Any, Any]:
    """Return a new locator: "simple", "covariance", "ebgm" or "aam".

    The keywords go to its class: `rng`, `n_threads` and its settings.

    Examples
    --------
    >>> from ibayes.datasets import make_scene
    >>> faces = make_scene("faces", 7, rng=0)
    >>> locator = make_locator("covariance", rng=0).fit(faces.images[:6], faces.landmarks[:6])
    >>> points = locator.locate(faces.images[6]).points
    >>> bool(abs(points - faces.landmarks[6]).mean() < 3)
    True
    """
    if method not in METHODS:
        raise ValueError(f"there is no locator called {method!r}; choose from {', '.join(METHODS)}")
    return METHODS[method](**keywords)


def load_locator(path: str | os.PathLike[str], *, n_threads: int | None = None) -> Locator[Any, Any]:
    """Read a locator that `Locator.save` wrote."""
    kind = read_kind(path)
    if kind not in METHODS:
        raise ValueError(f"{os.fspath(path)} holds a saved {kind!r}, which is not a locator")
    return METHODS[kind].load(path, n_threads=n_threads)
