"""Chapter 5's experiments, each as a `Run` with a name like ``detect_admirals_m3``: task, data and variant."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from ibayes.evaluation.runs import Run

LEARNT = (1, 3, 6, 10, 15)
METHODS = ("m1", "m2", "m3", "grid")
THESIS_SETTINGS = ("m1-thesis", "m2-thesis", "m3-thesis")
LOCATORS = ("ebgm", "aam", "simple", "covariance")
EBGM_TRAINING = (1, 5, 9)

# What may follow the method's name in a variant, such as "m3-upright-thesis": its wording, and its fields of `Run`.
CHANGES: dict[str, tuple[str, dict[str, Any]]] = {
    "thesis": (", thesis settings", {"preset": "thesis"}),
    "heavy": (", 300 particles", {"option": {"n_particles": 300}}),
    "upright": (", upright", {"upright": True}),
    "fixed": (", upright, one scale", {"upright": True, "option": {"scale_invariant": False}}),
}

# Each set's fields of `Run`, and its variants. There are fewer sequences than the thesis's 50 to 200, so that all the
# runs together take under an hour on one core.
_Sets = dict[str, tuple[dict[str, Any], tuple[str, ...]]]
_MATCHING: _Sets = {
    "cat": ({"data": "scene:cat", "sequences": 20}, (*METHODS, *THESIS_SETTINGS)),
    "sign": ({"data": "scene:sign", "sequences": 20}, (*METHODS, "m2-thesis")),
    "imm-clutter": ({"data": "imm-clutter", "sequences": 40}, (*METHODS, *THESIS_SETTINGS)),
}
# The defaults leave M3 almost no errors on Caltech faces, so the thesis's changes to it are made to its own settings.
_M3_CHANGED = ("m3-upright", "m3-fixed", "m3-heavy-thesis", "m3-upright-thesis", "m3-fixed-thesis")
_SMALL = {"size": (200, 256)}  # the thesis detects in images 200 pixels high
_DETECTION: _Sets = {
    "cat": ({"data": "scene:cat", "scene": _SMALL, "sequences": 10}, METHODS),
    "turned-cat": ({"data": "scene:cat", "scene": {**_SMALL, "max_angle": 3.14}, "sequences": 10}, METHODS),
    "caltech-faces": (
        {"data": "caltech-faces", "backgrounds": "backgrounds", "sequences": 20},
        (*METHODS, *THESIS_SETTINGS, *_M3_CHANGED, "grid-fixed"),
    ),
    "bioid": ({"data": "bioid", "size": 269, "backgrounds": "backgrounds", "sequences": 15}, METHODS),
    "admirals": (
        {"data": "admirals", "backgrounds": "backgrounds", "sequences": 15},
        (*METHODS, "m3-heavy", "m3-thesis"),
    ),
}


def thesis_runs(only: str = "*", method: str | None = None) -> dict[str, Run]:
    """Return chapter 5's runs: all, or those of one method, or those whose names fit a pattern.

    Examples
    --------
    >>> list(thesis_runs("match_sign_*", "m2"))
    ['match_sign_m2', 'match_sign_m2-thesis']
    """
    runs = {name: run for name, run in _all_runs() if fnmatchcase(name, only) and method in (None, run.method)}
    if not runs:
        raise ValueError(f"no run{f' of {method}' if method else ''} has a name like {only!r}")
    return runs


def variant_label(variant: str) -> str:
    """Word a variant for a table or a legend.

    Examples
    --------
    >>> variant_label("m3-heavy")
    'M3, 300 particles'
    """
    method, *changes = variant.split("-")
    return (method if method == "grid" else method.upper()) + "".join(CHANGES[change][0] for change in changes)


def _all_runs() -> Iterator[tuple[str, Run]]:
    yield "lambda_bioid", Run("lambda", "bioid", sequences=100, layout="bioid")
    yield "lambda_bioid-one", Run("lambda", "bioid", sequences=100, layout="bioid", subject="01")
    for name, (data, variants) in _MATCHING.items():
        for variant in variants:
            yield f"match_{name}_{variant}", Run("match", **data, **_fields(variant))
    for name in ("cat", "sign"):
        for count in EBGM_TRAINING:
            yield f"locate_{name}_ebgm-{count}", Run("locate", f"scene:{name}", "ebgm", train=count)
    for name in ("imm-clean", "imm-clutter"):
        for locator in LOCATORS:
            yield f"locate_{name}_{locator}", Run("locate", name, locator, train_on="imm-clean")
    for name, (data, variants) in _DETECTION.items():
        for variant in variants:
            yield f"detect_{name}_{variant}", Run("detect", after=LEARNT, tests=2, **data, **_fields(variant))


def _fields(variant: str) -> dict[str, Any]:
    method, *changes = variant.split("-")
    return {"method": method} | {key: value for change in changes for key, value in CHANGES[change][1].items()}
