"""The basic method's settings."""

from dataclasses import dataclass
from numbers import Integral

from ibayes._checks import check_ranges
from ibayes.matchers.base import MatcherSettings

CHOICES = {"shape_prior": ("marginal", "plug-in"), "proposal": ("conditional", "mixture")}
COUNTS = {
    "node_rows": (1, 40),
    "node_columns": (1, 40),
    "max_kernels": (1, 1000),
    "n_particles": (1, 100_000),
    "min_particles": (1, 100_000),
    "langevin_steps": (0, 1000),
    "gibbs_sweeps": (0, 1000),
}
AMOUNTS = {
    **dict.fromkeys(("kappa_similarity", "object_threshold", "reduction", "alpha"), (0, 1)),
    "gap": (0, 0.9),
    "beta": (1, 500),
    "variance": (0.25, 250),
    "pose_deviation": (0, 0.5),
    "locality": (0, 10_000),
    "window_reach": (1, 10),
    "langevin_step_size": (0, 10),
}


@dataclass(frozen=True, kw_only=True)
class BasicSettings(MatcherSettings):
    """The settings of `BasicMatcher`. Lengths are in working pixels; `THESIS` holds the thesis's values.

    Attributes
    ----------
    node_rows, node_columns : int
        The first image is cut into this many windows, and each gives one node (4.3.1).
    gap : float
        The share of a window's side that is left out between neighbours.
    beta : float
        The steepness of the likelihood (4.21).
    variance : float
        Of a node around its place in the shape, sigma squared of (4.22).
    shape_prior : "marginal" or "plug-in"
        Integrate the pose out, or read shift and scale off the placed nodes as (4.24) does.
    pose_deviation : float
        The marginal prior's deviation of the scale around 1, and of the angle in radians.
    bounded : bool
        Keep every node inside the image.
    kappa_similarity : float
        Kappa starts at exp(beta * kappa_similarity): a node must look at least this alike to count as seen.
    adapt_kappa : bool
        From the third image on, use the median of the earlier images' estimates (4.47).
    max_kernels : int
        The most looks that a node keeps.
    object_threshold : float
        Object nodes are those whose prior association exceeds this.
    n_particles, min_particles, reduction : int, int, float
        After each node the number of particles is multiplied by `reduction`, down to `min_particles`.
    alpha : float
        Particles are resampled by weight^alpha.
    proposal : "conditional" or "mixture"
        Draw a node from likelihood times prior, or from Algorithm 3's mixture of the two.
    shortcuts : bool
        Start with equal weights and drop the lightest particles, as Algorithm 3 does. Both bias the sample.
    locality : float
        A particle prefers next nodes within about this distance of its first; 0 for no preference.
    window_reach : float
        A node is sought within this many standard deviations of its expected place.
    langevin_steps, langevin_step_size : int, float
        The moves after each resampling.
    gibbs_sweeps : int
        The closing sweeps over all nodes.
    """

    node_rows: int = 7
    node_columns: int = 9
    gap: float = 0.5
    beta: float = 50.0
    variance: float = 10.0
    shape_prior: str = "marginal"
    pose_deviation: float = 0.08
    bounded: bool = False
    kappa_similarity: float = 0.6
    adapt_kappa: bool = False
    max_kernels: int = 8
    object_threshold: float = 0.7
    n_particles: int = 400
    min_particles: int = 50
    reduction: float = 0.75
    alpha: float = 1 / 3
    proposal: str = "conditional"
    shortcuts: bool = False
    locality: float = 40.0
    window_reach: float = 3.0
    langevin_steps: int = 0
    langevin_step_size: float = 1.0
    gibbs_sweeps: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, options in CHOICES.items():
            if getattr(self, name) not in options:
                raise ValueError(f"{name} must be {options[0]!r} or {options[1]!r}, not {getattr(self, name)!r}")
        for name in COUNTS:
            if not isinstance(getattr(self, name), Integral):
                raise TypeError(f"{name} must be a whole number, not {getattr(self, name)!r}")
        check_ranges(self, **COUNTS, **AMOUNTS)


THESIS = BasicSettings(
    node_rows=5,
    node_columns=6,
    variance=20.0,
    shape_prior="plug-in",
    bounded=True,
    kappa_similarity=0.5,
    adapt_kappa=True,
    max_kernels=100,
    object_threshold=0.9,
    proposal="mixture",
    shortcuts=True,
    locality=0.0,
    langevin_steps=10,
)
