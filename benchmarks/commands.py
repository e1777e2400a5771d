"""Whole commands as a user types them, from the start of Python to the last file written."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks._inputs import LARGE, SEED, USUAL, as_bytes, label
from benchmarks.harness import ROOT, Table, duration, time_once
from ibayes.datasets import make_scene

FOLDERS = {"few": (3, USUAL), "ten": (10, USUAL), "large": (10, LARGE), "many": (200, USUAL)}
COMMANDS = [
    "demo",
    "match few --upright",
    "match ten --upright --out learnt",
    "match ten",
    "match large --upright",
    "match large --upright --aligned",
    "match many --upright",
    "match ten --method m1",
    "match ten --method m2",
    "match ten --method m3",
    "detect learnt/matcher.npz ten",
    "evaluate match cat --upright --sequences 2 --workers 1",
    "notebooks course",
]


def write_photos(folder: Path) -> None:
    images = as_bytes(make_scene("cat", max(count for count, _ in FOLDERS.values()), rng=SEED).images)
    for name, (count, size) in FOLDERS.items():
        (folder / name).mkdir()
        for index, image in enumerate(images[:count]):
            Image.fromarray(image).resize(size[::-1]).convert("RGB").save(folder / name / f"{index}.jpg", quality=90)


def launch(command: str, folder: str) -> None:
    arguments, environment = [sys.executable, "-m", "ibayes", *command.split()], os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"ibayes {command} failed: {done.stderr}")


def photos_of(command: str) -> str:
    return "".join(f"{count} of {label(size)}" for name, (count, size) in FOLDERS.items() if name in command.split())


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        write_photos(Path(folder))
        times = [time_once(partial(launch, command, folder)) for command in COMMANDS]
    rows = [[f"`ibayes {c}`", photos_of(c), duration(seconds)] for c, seconds in zip(COMMANDS, times, strict=True)]
    return [Table("commands", ("Command", "JPEG photos", "Time"), rows)]
