"""One experiment, described as `ibayes evaluate` takes it, so that a stored result can name its own command."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ibayes import datasets
from ibayes.datasets import Dataset, SceneSource
from ibayes.evaluation import experiments
from ibayes.evaluation.experiments import SERIAL, Source
from ibayes.evaluation.lambdas import run_lambda
from ibayes.evaluation.parallel import Runner
from ibayes.evaluation.table import Table

LAYOUTS = {"imm": datasets.load_imm, "bioid": datasets.load_bioid, "willow": datasets.load_willow}


@dataclass(frozen=True)
class Run:
    """A task ("match", "detect", "locate" or "lambda") on some data. The fields are the command's options.

    Examples
    --------
    >>> Run("match", "scene:sign", method="m2", preset="thesis", scene={"noise": 0.1}).command()
    'ibayes evaluate match scene:sign --method m2 --preset thesis --scene noise=0.1'
    """

    task: str
    data: str
    method: str | None = None
    upright: bool = False
    preset: str | None = None
    sequences: int = 40
    seed: int = 0
    length: int = 10
    backgrounds: str | None = None
    after: tuple[int, ...] = (1, 6)
    tests: int = 5
    train: int | None = None
    train_on: str | None = None
    folds: int = 8
    layout: str | None = None
    origin: int | None = None
    subject: str | None = None
    size: int | None = None
    clutter: str | None = None
    posed: bool = False
    occluded: bool = False
    option: Mapping[str, Any] = field(default_factory=dict)
    scene: Mapping[str, Any] = field(default_factory=dict)

    def command(self) -> str:
        """Return the command line that repeats this run."""
        words = ["ibayes", "evaluate", self.task, self.data]
        for option in fields(self)[2:]:
            flag, value = f"--{option.name.replace('_', '-')}", getattr(self, option.name)
            if isinstance(value, Mapping):
                words += [word for key in value for word in (flag, f"{key}={value[key]}".replace(", ", ","))]
            elif value is True:
                words.append(flag)
            elif value != option.default:
                words += [flag, *map(str, value if isinstance(value, tuple) else [value])]
        return shlex.join(words)

    def folders(self) -> list[str]:
        """Return the names of the sets that this run reads, other than generated scenes."""
        names = (self.data, self.backgrounds, self.train_on, self.clutter)
        return [name for name in names if name and name != "generated" and not name.startswith("scene:")]

    def execute(self, root: Path = Path(), runner: Runner = SERIAL) -> Table:
        """Run the experiment. Folders are looked for under `root`."""
        source = self._prepared(self._load(self.data, root), root)
        if self.task == "lambda":
            return run_lambda(source, sequences=self.sequences, seed=self.seed, runner=runner)
        options = {key: value for key in ("upright", "preset") if (value := getattr(self, key))} | dict(self.option)
        common: dict[str, Any] = {"seed": self.seed, "options": options, "runner": runner}
        common |= {"method": self.method} if self.method else {}
        if self.task == "locate" and self.train is None:
            if isinstance(source, SceneSource):
                raise ValueError("a generated scene has no fixed photos to cross-validate: give --train N")
            training = self._photos(self.train_on, root).resized(self.size) if self.train_on else None
            return experiments.run_cross_validation(source, train_on=training, folds=self.folds, **common)
        common["sequences"] = self.sequences
        if self.task == "locate" and self.train is not None:
            return experiments.run_locating(source, train=self.train, **common)
        if self.task == "detect":
            empty = self._backgrounds(source, root)
            return experiments.run_detection(source, empty, after=self.after, tests=self.tests, **common)
        if self.task == "match":
            return experiments.run_matching(source, length=self.length, **common)
        raise ValueError(f"there is no task {self.task!r}; choose from match, detect, locate, lambda")

    def _load(self, name: str, root: Path, *, landmarks: bool = True) -> Source:
        """A folder of this name comes first, then a set that can be fetched, then a generated scene."""
        folder = root / Path(name).expanduser()
        if folder.is_dir():
            if landmarks and self.layout:
                return LAYOUTS[self.layout](folder)
            return datasets.load_folder(folder, origin=self.origin)
        if name == "imm":
            return datasets.fetch_imm()
        if name.startswith("willow:"):
            return datasets.fetch_willow(name.removeprefix("willow:"))
        if name.startswith("scene:") or name in datasets.SCENES:
            return SceneSource(name.removeprefix("scene:"), **self.scene)
        known = ", ".join([*datasets.SCENES, "imm", "willow:CLASS"])
        raise FileNotFoundError(f"{folder}: no such folder, and not the name of a set ({known})")

    def _photos(self, name: str, root: Path, *, landmarks: bool = True) -> Dataset:
        source = self._load(name, root, landmarks=landmarks)
        if isinstance(source, SceneSource):
            raise ValueError(f"{name} is a generated scene, but photos are needed here")
        return source

    def _prepared(self, source: Source, root: Path) -> Source:
        if (self.posed or self.occluded) and not self.clutter:
            raise ValueError("--posed and --occluded need --clutter; for a scene, use --scene")
        if isinstance(source, SceneSource):
            if self.size or self.subject or self.clutter or self.layout or self.train_on:
                raise ValueError("--size, --subject, --clutter, --layout and --train-on are for photos, not scenes")
            return source
        if self.scene and not self.backgrounds:
            raise ValueError(f"--scene is for generated scenes, and {self.data} is a set of photos")
        source = (source.of_subject(self.subject) if self.subject else source).resized(self.size)
        if self.clutter:
            pictures = None if self.clutter == "generated" else self._photos(self.clutter, root, landmarks=False)
            return datasets.replace_backdrops(source, pictures, posed=self.posed, occluded=self.occluded, rng=self.seed)
        return source

    def _backgrounds(self, objects: Source, root: Path) -> Source:
        if self.backgrounds is None and isinstance(objects, Dataset):
            raise ValueError("detection needs photos without the object: give their folder as --backgrounds")
        empty = self._load(self.backgrounds, root, landmarks=False) if self.backgrounds else objects
        return empty.backgrounds() if isinstance(empty, SceneSource) else empty.resized(self.size)
