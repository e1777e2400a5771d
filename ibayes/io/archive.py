"""Saved matchers and locators: one .npz file of plain arrays and a JSON header, with no pickle.

docs/files.md describes the format.
"""

import contextlib
import hashlib
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from ibayes._types import Array
from ibayes.io._trees import flatten, rebuild
from ibayes.io.atomic import write_atomically

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2 * 1024**3
_HEADER = "ibayes"

Contents = TypeVar("Contents")


class ArchiveError(ValueError):
    """A saved file that cannot be used. The message names the file and the cause."""


def save_archive(path: str | os.PathLike[str], kind: str, contents: Any) -> None:
    """Write a dataclass of arrays, scalars, tuples, dicts and other such dataclasses to `path`, atomically.

    `kind` says what the file holds, so that a loader can choose a class or refuse the file.
    """
    arrays: dict[str, Array] = {}
    header = {"version": FORMAT_VERSION, "kind": kind, "contents": flatten(contents, arrays)}
    header["sha256"] = _checksum(header, arrays)
    members: dict[str, Any] = {_HEADER: np.array(json.dumps(header).encode()), **arrays}
    _check_size(path, sum(array.nbytes + 128 for array in members.values()))  # 128: a .npy file's own header
    with write_atomically(path) as file:
        np.savez_compressed(file, **members)


def read_kind(path: str | os.PathLike[str]) -> str:
    """Return the `kind` that the file was saved with."""
    with _opened(path) as (header, _):
        return str(header["kind"])


def load_archive(path: str | os.PathLike[str], kind: str, cls: type[Contents]) -> Contents:
    """Read back what `save_archive` wrote, as an instance of `cls`.

    `cls` may be a generic dataclass with its arguments. Every stored value is checked against its annotation.

    Raises
    ------
    ArchiveError
        If the file is damaged, edited, foreign, of another kind or from a newer release.
    """
    with _opened(path) as (header, members):
        if header["kind"] != kind:
            raise ArchiveError(f"{path}: the file holds {header['kind']!r}, not {kind!r}")
        arrays = {name: members[name] for name in members if name != _HEADER}
        if header.pop("sha256") != _checksum(header, arrays):
            raise ValueError("its checksum does not match")
        return rebuild(header["contents"], cls, arrays, "contents")


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[tuple[dict[str, Any], Mapping[str, Array]]]:
    """Give a file's header and its members, and report whatever goes wrong under the file's name."""
    with open(path, "rb") as file:
        if not zipfile.is_zipfile(file):
            raise ArchiveError(f"{path}: the file was not saved by ibayes, or is cut short")
        try:
            members = np.lib.npyio.NpzFile(file, allow_pickle=False)
            if _HEADER not in members.files:
                raise ArchiveError(f"{path}: the file was not saved by ibayes")
            _check_size(path, sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
            header = json.loads(members[_HEADER].item())
            if header["version"] > FORMAT_VERSION:
                raise ArchiveError(
                    f"{path}: the file is from a newer ibayes (format {header['version']}, and this release reads "
                    f"up to {FORMAT_VERSION}); upgrade ibayes to open it"
                )
            yield header, members
        except ArchiveError:
            raise
        except Exception as error:  # zipfile, zlib, NumPy and json each raise their own types on damaged data
            raise ArchiveError(f"{path}: the file is damaged or was edited ({error})") from error


def _check_size(path: str | os.PathLike[str], n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise ArchiveError(f"{path}: {n_bytes:,} bytes unpacked is past the limit of {MAX_UNPACKED_BYTES:,}")


def _checksum(header: dict[str, Any], arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
