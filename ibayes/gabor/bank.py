"""A bank of Gabor filters and its transform (section 2.5.3)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ibayes._kernels.transform import PaddedImage
from ibayes._threads import thread_count, thread_map
from ibayes._types import Array
from ibayes.gabor.filters import check_filter, envelope

THESIS_FREQUENCIES = tuple(math.sqrt(2) * math.pi / divisor for divisor in (4, 8, 16))
MAX_FILTERS = 4096
MAX_RADIUS = 4096
MAX_STRIDE = 64
MAX_RESPONSES = 2**30  # 8 GiB
MAX_PIXEL = 1e15  # a jet's squared norm must fit in a float32
RESPONSES_PER_THREAD = 100_000  # with fewer, waking a thread costs more than it saves


@dataclass(frozen=True, init=False)
class GaborBank:
    """Filters (2.1) at every pair of a frequency and an orientation.

    Parameters
    ----------
    frequencies : iterable of float
        In radians per pixel, at most π. The default is the bank of Figure 2.4.
    n_orientations : int
        The orientations are kπ / n for k = 0, ..., n - 1. The other half turn would only add complex conjugates.
    sigma : float
        The window's standard deviation is `sigma / frequency` pixels.
    truncate : float
        Filters are cut off this many standard deviations from their centre. Time is proportional to it; the error
        is about 1e-4 of the largest response at 4, and 1e-2 at 3.

    Examples
    --------
    >>> bank = GaborBank([1.0, 0.5], n_orientations=4)
    >>> stripes = np.cos(0.5 * np.arange(80)) * np.ones((60, 1))
    >>> responses = bank.transform(stripes)
    >>> responses.shape
    (2, 4, 60, 80)
    >>> abs(responses[:, :, 30, 40]).round(1)  # the filter that fits the stripes answers
    array([[0.1, 0. , 0. , 0. ],
           [0.5, 0. , 0. , 0. ]], dtype=float32)
    """

    frequencies: tuple[float, ...]
    n_orientations: int
    sigma: float
    truncate: float

    def __init__(
        self,
        frequencies: Iterable[float] = THESIS_FREQUENCIES,
        n_orientations: int = 6,
        sigma: float = math.pi,
        truncate: float = 4.0,
    ) -> None:
        frequencies = tuple(float(frequency) for frequency in frequencies)
        if not isinstance(n_orientations, Integral) or not 0 < len(frequencies) * n_orientations <= MAX_FILTERS:
            raise ValueError(
                f"a bank needs a whole number of orientations and 1 to {MAX_FILTERS} filters, "
                f"not {len(frequencies)} frequencies times {n_orientations} orientations"
            )
        for frequency in frequencies:
            check_filter(frequency, sigma)
            if frequency > math.pi:
                raise ValueError(f"a frequency is at most π radians per pixel, not {frequency}")
            if not 0 < truncate * sigma / frequency <= MAX_RADIUS:
                raise ValueError(
                    f"a filter's radius, truncate * sigma / frequency, must be positive and at most {MAX_RADIUS} "
                    f"pixels, not {truncate * sigma / frequency:g}"
                )
        object.__setattr__(self, "frequencies", frequencies)
        object.__setattr__(self, "n_orientations", int(n_orientations))
        object.__setattr__(self, "sigma", float(sigma))
        object.__setattr__(self, "truncate", float(truncate))

    @property
    def orientations(self) -> Array:
        """The orientations in radians."""
        return np.arange(self.n_orientations) * math.pi / self.n_orientations

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a jet: (frequencies, orientations)."""
        return len(self.frequencies), self.n_orientations

    @property
    def radius(self) -> int:
        """How many pixels the widest filter reaches from its centre."""
        return _radius(self, min(self.frequencies))

    def transform(self, image: ArrayLike, *, stride: int = 1, n_threads: int | None = None) -> Array:
        """Convolve an image with every filter, mirroring it at its borders.

        Parameters
        ----------
        image : array_like, (height, width)
            Grey values. Those of type uint8 and uint16 are scaled to [0, 1].
        stride : int
            Compute only `responses[:, :, ::stride, ::stride]`.
        n_threads : int, optional
            The result does not depend on it.

        Returns
        -------
        responses : complex64 array, (frequencies, orientations, height, width)
        """
        pixels = np.asarray(image)
        if pixels.ndim != 2 or pixels.size == 0 or pixels.dtype.kind not in "biuf":
            raise ValueError(f"the image must be a 2-D array of grey values, not {pixels.dtype} {pixels.shape}")
        if not isinstance(stride, Integral) or not 1 <= stride <= MAX_STRIDE:
            raise ValueError(f"stride must be a whole number from 1 to {MAX_STRIDE}, not {stride}")
        height, width = pixels[::stride, ::stride].shape
        if math.prod(self.shape) * height * width > MAX_RESPONSES:
            raise ValueError(f"the responses of a {pixels.shape} image would pass 8 GiB; shrink it or use a stride")

        padded = _pad(pixels, self.radius, stride)
        responses = np.empty((*self.shape, height, width), np.complex64)
        filters = _separable_filters(self)
        n_parts = min(thread_count(n_threads), padded.n_strips, 1 + responses.size // RESPONSES_PER_THREAD)

        def fill(part: int) -> None:
            first, last = padded.n_strips * part // n_parts, padded.n_strips * (part + 1) // n_parts
            for turn in range(len(filters)):
                index = (turn + part) % len(filters)  # threads that touched the same fresh pages would wait in line
                padded.convolve(*filters[index], responses[index], first, last)

        thread_map(fill, range(n_parts), n_threads)
        return responses


def _radius(bank: GaborBank, frequency: float) -> int:
    return math.ceil(bank.truncate * bank.sigma / frequency)


def _pad(pixels: Array, radius: int, stride: int) -> PaddedImage:
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        pixels = pixels / np.float32(np.iinfo(pixels.dtype).max)
    darkest, brightest = float(pixels.min()), float(pixels.max())
    if not -MAX_PIXEL <= darkest <= brightest <= MAX_PIXEL:
        raise ValueError(f"the image's values must be finite and within ±{MAX_PIXEL:g}")
    # The filters ignore brightness, but their rounding errors do not: without its level a flat image is exactly zero.
    return PaddedImage(np.ascontiguousarray(pixels, np.float32), (darkest + brightest) / 2, radius, stride)


@lru_cache(maxsize=64)
def _separable_filters(bank: GaborBank) -> list[tuple[Array, Array]]:
    """Return, for each frequency, the taps and DC terms that `PaddedImage.convolve` takes.

    Equation (2.1) factors: h(u, v) = g(u) exp(i f cos(θ) u) · g(v) exp(i f sin(θ) v) - dc · g(u) g(v).
    """
    angles = np.append(bank.orientations[: (bank.n_orientations + 1) // 2], math.pi / 2)
    directions = np.stack([np.cos(angles), np.sin(angles)])[..., None]
    filters = []
    for frequency in bank.frequencies:
        distances = np.arange(_radius(bank, frequency) + 1)
        window = envelope(distances, frequency, bank.sigma)
        window[0] /= 2  # the kernel adds the pixels at -d and +d, so it counts the centre twice
        waves = window * np.exp(1j * frequency * directions * distances)
        # This is exp(-σ²/2), up to what sampling and cutting off change; it makes the filter's sum exactly zero.
        dc = np.prod(waves.real.sum(axis=-1) / window.sum(), axis=0)
        filters.append((np.stack([waves.real, waves.imag], axis=-1).astype(np.float32), dc.astype(np.float32)))
    return filters
