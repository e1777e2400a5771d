"""What the commands show while they work and when they finish."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from ibayes._threads import thread_map
from ibayes.io.images import working_image
from ibayes.matchers.base import Matcher

Item = TypeVar("Item")


def progress(items: Sequence[Item], doing: str) -> Iterable[Item]:
    """Iterate under a progress bar, which shows only on a terminal."""
    return tqdm(items, desc=doing, unit="photo", leave=False, disable=None)


def check_photos(photos: Sequence[Path], matcher: Matcher[Any, Any, Any]) -> None:
    """Decode every photo, so that a bad one stops the command before the long work starts."""

    def check(photo: Path) -> None:
        working_image(photo, matcher.settings.working_size)
        bar.update()

    with tqdm(total=len(photos), desc="Checking", unit="photo", leave=False, disable=None) as bar:
        thread_map(check, photos, min(matcher.n_threads, 2))  # more threads would multiply the peak memory


def report(matcher: Matcher[Any, Any, Any], folder: Path) -> None:
    """Say what was found and where it was written."""
    later = matcher.history[1:]
    print(
        f"Found the first photo's object in {sum(match.found for match in later)} of the other {len(later)}, "
        f"with {len(matcher.object_nodes)} nodes on it ({matcher.name})."
    )
    print(f"See {folder / 'matches.png'}; the points are in {folder / 'points.csv'}.")
