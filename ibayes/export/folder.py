"""The folder of results that the command line and the upload notebook write. docs/files.md describes it."""

import itertools
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ibayes.export.alignment import align_photo, mean_photo
from ibayes.io.atomic import write_atomically
from ibayes.io.folders import find_again, photo_names
from ibayes.io.images import ImageSource
from ibayes.io.tables import write_table
from ibayes.matchers.base import Matcher
from ibayes.matchers.match import Match

MATCHER_FILE = "matcher.npz"
ALIGNED_FOLDER = "aligned"
PHOTOS_PER_PICTURE = 225
_RESULT_PATTERNS = (MATCHER_FILE, "points.csv", "photos.csv", "matches.png", "matches-page*.png", ALIGNED_FOLDER)


def write_results(
    matcher: Matcher[Any, Any, Any],
    folder: str | os.PathLike[str],
    photos: Sequence[ImageSource | None] | None = None,
    *,
    aligned: bool = False,
    replace: bool = False,
) -> None:
    """Write matcher.npz, points.csv, photos.csv and matches.png into `folder`.

    Parameters
    ----------
    matcher : Matcher
    folder : str or path-like
    photos : sequence, optional
        The images that the matcher has seen, with None for one that is lost. By default, the files that it read.
    aligned : bool
        Also write the photos warped into the first one's frame, and their mean, into aligned/.
    replace : bool
        Replace earlier results. Without it they are a FileExistsError.
    """
    folder, history, sources = Path(folder), matcher.history, [frame.source for frame in matcher.frames]
    photos = find_again(matcher.frames)[0] if photos is None else photos
    if not 0 < len(history) == len(photos):
        raise ValueError(f"the matcher has seen {len(history)} images, and {len(photos)} were given to write")
    check_destination(folder, [photo for photo in photos if isinstance(photo, str | os.PathLike)], replace=replace)
    folder.mkdir(parents=True, exist_ok=True)
    matcher.save(folder / MATCHER_FILE)  # first, because the rest can be made again from it
    names = photo_names(sources)
    _write_points(folder / "points.csv", names, history, set(matcher.object_nodes.tolist()))
    write_verdicts(folder / "photos.csv", names, history)
    _write_pictures(folder, photos, names, matcher)
    if aligned:
        (folder / ALIGNED_FOLDER).mkdir(exist_ok=True)
        mean = mean_photo(_write_aligned(folder / ALIGNED_FOLDER, photos, names, matcher))
        _write_png(folder / ALIGNED_FOLDER / "mean.png", mean)


def check_destination(folder: Path, photos: Sequence[str | os.PathLike[str]] = (), *, replace: bool = False) -> None:
    """Raise an OSError if results cannot go into `folder` without harm. Nothing is written."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise NotADirectoryError(f"cannot write results to {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"cannot write results to {folder}: {nearest} is read-only")
    earlier = [path for pattern in _RESULT_PATTERNS for path in folder.glob(pattern)]
    taken = {path.resolve() for path in earlier}
    for photo in map(Path, photos):
        if taken & {photo.resolve(), photo.resolve().parent}:
            raise FileExistsError(f"{photo} is among the photos, and results go under that name; choose another folder")
    if earlier and not replace:
        raise FileExistsError(f"{earlier[0]} already exists; choose another folder for the results")


def unused_folder(name: str) -> Path:
    """Return the first of name, name-2, name-3... that does not exist."""
    candidates = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return Path(next(candidate for candidate in candidates if not os.path.lexists(candidate)))


def _write_points(path: Path, names: list[str], history: list[Match], object_nodes: set[int]) -> None:
    points = (
        (name, node, round(x, 3), round(y, 3), round(association, 4), int(node in object_nodes))
        for name, match in zip(names, history, strict=True)
        for node, (x, y), association in zip(
            match.node_ids.tolist(), match.points.tolist(), match.association.tolist(), strict=True
        )
    )
    write_table(path, ("image", "node", "x", "y", "association", "object"), points)


def write_verdicts(path: Path, names: Sequence[str], matches: Sequence[Match]) -> None:
    """Write a table of each photo's decision, score and pose."""
    verdicts = (
        (name, int(match.found), *np.round([match.score, match.scale, match.angle], 4).tolist())
        for name, match in zip(names, matches, strict=True)
    )
    write_table(path, ("image", "found", "score", "scale", "angle"), verdicts)


def _write_pictures(
    folder: Path, photos: Sequence[ImageSource | None], names: list[str], matcher: Matcher[Any, Any, Any]
) -> None:
    from ibayes.plots.matches import contact_sheet, node_colours  # late: a refusal need not wait for matplotlib

    history = matcher.history
    colours = node_colours(history, matcher.object_nodes)
    for number, start in enumerate(range(0, len(history), PHOTOS_PER_PICTURE), 1):
        page = slice(start, start + PHOTOS_PER_PICTURE)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
            sheet = contact_sheet(photos[page], history[page], names[page], colours)
        _write_png(folder / ("matches.png" if number == 1 else f"matches-page{number}.png"), sheet)


def _write_aligned(
    folder: Path, photos: Sequence[ImageSource | None], names: list[str], matcher: Matcher[Any, Any, Any]
) -> Iterator[Image.Image]:
    """Write each photo's aligned picture, and yield those that belong in the mean."""
    for index, (photo, name, match) in enumerate(zip(photos, names, matcher.history, strict=True)):
        if photo is None:
            continue
        picture = align_photo(matcher, index, photo)
        stem = f"{index + 1:04}-{Path(name).stem[:50]}"
        sure, guess = folder / f"{stem}.png", folder / f"{stem}-guess.png"
        _write_png(sure if match.found else guess, picture)
        (guess if match.found else sure).unlink(missing_ok=True)  # a resumed run can revise the verdict
        if match.found or index == 0:
            yield picture


def _write_png(path: Path, picture: Image.Image) -> None:
    with write_atomically(path) as file:
        picture.save(file, "PNG", compress_level=2)
