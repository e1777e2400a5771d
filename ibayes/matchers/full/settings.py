"""The full method's settings."""

import math
from dataclasses import dataclass
from typing import Literal

from ibayes.matchers.particles.settings import ParticleSettings, octaves

ROOT_TWO_PI = math.sqrt(2) * math.pi


@dataclass(frozen=True, kw_only=True)
class FullSettings(ParticleSettings):
    frequencies: tuple[float, ...] = octaves(-2, -4, 3, ROOT_TWO_PI)
    extended_frequencies: tuple[float, ...] = octaves(-1.5, -4.5, 7, ROOT_TWO_PI)
    n_orientations: int = 6
    sigma: float = 2.3
    variance: float = 12.0
    variance_degrees: float = 10.0
    scales: tuple[float, ...] = octaves(-0.6, 0.6, 5)
    scale_step: float = 0.02
    angle_step: float = 0.02
    found_above: float = -1000.0
    n_particles: int = 150
    set_share: float = 0.3
    n_angles: int = 20
    start: Literal["evidence", "thesis"] = "evidence"
    n_rounds: int = 2
    alpha: float = 0.05
    second_image_threshold: float = 0.0
    remove_below: float = 0.24
    most_added: int = 6
    fewest_kernels: int = 3

    @property
    def max_nodes(self) -> int:
        """Nmax, the most nodes in one set."""
        return max(round(self.set_share * self.n_particles), 3)


THESIS = FullSettings(
    frequencies=octaves(-2, -3, 3, math.pi),
    extended_frequencies=octaves(-1, -4, 7, math.pi),
    n_orientations=10,
    sigma=math.pi,
    softness=0.0,
    beta=50.0,
    kappa="thesis",
    max_kernels=64,
    kernel_above=0.0,
    initial_association=0.5,
    object_threshold=0.0,
    variance=5.0,
    variance_degrees=15.0,
    shape_memory=100,
    scales=octaves(-0.5, 0.5, 3),
    scale_step=2 * math.log(1.1),
    angle_step=math.radians(10),
    widening=1.0,
    pose_subdivisions=1,
    refit_pose=False,
    score="thesis",
    learn_when_lost=True,
    n_particles=150,
    set_share=0.2,
    n_angles=20,
    start="thesis",
    n_rounds=2,
    alpha=1 / 50,
    second_image_threshold=0.5,
    fewest_kernels=3,
)
