"""Reads annotated points from .pts, .asf, .csv and WILLOW .mat files."""

import csv
import os
import re
from pathlib import Path

import numpy as np

from ibayes._types import Array
from ibayes.io.folders import is_photo
from ibayes.io.images import read_image

MAX_LANDMARK_BYTES = 16 * 1024**2
DEFAULT_ORIGINS = {".pts": 1, ".mat": 1, ".asf": 0, ".csv": 0}

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_AXIS_NAME = re.compile(r"#?\s*([xy])\s*([(\[].*|[ _](px|pixels?))?", re.IGNORECASE)  # x, X, x (px), x_px
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9]\d?[.,]\d{3}")
_SUMMARY_LABELS = {"total", "sum", "mean", "average"}  # rows that spreadsheets and ImageJ add

Row = tuple[int, list[str]]  # a line's number in the file, and its fields
Columns = tuple[list[Row], int, int, int]  # the rows of points, the columns of x and y, and the number of columns


class LandmarkError(ValueError):
    """A landmark file that cannot be used. The message names the file and the cause."""


def read_landmarks(
    path: str | os.PathLike[str], *, origin: int | None = None, image_shape: tuple[int, int] | None = None
) -> Array:
    """Read a file of landmarks as zero-based (x, y) pixel coordinates.

    Parameters
    ----------
    path : str or path-like
        A .pts, .asf, .csv or WILLOW .mat file. A CSV file has two columns, or a header that names x and y.
    origin : {0, 1}, optional
        The coordinate that the file gives to the first pixel, which no format records. The default is 1 for .pts
        (as in iBUG's sets; BioID's need 0) and .mat, and 0 for .csv and .asf.
    image_shape : (height, width), optional
        An .asf file holds fractions of the image's size. By default that comes from the image beside it.

    Returns
    -------
    (n, 2) float array

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "eyes.csv")
    ...     _ = path.write_text("name;x;y\\nleft;10,5;20\\nright;30;21\\n")
    ...     read_landmarks(path).tolist()
    [[10.5, 20.0], [30.0, 21.0]]
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in DEFAULT_ORIGINS:
        raise LandmarkError(f"{path}: a landmark file ends in one of {', '.join(DEFAULT_ORIGINS)}")
    if origin not in (None, 0, 1):
        raise ValueError(f"origin must be 0 or 1, not {origin!r}")
    if path.stat().st_size > MAX_LANDMARK_BYTES:
        raise LandmarkError(f"{path}: the file is past the limit of {MAX_LANDMARK_BYTES:,} bytes")
    try:
        if suffix == ".mat":
            points = _read_mat(path)
        elif suffix == ".asf":
            points = _read_asf(path, image_shape)
        else:
            points = _read_pts(path) if suffix == ".pts" else _read_csv(path)
        if len(points) == 0:
            raise ValueError("the file holds no points")
        if not np.isfinite(points).all():
            raise ValueError("a coordinate is NaN or infinite")
    except (ValueError, csv.Error) as error:
        raise LandmarkError(f"{path}: {error}") from None
    return points - (DEFAULT_ORIGINS[suffix] if origin is None else origin)


def _read_pts(path: Path) -> Array:
    """A header that gives n_points, then one "x y" line per point between braces."""
    rows = _word_rows(path)
    lines = [" ".join(words) for _, words in rows]
    if "{" not in lines or lines[-1] != "}":
        raise ValueError("this is not a whole .pts file: its points must stand between a line '{' and a last line '}'")
    opening = lines.index("{")
    points = _points(rows[opening + 1 : -1], 0, 1, n_fields=2)
    if stated := re.search(r"n_points ?: ?(\d+)", " ".join(lines[:opening])):
        _check_count(int(stated[1]), len(points))
    return points


def _read_asf(path: Path, image_shape: tuple[int, int] | None) -> Array:
    """The number of points, one "path type x y ..." line per point, and the image's file name."""
    rows = _word_rows(path)
    if not rows or not " ".join(rows[0][1]).isdecimal():
        raise ValueError("this is not an .asf file: it must begin with the number of points")
    count, rows = int(rows[0][1][0]), rows[1:]
    host = " ".join(rows.pop()[1]) if rows and not _NUMBER.fullmatch(rows[-1][1][-1]) else ""
    _check_count(count, len(rows))
    fractions = _points(rows, 2, 3, n_fields=max([7, *(len(words) for _, words in rows[:1])]))
    if (np.abs(fractions) > 2).any():
        raise ValueError("an .asf file holds fractions of the image's size, but these look like pixels")
    height, width = image_shape or read_image(_image_beside(path, host)).shape
    return fractions * (width, height)


def _image_beside(path: Path, host: str) -> Path:
    """The photo with the file's own stem or, failing that, with the stem of the image that the file names."""
    photos = {photo.stem.lower(): photo for photo in sorted(path.parent.iterdir()) if is_photo(photo)}
    for stem in (path.stem, Path(host.replace("\\", "/")).stem):
        if stem.lower() in photos:
            return photos[stem.lower()]
    raise ValueError("no image of the same name lies beside it to give the size; pass image_shape=(height, width)")


