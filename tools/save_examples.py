"""Saves a small matcher or locator of each method into tests/saving/format-N, for later releases to open.

Run it once for each new FORMAT_VERSION: `python tools/save_examples.py`. Never remake the files of a released format.
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image

import ibayes
from ibayes.datasets import make_scene
from ibayes.io.archive import FORMAT_VERSION
from ibayes.matchers import METHODS

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "saving" / f"format-{FORMAT_VERSION}"
SIZE = (120, 160)
SMALLER: dict[str, dict[str, int]] = {"grid": {"spacing": 14}, "m3": {"n_particles": 50}}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    cats, faces = make_scene("cat", 4, rng=0, size=SIZE), make_scene("faces", 7, rng=0, size=SIZE)
    for method in METHODS:
        matcher = ibayes.make_matcher(method, upright=True, rng=0, **SMALLER.get(method, {}))
        for image in cats.images[:3]:
            matcher.update(image)
        matcher.save(FOLDER / f"{method}.npz")
    for method in ("simple", "covariance", "ebgm", "aam"):
        locator = ibayes.make_locator(method, radius=20, rng=0)
        locator.fit(faces.images[:6], faces.landmarks[:6]).save(FOLDER / f"{method}.npz")

    # The unseen pictures and the truth are kept too, so that the scenes are free to change.
    for name, scene in (("cat.png", cats), ("face.png", faces)):
        Image.fromarray(np.rint(255 * scene.images[-1]).astype(np.uint8)).save(FOLDER / name)
    truth = {
        "first cat": cats.landmarks[0],
        "third cat": cats.landmarks[2],
        "cat.png": cats.landmarks[-1],
        "face.png": faces.landmarks[-1],
    }
    rounded = {name: points.astype(float).round(2).tolist() for name, points in truth.items()}
    (FOLDER / "truth.json").write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main()
