"""The basic method's settings."""

from dataclasses import dataclass

from ibayes.matchers.base import MatcherSettings


@dataclass(frozen=True, kw_only=True)
class BasicSettings(MatcherSettings):
    node_rows: int = 7
    node_columns: int = 9
    frequency: float = 1.1107207345395915
    n_frequencies: int = 3
    beta: float = 50.0
    variance: float = 10.0
    shape_prior: str = "marginal"
    pose_deviation: float = 0.08
    bounded: bool = False
    kappa_similarity: float = 0.5
    adapt_kappa: bool = True
    max_kernels: int = 8
    object_threshold: float = 0.7
    n_particles: int = 400
    min_particles: int = 50
    reduction: float = 0.75
    alpha: float = 1 / 3
    proposal: str = "posterior"
    shortcuts: bool = False
    locality: float = 40.0
    window_reach: float = 3.0
    langevin_steps: int = 0
    langevin_step_size: float = 1.0
    gibbs_sweeps: int = 1
    x_learn: float = 0.0
    x_gap: float = 0.25


THESIS = BasicSettings(
    node_rows=5,
    node_columns=6,
    variance=20.0,
    shape_prior="plug-in",
    bounded=True,
    max_kernels=100,
    object_threshold=0.9,
    proposal="mixture",
    shortcuts=True,
    locality=0.0,
    langevin_steps=10,
)
