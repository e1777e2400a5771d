"""Find the common object in your photos, and its corresponding points.

The object is learnt from the photos in order, so put a clear view of it first.
The results are matches.png, points.csv, photos.csv and matcher.npz. Ctrl-C
keeps what is done, and --resume carries on from there.
"""

from __future__ import annotations

import argparse
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ibayes.cli.options import DEFAULT_METHOD, add_method, add_seed, add_threads, at_least

if TYPE_CHECKING:
    from ibayes.matchers import Matcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", metavar="PHOTOS", help="image files, or folders of them")
    add_method(parser)
    parser.add_argument(
        "--upright", action="store_true", default=None, help="the object turns by about 20 degrees at most (faster)"
    )
    parser.add_argument(
        "--region",
        nargs=4,
        type=float,
        metavar=("X0", "Y0", "X1", "Y1"),
        help="a box around the object in the first photo, in its pixels",
    )
    parser.add_argument(
        "--working-size", type=at_least(1), metavar="N", help="photos are matched at this longest side (default: 320)"
    )
    add_seed(parser)
    add_threads(parser)
    parser.add_argument(
        "--aligned", action="store_true", help="also write the photos warped into the first one's frame, and their mean"
    )
    parser.add_argument(
        "--resume", type=Path, metavar="FILE", help="continue a matcher.npz with the photos that it has not seen"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="default: a new folder, ibayes-matches; with --resume, FILE's folder"
    )


def run(args: argparse.Namespace) -> None:
    from ibayes.cli._console import check_photos, progress, report
    from ibayes.export.folder import ALIGNED_FOLDER, MATCHER_FILE, check_destination, write_results
    from ibayes.io.folders import list_photos

    photos = list_photos(*args.photos)
    matcher = _matcher(args)
    seen, new = _split_seen([frame.source for frame in matcher.frames], photos)
    if len(seen) + len(new) < 2:
        raise ValueError(f"matching needs at least two photos, and {photos[0]} is the only one")
    folder, continued = _destination(args)
    check_destination(folder, photos, replace=continued)
    check_photos([*filter(None, seen), *new], matcher)
    aligned = args.aligned or (continued and (folder / ALIGNED_FOLDER / "mean.png").exists())

    try:
        for photo in progress(new, "Matching"):
            # An absolute path lets --resume know the photo from any working directory.
            matcher.update(os.path.abspath(photo), region=None if matcher.frames else args.region)
    except BaseException:
        if len(matcher.frames) > len(seen):
            write_results(matcher, folder, [*seen, *new][: len(matcher.frames)], replace=continued)
            resume = f"--resume {shlex.quote(str(folder / MATCHER_FILE))}"
            print(f"Kept {len(matcher.frames)} of {len(seen) + len(new)} photos. To go on, run it with {resume}")
        raise
    write_results(matcher, folder, [*seen, *new], aligned=aligned, replace=continued)
    report(matcher, folder)
    if None in seen:
        print(
            f"{seen.count(None)} of the earlier photos are not at hand: their points are kept, but not their pictures."
        )


def _matcher(args: argparse.Namespace) -> Matcher[Any, Any, Any]:
    from ibayes.matchers import load_matcher, make_matcher

    settings = {name: getattr(args, name) for name in ("upright", "working_size") if getattr(args, name) is not None}
    if args.resume is None:
        return make_matcher(args.method or DEFAULT_METHOD, rng=args.seed, n_threads=args.threads, **settings)
    matcher = load_matcher(args.resume, n_threads=args.threads)
    saved = {"method": matcher.name, **vars(matcher.settings)}
    for name, value in {"method": args.method or matcher.name, **settings}.items():
        if value != saved[name]:
            option = f"--{name.replace('_', '-')}"
            raise ValueError(f"{args.resume} was made with {name}={saved[name]}, which {option} cannot change")
    return matcher


def _split_seen(sources: list[str], photos: list[Path]) -> tuple[list[Path | None], list[Path]]:
    """Return where each photo that the matcher has seen now is (None if nowhere), and the photos that are new."""
    seen = [Path(source) if os.path.isfile(source) else None for source in sources]
    known = {photo.resolve() for photo in seen if photo}
    new = [photo for photo in photos if photo.resolve() not in known]
    for index, source in enumerate(sources):
        if seen[index] is None:  # its folder may have moved
            seen[index] = moved = next((photo for photo in new if photo.name == Path(source).name), None)
            if moved:
                new.remove(moved)
    return seen, new


def _destination(args: argparse.Namespace) -> tuple[Path, bool]:
    """Return the folder for the results, and whether it holds the run that is being continued."""
    from ibayes.export.folder import MATCHER_FILE, unused_folder

    home = args.resume.parent if args.resume and args.resume.name == MATCHER_FILE else None
    folder = args.out or home or unused_folder("ibayes-matches")
    if any(folder.resolve() == Path(path).resolve() for path in args.photos):
        raise ValueError(f"{folder} holds the photos, and matches.png would become one of them; choose another --out")
    return folder, home is not None and folder.resolve() == home.resolve()
