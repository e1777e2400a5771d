"""The extended method's settings."""

import math
from dataclasses import dataclass
from typing import Literal

from ibayes.matchers.particles.settings import ParticleSettings, octaves

ROOT_TWO_PI = math.sqrt(2) * math.pi


@dataclass(frozen=True, kw_only=True)
class ExtendedSettings(ParticleSettings):
    frequencies: tuple[float, ...] = octaves(-2, -4, 3, ROOT_TWO_PI)
    extended_frequencies: tuple[float, ...] = octaves(-1.5, -4.5, 7, ROOT_TWO_PI)
    n_orientations: int = 6
    sigma: float = 2.3
    variance: float = 12.0
    variance_degrees: float = 10.0
    scales: tuple[float, ...] = octaves(-0.75, 0.75, 7)
    scale_step: float = 0.02
    angle_step: float = 0.02
    found_above: float = -1000.0
    n_particles: int = 32
    n_nodes: int = 108
    angles: tuple[float, ...] = (-0.2, 0.0, 0.2)
    start: Literal["evidence", "thesis"] = "evidence"
    max_rounds: int = 3
    settled_variance: float = 4.0
    langevin_steps: int = 1
    langevin_step_size: float = 0.5
    relocate_below: float = 0.24
    most_relocated: int = 12


THESIS = ExtendedSettings(
    extended_frequencies=octaves(-1, -5, 5, ROOT_TWO_PI),
    sigma=math.pi,
    softness=0.0,
    beta=50.0,
    kappa="thesis",
    max_kernels=64,
    kernel_above=0.0,
    initial_association=0.5,
    object_threshold=0.9,
    variance=10.0,
    variance_degrees=5.0,
    shape_memory=100,
    scales=octaves(-0.8, 0.8, 5),
    scale_step=math.log(1.06),
    angle_step=math.radians(2),
    widening=1.0,
    pose_subdivisions=1,
    refit_pose=False,
    score="thesis",
    learn_when_lost=True,
    n_particles=150,
    n_nodes=30,
    angles=(-math.radians(10), 0.0, math.radians(10)),
    start="thesis",
    max_rounds=5,
    relocate_below=0.24,
    most_relocated=6,
)
