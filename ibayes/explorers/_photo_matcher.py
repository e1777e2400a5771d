"""The explorer that takes a user's photos, and the chores around it: uploads, and the export."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from ibayes.datasets import make_scene
from ibayes.explorers.framework import Experiment, choice, toggle
from ibayes.export import unused_folder, write_results
from ibayes.io.folders import PHOTO_SUFFIXES, list_photos, photo_names
from ibayes.io.images import ImageSource, working_image
from ibayes.matchers import METHODS, Matcher, make_matcher
from ibayes.plots.matches import plot_matches

N_SAMPLE_PHOTOS = 4

Run = tuple[Matcher[Any, Any, Any], Sequence[ImageSource]]


class PhotoMatcher(Experiment):
    """Matches uploaded photos or a folder, and exports the result. Without either, it matches a generated scene."""

    def __init__(self, folder: str = "") -> None:
        self._uploads = tempfile.TemporaryDirectory(prefix="ibayes-uploads-")
        look = {"layout": {"width": "395px"}}
        settings = {
            "folder": widgets.Text(folder, description="folder", style={"description_width": "150px"}, **look),
            "upload": widgets.FileUpload(
                accept=",".join(PHOTO_SUFFIXES), multiple=True, description="or upload photos", **look
            ),
            "method": choice("method", sorted(METHODS), "grid"),
            "upright": toggle("the object stays upright"),
        }
        super().__init__(self._match, _draw, settings, all_nodes=toggle("colour every node"))
        self.add_button("Export", self.export, "download")
        # The later of the two ways to give photos is the one that counts.
        self._watch([settings["upload"]], lambda: setattr(settings["folder"], "value", ""))

    @property
    def matcher(self) -> Matcher[Any, Any, Any]:
        """The matcher of the last run that finished."""
        return self.results[-1][0]

    @property
    def photos(self) -> Sequence[ImageSource]:
        """The photos of that run."""
        return self.results[-1][1]

    def export(self) -> Path:
        """Write what `ibayes match --aligned` writes into a new folder, and a zip file of it for downloading."""
        folder = unused_folder("ibayes-matches")
        self.say("Writing...")
        write_results(self.matcher, folder, self.photos, aligned=True)
        shutil.move(shutil.make_archive(f"{self._uploads.name}/results", "zip", folder), folder)
        self.say(f"Written to {folder}, beside this notebook. Its results.zip holds everything, for downloading.")
        return folder

    def _match(self, folder: str, upload: Any, method: str, upright: bool) -> Iterator[Run]:
        photos = self._photos(folder.strip().strip('"'), upload)  # Windows puts quotes around a copied path
        if len(photos) < 2:
            raise ValueError("matching needs at least two photos")
        matcher = make_matcher(method, upright=upright, rng=0)
        for photo in photos:  # a bad file should stop the run before the long work
            working_image(photo, matcher.settings.working_size)
        self.progress.max = len(photos)
        for photo in photos:
            matcher.update(photo)
            yield matcher, photos

    def _photos(self, folder: str, upload: Any) -> Sequence[ImageSource]:
        if folder:
            return [photo.absolute() for photo in list_photos(folder)]
        if not upload:
            return list(make_scene("cat", N_SAMPLE_PHOTOS, rng=0).images)
        batch = Path(tempfile.mkdtemp(dir=self._uploads.name))
        for name, content in _uploaded_files(upload):
            (batch / Path(name).name).write_bytes(content)
        return list_photos(batch)


def _uploaded_files(value: Any) -> list[tuple[str, bytes]]:
    """The name and content of each file: ipywidgets 7 gives a dict by name, and 8 a tuple."""
    if isinstance(value, Mapping):
        return [(name, file["content"]) for name, file in value.items()]
    return [(file["name"], file["content"]) for file in value]


def _draw(runs: list[Run], all_nodes: bool) -> Figure:
    matcher, photos = runs[-1]
    names = photo_names([frame.source for frame in matcher.frames])
    object_nodes = None if all_nodes else matcher.object_nodes
    return plot_matches(photos, matcher.history, object_nodes=object_nodes, names=names, columns=min(len(photos), 4))
