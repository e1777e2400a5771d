"""Finds the photos in folders, in the order in which a file manager shows them."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

PHOTO_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"),
    *(".pgm", ".ppm", ".pbm", ".pnm", ".jp2", ".avif", ".heic", ".heif"),
)


def list_photos(*paths: str | os.PathLike[str]) -> list[Path]:
    """Return the photos that `paths` name, each once.

    A file is taken as it is. A folder gives its photos in natural order, without hidden files, other kinds of file
    or subfolders.

    Examples
    --------
    >>> from importlib.resources import files
    >>> [photo.name for photo in list_photos(files("skimage") / "data")[:2]]
    ['astronaut.png', 'brick.png']
    """
    photos: dict[Path, Path] = {}
    for path in map(Path, paths):
        path = path if path.exists() else Path(os.path.expanduser(path))
        if not path.exists():
            raise FileNotFoundError(f"{path}: no such file or folder")
        found = sorted(filter(is_photo, path.iterdir()), key=natural_key) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"{path}: the folder holds no photos (subfolders are not searched)")
        for photo in found:
            photos.setdefault(Path(os.path.abspath(photo)), photo)
    return list(photos.values())


def is_photo(path: Path) -> bool:
    """Whether a folder's entry is a photo, going by its name."""
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".") and path.is_file()


def natural_key(path: str | os.PathLike[str]) -> tuple[list[str | int], str]:
    """A sort key that reads digits as numbers, and ignores case and accents.

    Examples
    --------
    >>> sorted(["IMG_10.jpg", "img_2.JPG", "Été.png"], key=natural_key)
    ['Été.png', 'img_2.JPG', 'IMG_10.jpg']
    """
    letters = unicodedata.normalize("NFKD", Path(path).stem.casefold())
    parts = re.split(r"(\d+)", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], Path(path).name


def photo_names(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    """Name photos for a table or a picture: by file name, with as many of their folders as tell them apart.

    An empty path, which stands for an image that came as an array, is named by its place.

    Examples
    --------
    >>> photo_names(["trip/mon/a.jpg", "trip/tue/a.jpg", ""])
    ['mon/a.jpg', 'tue/a.jpg', 'image 3']
    """
    parts = [Path(path).parts or (f"image {place}",) for place, path in enumerate(paths, 1)]
    depth = 1
    while len({part[-depth:] for part in parts}) < len(set(parts)):
        depth += 1
    # A name on disk need not be valid Unicode.
    return [Path(*part[-depth:]).as_posix().encode(errors="backslashreplace").decode() for part in parts]
