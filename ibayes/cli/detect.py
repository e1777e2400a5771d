"""Say which photos show the object that a saved matcher has learnt.

Prints a decision and a score per photo; a higher score makes the object more
likely. The matcher learns nothing from these photos.
"""

import argparse
from pathlib import Path

from ibayes.cli.options import add_threads


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a matcher.npz from 'ibayes match'")
    parser.add_argument("photos", nargs="+", metavar="PHOTOS", help="image files, or folders of them")
    add_threads(parser)
    parser.add_argument("--csv", type=Path, metavar="TABLE", help="also write the results to this new CSV file")


def run(args: argparse.Namespace) -> None:
    from ibayes.cli._console import check_photos
    from ibayes.export.folder import write_verdicts
    from ibayes.io.folders import list_photos, photo_names
    from ibayes.matchers import load_matcher

    matcher = load_matcher(args.file, n_threads=args.threads)
    photos = list_photos(*args.photos)
    if args.csv and args.csv.exists():
        raise FileExistsError(f"{args.csv} already exists; choose another name for the table")
    if args.csv and not args.csv.parent.is_dir():
        raise FileNotFoundError(f"cannot write {args.csv}: the folder {args.csv.parent} does not exist")
    check_photos(photos, matcher)
    names, matches = photo_names(photos), []
    print(f"{'object':<9} {'score':>9}  photo")
    for photo, name in zip(photos, names, strict=True):
        matches.append(match := matcher.match(photo))
        print(f"{'found' if match.found else 'not found':<9} {match.score:9.3f}  {name}", flush=True)
    if args.csv:
        write_verdicts(args.csv, names, matches)
