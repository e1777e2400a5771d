"""The grid method's settings. Lengths are in working pixels of the first image."""

from dataclasses import dataclass

from ibayes._checks import check_range, check_ranges
from ibayes.matchers.base import MatcherSettings


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One way of looking at an image. The coarse stage finds the object, and the fine one places its nodes.

    Attributes
    ----------
    step : float
        The distance between the pixels of its patches.
    frequencies : tuple of float
        The bands of its jets, in radians per pixel.
    sigma : float
        The filters' width, as in `GaborBank`.
    detailed : bool
        Even out the contrast before filtering, and add amplitudes to the jets.
    softness : float
        A band counts as flat below this share of its typical norm.
    beta : float
        The steepness of the likelihood (4.20).
    log_kappa : float
        How many nats better than a random pixel a node must match to count as seen.
    spreads : tuple of float
        A node's standard deviation about the bent shape, in each round of bending.
    bumps : tuple of (height, width)
        The sizes of the bends that the shape may have.
    """

    step: float
    frequencies: tuple[float, ...]
    sigma: float = 2.5
    detailed: bool
    softness: float
    beta: float
    log_kappa: float
    spreads: tuple[float, ...]
    bumps: tuple[tuple[float, float], ...]

    def __post_init__(self) -> None:
        check_range("step", self.step, 1, 4)
        check_range("softness", self.softness, 0, 10)
        check_range("beta", self.beta, 1, 25)  # beyond that, a sum of likelihoods can overflow
        check_range("log_kappa", self.log_kappa, -10, 10)
        check_range("the number of spreads", len(self.spreads), 1, 20)
        for spread in self.spreads:
            check_range("a spread", spread, self.step / 2, 4 * self.step)
        for height, width in self.bumps:
            check_range("a bump's height", height, 0, 100)
            check_range("a bump's width", width, 10, 1000)


COARSE = Stage(
    step=2.0,
    frequencies=(0.555, 0.278),
    detailed=False,
    softness=0.07,
    beta=14.0,
    log_kappa=0.7,
    spreads=(6.0, 4.5, 3.5),
    bumps=((2.5, 45.0),),
)
FINE = Stage(
    step=1.0,
    frequencies=(1.4, 0.6),
    detailed=True,
    softness=0.15,
    beta=20.0,
    log_kappa=0.8,
    spreads=(2.8, 2.0),
    bumps=((2.9, 26.0),),
)


@dataclass(frozen=True, kw_only=True)
class GridSettings(MatcherSettings):
    """The settings of the grid method, beside those of `MatcherSettings`.

    Attributes
    ----------
    spacing : float
        The least distance between nodes. It grows where there would be over `max_nodes` of them.
    max_nodes : int
    prior : float
        The probability that a new node lies on the object. Inside a given region, it is `region_prior`.
    region_prior : float
    search_nodes : int
        How many nodes vote for poses once the object is known. Until then, up to three times as many do.
    n_poses : int
        The most poses that get a closer look, for each hypothesis.
    n_hypotheses : int
        The most rival histories.
    threshold : float
        The score above which an image counts as showing the object.
    reviews : tuple of int
        When the object has been found this many times, the images so far are matched again.
    restarts : tuple of int
        After this many images, if the matches are weak, start afresh from a later one.
    max_held : int
        The most images that are held for those reviews.
    coarse, fine : Stage
    """

    spacing: float = 6.0
    max_nodes: int = 1500
    prior: float = 0.3
    region_prior: float = 0.6
    search_nodes: int = 100
    n_poses: int = 4
    n_hypotheses: int = 3
    threshold: float = 32.0
    reviews: tuple[int, ...] = (3, 6, 10)
    restarts: tuple[int, ...] = (3, 4, 6)
    max_held: int = 12
    coarse: Stage = COARSE
    fine: Stage = FINE

    def __post_init__(self) -> None:
        super().__post_init__()
        limits = {
            "spacing": (3, 100),
            "max_nodes": (10, 10_000),
            "prior": (0.15, 0.95),
            "region_prior": (0.15, 0.95),
            "search_nodes": (3, 10_000),
            "n_poses": (1, 100),
            "n_hypotheses": (1, 100),
            "threshold": (0.1, 10_000),
            "max_held": (0, 100),
        }
        check_ranges(self, **limits)
        for name in ("reviews", "restarts"):
            for place, count in enumerate(getattr(self, name)):
                check_range(f"each of the rising {name}", count, place + 3, 100)
