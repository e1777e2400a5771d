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

# What follows the method's name in a variant, such as "m3-upright": its wording, and its fields of `Run`.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "": ("", {}),
    "thesis": (", thesis settings", {"preset": "thesis"}),
    "heavy": (", 300 particles", {"option": {"n_particles": 300}}),
    "upright": (", upright", {"upright": True}),
    "fixed": (", upright, one scale", {"upright": True, "option": {"scale_invariant": False}}),
}

_SMALL = {"size": (200, 256)}  # the thesis detects in images 200 pixels high
_MATCHING = {
    "cat": ({"data": "scene:cat"}, (*METHODS, *THESIS_SETTINGS)),
    "sign": ({"data": "scene:sign"}, (*METHODS, "m2-thesis")),
    "imm-clutter": ({"data": "imm-clutter"}, (*METHODS, *THESIS_SETTINGS)),
}
_DETECTION: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
    "cat": ({"data": "scene:cat", "scene": _SMALL}, METHODS),
    "turned-cat": ({"data": "scene:cat", "scene": {**_SMALL, "max_angle": 3.14}}, METHODS),
    "caltech-faces": (
        {"data": "caltech-faces", "backgrounds": "backgrounds"},
        (*METHODS, *THESIS_SETTINGS, "m3-heavy", "m3-upright", "m3-fixed", "grid-fixed"),
    ),
    "bioid": ({"data": "bioid", "size": 269, "backgrounds": "backgrounds"}, METHODS),
    "admirals": ({"data": "admirals", "backgrounds": "backgrounds"}, (*METHODS, "m3-heavy")),
}
# Fewer than the thesis's 50 to 200, so that all the runs together take under an hour on one core.
_SEQUENCES = {"match": 20, "detect": 10, "locate": 30, "lambda": 100}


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
    method, _, change = variant.partition("-")
    return (method if method == "grid" else method.upper()) + VARIANTS[change][0]


def _all_runs() -> Iterator[tuple[str, Run]]:
    yield "lambda_bioid", _run("lambda", data="bioid", layout="bioid")
    yield "lambda_bioid-one", _run("lambda", data="bioid", layout="bioid", subject="01")
    for name, (data, variants) in _MATCHING.items():
        for variant in variants:
            yield f"match_{name}_{variant}", _run("match", **data, **_fields(variant))
    for name in ("cat", "sign"):
        for count in EBGM_TRAINING:
            yield f"locate_{name}_ebgm-{count}", _run("locate", data=f"scene:{name}", method="ebgm", train=count)
    for name in ("imm-clean", "imm-clutter"):
        for locator in LOCATORS:
            yield f"locate_{name}_{locator}", Run("locate", name, locator, train_on="imm-clean")
    for name, (data, variants) in _DETECTION.items():
        for variant in variants:
            yield f"detect_{name}_{variant}", _run("detect", after=LEARNT, tests=2, **data, **_fields(variant))


def _run(task: str, **fields: Any) -> Run:
    return Run(task, sequences=_SEQUENCES[task], **fields)


def _fields(variant: str) -> dict[str, Any]:
    method, _, change = variant.partition("-")
    return {"method": method, **VARIANTS[change][1]}