def _read_mat(path: Path) -> Array:
    """A variable pts_coord whose two rows are x and y."""
    from scipy.io import loadmat

    try:
        points = np.asarray(loadmat(path, variable_names=["pts_coord"])["pts_coord"], dtype=float)
    except KeyError:
        raise ValueError("the file has no variable pts_coord") from None
    except Exception as error:  # loadmat raises many types on damaged data
        raise ValueError(f"this is not a readable MATLAB file of points ({error})") from None
    if points.ndim != 2 or len(points) != 2:
        raise ValueError(f"pts_coord must have two rows, x and y; its shape is {points.shape}")
    return np.ascontiguousarray(points.T)


def _read_csv(path: Path) -> Array:
    """Two columns, or any columns under a header that names x and y."""
    rows, delimiter = _csv_rows(path)
    rows, x, y, n_fields = _under_header(rows, delimiter) or _without_header(rows)
    for number, fields in rows:
        if summary := _SUMMARY_LABELS.intersection(map(str.lower, fields)):
            raise ValueError(f"line {number} is labelled {min(summary)!r} and so is no point; remove or rename it")
    points = _points(rows, x, y, n_fields)
    _check_decimal_marks([fields[column] for _, fields in rows for column in (x, y)], delimiter)
    return points


def _csv_rows(path: Path) -> tuple[list[Row], str]:
    """The rows that are not blank, and the delimiter, which the last line shows: a title could mislead."""
    lines = _lines(path)
    last = next((line for line in reversed(lines) if _is_content(line)), "").strip()
    delimiter = next((mark for mark in ";\t," if mark in re.sub('".*?"', "", last)), " ")
    reader = csv.reader((line.strip(" ") for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [field.strip() for field in fields]) for fields in reader]
    return [(number, fields) for number, fields in rows if any(fields)], delimiter


def _under_header(rows: list[Row], delimiter: str) -> Columns | None:
    for index, (_, fields) in enumerate(rows):
        axes = [name[1].lower() if (name := _AXIS_NAME.fullmatch(field)) else "" for field in fields]
        if delimiter == " " and fields[0] == "#":  # the header that numpy.savetxt writes
            del axes[0]
        if axes.count("x") == axes.count("y") == 1:
            body = [row for row in rows[index + 1 :] if not _is_comment(row[1])]
            return body, axes.index("x"), axes.index("y"), len(axes)
    return None


def _without_header(rows: list[Row]) -> Columns:
    rows = [row for row in rows if not _is_comment(row[1]) and not row[1][0].startswith("sep=")]  # Excel's hint
    if not rows:
        raise ValueError("the file holds no points")
    number, fields = rows[0]
    filled = [column for column, field in enumerate(fields) if field]
    if fields == ["0", "1"]:
        raise ValueError(f"line {number} may be a point or the column numbers that pandas writes; add the header x,y")
    if len(filled) != 2 or not all(_NUMBER.fullmatch(fields[column]) for column in filled):
        raise ValueError(
            f"line {number} has {', '.join(repr(field[:30]) for field in fields[:4])}; "
            "a CSV file needs two columns of plain numbers, or a header that names x and y"
        )
    return rows, filled[0], filled[1], filled[1] + 1


def _is_comment(fields: list[str]) -> bool:
    """Whether a CSV row is a comment, rather than a point with a label such as "#1"."""
    return fields[0].startswith("#") and (fields[0] == "#" or not any(map(_NUMBER.fullmatch, fields)))


def _check_decimal_marks(numbers: list[str], delimiter: str) -> None:
    """Refuse numbers whose comma or point might group thousands."""
    commas = [number for number in numbers if "," in number]
    if commas and any("." in number for number in numbers):
        raise ValueError(f"the numbers mix commas and points, as in {commas[0]!r}; use one decimal mark and no other")
    unusual = "." if delimiter == ";" else ","
    marked = [number for number in numbers if unusual in number]
    if marked and all(map(_LIKE_THOUSANDS.fullmatch, marked)):
        raise ValueError(
            f"the {unusual!r} in {marked[0]!r} may mark decimals or thousands; "
            "write commas between the fields, decimal points, and no thousands separators"
        )


def _points(rows: list[Row], x: int, y: int, n_fields: int) -> Array:
    """Take the columns x and y from rows that should have `n_fields` fields."""
    points = []
    for number, fields in rows:
        if len(fields) <= max(x, y) or any(fields[n_fields:]):
            raise ValueError(f"line {number} has {len(fields)} fields, not {n_fields}")
        for field in (fields[x], fields[y]):
            if not _NUMBER.fullmatch(field):
                raise ValueError(f"line {number} has {field[:30]!r} in the place of a plain number, such as 1234.5")
            points.append(float(field.replace(",", ".")))
    return np.array(points).reshape(-1, 2)


def _check_count(stated: int, found: int) -> None:
    if stated != found:
        raise ValueError(f"the file states {stated} points but holds {found}")


def _word_rows(path: Path) -> list[Row]:
    return [(number, line.split()) for number, line in enumerate(_lines(path), 1) if _is_content(line)]


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _lines(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")  # labels and comments may be in any encoding
    if "\0" in text:
        raise ValueError("this is a binary or UTF-16 file, not UTF-8 text")
    return text.split("\n")
