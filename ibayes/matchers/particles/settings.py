"""The settings that the extended and full methods share."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from ibayes._checks import check_range, check_ranges
from ibayes.gabor import GaborBank
from ibayes.matchers.base import MatcherSettings

SCALE_LIMITS = (0.25, 4.0)
LEAST_SPACING = 8  # pixels between the first nodes, on average; nearer ones would count the same detail twice
MOST_WINDOWS = 250_000  # particles times nodes: about a gigabyte
ROOT_TWO_PI = math.sqrt(2) * math.pi


def octaves(first: float, last: float, count: int, unit: float = 1.0) -> tuple[float, ...]:
    """Return `count` values from unit 2^first to unit 2^last, evenly spaced in the exponent."""
    return tuple(unit * 2 ** (first + (last - first) * k / (count - 1)) for k in range(count))


@dataclass(frozen=True, kw_only=True)
class ParticleSettings(MatcherSettings):
    """The settings of both methods. Each supplies the defaults that are missing here.

    Attributes
    ----------
    frequencies, n_orientations, sigma
        The filters of a jet. At most 8 frequencies and 16 orientations.
    extended_frequencies : tuple of float
        The filters of the large bank, from which jets of any scale are interpolated (2.5.5). At most 16.
    softness : float
        Jets much weaker than this share of the image's typical jet match nothing.
    margin : int
        No node is placed within this many pixels of the border.
    beta : float
        Steepness of the likelihood (4.7).
    kappa : {"image", "thesis"}
        "image" gives each node its own mean likelihood over the image, so that a node that looks like everything
        earns nothing. "thesis" is the method's rule in 4.7.2.
    initial_association : float
        A new node's prior association.
    object_threshold : float
        A node whose prior association is above this is an object node.
    max_kernels : int
        Jets stored for a node, at most 64.
    kernel_above : float
        A node stores its jet from an image if its association there is at least this.
    variance, variance_degrees : float
        σ₀² and ν₀ of (4.33).
    shape_memory : int
        The shape is learnt from this many of the latest images, at most 100.
    n_particles : int
        At most 2000, and at most 250,000 divided by the number of nodes in a set.
    scales : tuple of float
        Where the search for starting places looks, against the mean scale so far. At most 16.
    start : {"evidence", "thesis"}
        Score a starting place by how far its nodes' similarities pass those of the background, or as 4.4.7 and
        4.5.6 do.
    scale_step, angle_step : float
        A proposal's deviations in log scale and in radians, before the division by 1 + E[T].
    refit_pose : bool
        Centre the proposal of scale and angle on the pose that fits the particle's nodes, and not on its last pose.
    widening : float
        A node's proposal has 1 + widening (1 - T) times its prior variance.
    pose_subdivisions : int
        The proposal's likelihood is that of the nearest pose on a grid this many times finer than the large bank's.
    score : {"evidence", "thesis"}
        The log evidence for the object at the best pose, or the method's detection score in 5.7.
    found_above : float
        The log evidence above which the object counts as found.
    learn_when_lost : bool
        Learn also from an image in which the object was not found.
    """

    frequencies: tuple[float, ...] = octaves(-2, -4, 3, ROOT_TWO_PI)
    extended_frequencies: tuple[float, ...] = octaves(-1.5, -4.5, 7, ROOT_TWO_PI)
    n_orientations: int = 6
    sigma: float = 2.3
    softness: float = 0.05
    margin: int = 8
    beta: float
    kappa: Literal["image", "thesis"] = "image"
    initial_association: float
    object_threshold: float = 0.5
    max_kernels: int = 8
    kernel_above: float = 0.5
    variance: float
    variance_degrees: float = 10.0
    shape_memory: int = 20
    n_particles: int
    scales: tuple[float, ...]
    start: Literal["evidence", "thesis"] = "evidence"
    scale_step: float
    angle_step: float
    refit_pose: bool = True
    widening: float = 0.0
    pose_subdivisions: int = 2
    score: Literal["evidence", "thesis"] = "evidence"
    found_above: float
    learn_when_lost: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_lists(frequencies=(8, 0.02, math.pi), extended_frequencies=(16, 0.02, math.pi))
        self._check_lists(scales=(16, *SCALE_LIMITS))
        self._check_counts(n_orientations=(2, 16), margin=(0, 16), max_kernels=(1, 64), shape_memory=(1, 100))
        self._check_counts(n_particles=(1, 2000), pose_subdivisions=(1, 16))
        check_ranges(self, sigma=(1, 8), softness=(0, 2), beta=(1, 200), variance=(1, 100), variance_degrees=(1, 1000))
        check_ranges(self, initial_association=(0.01, 0.99), object_threshold=(0, 1), kernel_above=(0, 1))
        check_ranges(self, scale_step=(1e-3, 0.5), angle_step=(1e-3, 1), widening=(0, 4), found_above=(-1e6, 1e6))
        self._check_choices(kappa=("image", "thesis"), start=("evidence", "thesis"), score=("evidence", "thesis"))

    @property
    def bank(self) -> GaborBank:
        """The filters of a jet."""
        return GaborBank(self.frequencies, self.n_orientations, self.sigma, truncate=3)

    @property
    def extended_bank(self) -> GaborBank:
        """The large bank. Its other half turn of orientations is the complex conjugates."""
        return GaborBank(self.extended_frequencies, self.n_orientations, self.sigma, truncate=3)

    def _check_counts(self, **limits: tuple[float, float]) -> None:
        check_ranges(self, **limits)
        for name in limits:
            if getattr(self, name) % 1:
                raise ValueError(f"{name} must be a whole number, not {getattr(self, name)!r}")
            object.__setattr__(self, name, int(getattr(self, name)))

    def _check_lists(self, **limits: tuple[int, float, float]) -> None:
        for name, (longest, lowest, highest) in limits.items():
            values = tuple(float(value) for value in getattr(self, name))
            check_range(f"the number of {name}", len(values), 1, longest)
            for value in values:
                check_range(f"each of {name}", value, lowest, highest)
            object.__setattr__(self, name, values)

    def _check_choices(self, **choices: tuple[str, ...]) -> None:
        for name, known in choices.items():
            if getattr(self, name) not in known:
                raise ValueError(f"{name} must be one of {', '.join(known)}, not {getattr(self, name)!r}")


# What the thesis's two methods have in common.
THESIS_CHOICES: dict[str, Any] = {
    "sigma": math.pi,
    "softness": 0.0,
    "margin": 0,
    "beta": 50.0,
    "kappa": "thesis",
    "initial_association": 0.5,
    "max_kernels": 64,
    "kernel_above": 0.0,
    "shape_memory": 100,
    "n_particles": 150,
    "start": "thesis",
    "refit_pose": False,
    "widening": 1.0,
    "pose_subdivisions": 1,
    "score": "thesis",
    "found_above": 10.0,
    "learn_when_lost": True,
}
