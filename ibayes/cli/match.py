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
    from ibayes.export.folder import ALIGNED_FOLDER, check_destination, write_results
    from ibayes.io.folders import find_again, list_photos

    given = list_photos(*args.photos)
    matcher = _matcher(args)
    seen, new = find_again(matcher.frames, given)
    photos = [*seen, *new]
    if len(photos) < 2:
        raise ValueError(f"matching needs at least two photos, and {given[0]} is the only one")
    folder, continued = _destination(args)
    check_destination(folder, [*filter(None, photos)], replace=continued)
    check_photos(new, matcher)
    aligned = args.aligned or (continued and (folder / ALIGNED_FOLDER / "mean.png").exists())
    if args.resume:
        _announce(seen, new, folder if continued else None)

    try:
        for photo in progress(new, "Matching"):
            # An absolute path lets --resume find the photo from any working directory.
            matcher.update(os.path.abspath(photo), region=None if matcher.frames else args.region)
        write_results(matcher, folder, photos, aligned=aligned, replace=continued)
    except BaseException:
        if len(matcher.frames) > len(seen):
            _keep(matcher, folder, photos)
        raise
    report(matcher, folder)
    if 2 * sum(match.found for match in matcher.history) <= len(photos):
        print("It may help to put a clear view of the object first, or to mark it there with --region.")


def _announce(seen: list[Path | None], new: list[Path], updated: Path | None) -> None:
    print(f"Continuing from {len(seen)} photos with {len(new)} new.")
    if updated:
        print(f"The results in {updated} will be brought up to date.")
    if lost := seen.count(None):
        print(f"{lost} of the earlier photos are not at hand: their points are kept, but not their pictures.")


def _keep(matcher: Matcher[Any, Any, Any], folder: Path, photos: list[Path | None]) -> None:
    """Save a run that was stopped, while matching or while writing, and say how to go on."""
    from ibayes.export.folder import MATCHER_FILE, write_results

    done = len(matcher.frames)
    folder.mkdir(parents=True, exist_ok=True)
    matcher.save(folder / MATCHER_FILE)
    resume = f"--resume {shlex.quote(str(folder / MATCHER_FILE))}"
    print(f"Kept {done} of {len(photos)} photos. To go on, add {resume} to the command.", flush=True)
    if done < len(photos):
        write_results(matcher, folder, photos[:done], replace=True)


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


def _destination(args: argparse.Namespace) -> tuple[Path, bool]:
    """Return the folder for the results, and whether it holds the run that is being continued."""
    from ibayes.export.folder import MATCHER_FILE, unused_folder

    home = args.resume.parent if args.resume and args.resume.name == MATCHER_FILE else None
    folder = args.out or home or unused_folder("ibayes-matches")
    if any(folder.resolve() == Path(path).resolve() for path in args.photos):
        raise ValueError(f"{folder} holds the photos, and matches.png would become one of them; choose another --out")
    return folder, home is not None and folder.resolve() == home.resolve()
