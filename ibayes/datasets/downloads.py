"""Fetches the public sets into a cache folder, once."""

import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import IO

from ibayes.datasets.dataset import Dataset
from ibayes.datasets.folders import Folder, load_imm, load_willow

IMM_URL = "https://www2.imm.dtu.dk/~aam/datasets/imm_face_db.tar.gz"
WILLOW_URL = "https://www.di.ens.fr/willow/research/graphlearning/WILLOW-ObjectClass_dataset.zip"
WILLOW_CLASSES = ("Car", "Duck", "Face", "Motorbike", "Winebottle")
MAX_UNPACKED_BYTES = 4 * 1024**3


class DownloadError(OSError):
    """A set could not be fetched or unpacked. The message says which file to get and where to put it."""


def fetch_imm(*, frontal: bool = True, cache: Folder | None = None, url: str = IMM_URL) -> Dataset:
    """Fetch the IMM Face Database and load it as `load_imm` does.

    It is by Nordstrøm, Larsen, Sierakowski and Stegmann, and is free for education and research that cites
    Stegmann, Ersbøll and Larsen, IEEE TMI 22(10), 2003. `cache` defaults to the environment's IBAYES_DATA, or else
    to the user's cache folder.
    """
    return load_imm(_fetch(url, "imm_face_db.tar.gz", cache), frontal=frontal)


def fetch_willow(category: str = "Face", *, cache: Folder | None = None, url: str = WILLOW_URL) -> Dataset:
    """Fetch WILLOW-ObjectClass (Cho, Alahari and Ponce, 2013) and load one of `WILLOW_CLASSES`."""
    if category.capitalize() not in WILLOW_CLASSES:
        raise ValueError(f"WILLOW has no class {category!r}; choose from {', '.join(WILLOW_CLASSES)}")
    root = _fetch(url, "WILLOW-ObjectClass_dataset.zip", cache)
    for folder in sorted(root.rglob(category.capitalize())):
        if any(folder.glob("[!.]*.mat")):
            return load_willow(folder)
    raise DownloadError(f"{root} has no folder of the class {category}; delete it to unpack the archive again")


def _fetch(url: str, file_name: str, cache: Folder | None) -> Path:
    """Return the folder of an unpacked archive, which exists only once it is complete."""
    import pooch

    home = Path(cache or os.environ.get("IBAYES_DATA") or pooch.os_cache("ibayes")).expanduser()
    archive, folder = home / file_name, home / file_name.split(".")[0]
    if folder.is_dir():
        return folder
    advice = f"Get {url} by other means and save it as {archive}"
    try:
        pooch.retrieve(url, known_hash=None, fname=file_name, path=home)  # the authors publish no checksum
    except OSError as error:
        raise DownloadError(f"the download failed ({error}). {advice}") from error
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        try:
            _unpack(archive, Path(scratch, "files"))
            Path(scratch, "files").rename(folder)
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError) as error:
            cause = str(error).splitlines()[0]
            raise DownloadError(f"{archive} cannot be unpacked ({cause}). {advice}") from error
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    total = 0
    for name, size, contents in _plain_files(archive):
        path = PureWindowsPath(name)  # which takes both kinds of slash, and drives, for what they are
        if path.anchor or ".." in path.parts or ":" in name:
            raise ValueError(f"its member {name!r} points outside the folder")
        if (total := total + size) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it holds over {MAX_UNPACKED_BYTES} bytes")
        target = folder.joinpath(*path.parts)
        target.parent.mkdir(parents=True, exist_ok=True)
        with contents, open(target, "wb") as file:
            shutil.copyfileobj(contents, file)


def _plain_files(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Yield each file's name, size and contents. No link is ever made, so none can lead out of the folder."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, entry.file_size, zipped.open(entry)
    else:
        with tarfile.open(archive) as tarred:
            for member in tarred:
                if member.isfile() and (contents := tarred.extractfile(member)):
                    yield member.name, member.size, contents
