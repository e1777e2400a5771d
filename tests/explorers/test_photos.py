import contextlib
import datetime
import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from ibayes.cli import main
from ibayes.datasets import make_scene
from ibayes.explorers._photo_matcher import _uploaded_files
from ibayes.explorers.photos import explore_carried_point, explore_your_photos

NAMES = ["IMG_2.png", "IMG_10 é.png"]


@pytest.fixture(scope="module")
def files():
    contents = {}
    for name, image in zip(NAMES, make_scene("cat", 2, rng=1, size=(120, 160)).images, strict=True):
        Image.fromarray(np.uint8(255 * image)).save(stream := io.BytesIO(), "PNG")
        contents[name] = stream.getvalue()
    return contents


@pytest.fixture
def folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    for name, content in files.items():
        (tmp_path / "photos" / name).write_bytes(content)
    return "photos"


def upload(explorer, files):
    """Do what the browser does, in whichever version of ipywidgets is installed."""
    control = explorer.settings["upload"]
    if isinstance(control.value, dict):
        control.set_trait("value", {name: {"metadata": {}, "content": data} for name, data in files.items()})
    else:
        extra = {"type": "", "size": 0, "last_modified": datetime.datetime.now(datetime.UTC)}
        control.value = [{"name": name, "content": memoryview(data), **extra} for name, data in files.items()]


def test_both_shapes_of_an_upload_are_read():
    assert _uploaded_files({"a.jpg": {"metadata": {}, "content": b"1"}}) == [("a.jpg", b"1")]
    assert _uploaded_files(({"name": "a.jpg", "content": b"1"},)) == [("a.jpg", b"1")]


def test_an_upload_exports_what_the_command_line_writes(folder, files, tmp_path):
    explorer = explore_your_photos(folder)
    upload(explorer, {"._IMG_2.png": b"junk", **{f"../{name}": files[name] for name in reversed(NAMES)}})
    explorer.buttons["Run"].click()
    assert explorer.error is None
    assert [photo.name for photo in explorer.photos] == NAMES
    assert tmp_path not in explorer.photos[0].parents
    explorer.buttons["Export"].click()
    assert main(["match", folder, "--out", "command"]) == 0
    with zipfile.ZipFile("ibayes-matches/results.zip") as archive:
        assert archive.read("points.csv") == (tmp_path / "command" / "points.csv").read_bytes()
        assert "aligned/mean.png" in archive.namelist()
    assert explorer.export().name == "ibayes-matches-2"


def test_a_bad_upload_is_named_as_plain_text_and_loses_nothing(folder, files):
    explorer = explore_your_photos(folder)
    matcher = explorer.matcher
    upload(explorer, {**files, "<b>.jpg": b"not a photo"})
    with contextlib.suppress(ValueError):
        explorer.buttons["Run"].click()
    assert "&lt;b&gt;.jpg: the file is damaged or is not an image" in explorer.message.value
    assert explorer.matcher is matcher


def test_the_point_shown_is_the_point_transferred(folder):
    run = explore_your_photos(folder)
    explorer = explore_carried_point(run.matcher, run.photos)
    explorer.controls["x"].value, explorer.controls["y"].value = 70, 50
    shown = explorer.figure.axes[1].collections[0].get_offsets()[0]
    np.testing.assert_allclose(shown, run.matcher.transfer([70, 50], 0, 1))
    with pytest.raises(ValueError, match="those same photos"):
        explore_carried_point(run.matcher)
