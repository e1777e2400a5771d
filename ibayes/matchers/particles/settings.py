"""The settings that the extended and full methods share."""

import math
from dataclasses import dataclass
from typing import Literal

from ibayes._checks import check_range
from ibayes.gabor import GaborBank
from ibayes.matchers.base import MatcherSettings

SCALE_LIMITS = (0.25, 4.0)


@dataclass(frozen=True, kw_only=True)
class ParticleSettings(MatcherSettings):
    """The settings of both methods. Each gives them defaults of its own.

    Attributes
    ----------
    frequencies, n_orientations, sigma
        The filters of a jet. At most 8 frequencies and 16 orientations.
    extended_frequencies : tuple of float
        The filters of the large bank, from which jets of any scale are interpolated (2.5.5). At most 16.
    softness : float
        Jets much weaker than this share of the image's typical jet match nothing. The thesis has 0.
    beta : float
        Steepness of the likelihood (4.7).
    kappa : {"image", "thesis"}
        "image" gives each node its own mean likelihood over the image, so that a node that looks like everything
        earns nothing. "thesis" is the method's rule in 4.7.2.
    max_kernels : int
        Jets stored for a node, at most 64.
    variance, variance_degrees : float
        σ₀² and ν₀ of (4.33).
    shape_memory : int
        The shape is learnt from this many of the latest images, at most 100.
    scales : tuple of float
        Where the search for starting places looks, against the mean scale so far. At most 16.
    scale_step, angle_step : float
        A proposal's deviations in log scale and in radians, before the division by 1 + E[T].
    widening : float
        A node's proposal has 1 + widening (1 - T) times its prior variance. The thesis has 1.
    refit_pose : bool
        Centre the proposal of scale and angle on the pose that fits the particle's nodes, and not on its last pose.
    score : {"evidence", "thesis"}
        The log evidence for the object at the best pose, or the method's detection score in 5.7.
    found_above : float
        The log evidence above which the object counts as found.
    learn_when_lost : bool
        Learn also from an image in which the object was not found, as the thesis does.
    """

    frequencies: tuple[float, ...]
    extended_frequencies: tuple[float, ...]
    n_orientations: int
    sigma: float = math.pi
    softness: float = 0.2
    beta: float = 20.0
    kappa: Literal["image", "thesis"] = "image"
    max_kernels: int = 8
    variance: float
    variance_degrees: float
    shape_memory: int = 20
    scales: tuple[float, ...]
    scale_step: float
    angle_step: float
    widening: float = 0.0
    pose_subdivisions: int = 2
    initial_association: float = 0.5
    kernel_above: float = 0.5
    object_threshold: float = 0.6
    n_particles: int
    refit_pose: bool = True
    score: Literal["evidence", "thesis"] = "evidence"
    found_above: float
    learn_when_lost: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_lists(frequencies=(8, 0.02, math.pi), extended_frequencies=(16, 0.02, math.pi))
        self._check_lists(scales=(16, *SCALE_LIMITS))
        self._check_counts(n_orientations=(2, 16), max_kernels=(1, 64), shape_memory=(1, 100))
        self._check_ranges(sigma=(1, 8), softness=(0, 2), beta=(1, 200), variance=(1, 100), variance_degrees=(1, 1000))
        self._check_ranges(scale_step=(1e-3, 0.5), angle_step=(1e-3, 1), widening=(0, 4), found_above=(-1e6, 1e6))
        self._check_choices(kappa=("image", "thesis"), score=("evidence", "thesis"))

    @property
    def bank(self) -> GaborBank:
        """The filters of a jet."""
        return GaborBank(self.frequencies, self.n_orientations, self.sigma, truncate=3)

    @property
    def extended_bank(self) -> GaborBank:
        """The large bank. Its other half turn of orientations is the complex conjugates."""
        return GaborBank(self.extended_frequencies, self.n_orientations, self.sigma, truncate=3)

    def _check_ranges(self, **limits: tuple[float, float]) -> None:
        for name, (lowest, highest) in limits.items():
            check_range(name, getattr(self, name), lowest, highest)

    def _check_counts(self, **limits: tuple[float, float]) -> None:
        self._check_ranges(**limits)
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


def octaves(first: float, last: float, count: int, unit: float = 1.0) -> tuple[float, ...]:
    """Return `count` values from unit 2^first to unit 2^last, evenly spaced in the exponent."""
    return tuple(unit * 2 ** (first + (last - first) * k / (count - 1)) for k in range(count))
