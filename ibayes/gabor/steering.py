"""Rotation and scale steering (section 2.5.5).

When an object grows by `scale` and turns by `angle` (anticlockwise on screen), what the filter (f, θ) saw is now
seen by the filter (f / scale, θ - angle). A bank seldom holds that filter, so its response is interpolated from the
four around it (Figure 2.12): linearly in orientation and in log frequency. The bank that is read should therefore
be an *extended* one, with more frequencies and orientations than the jets that are wanted. Past its highest or
lowest frequency, that frequency is used.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array
from ibayes.gabor.bank import GaborBank
from ibayes.gabor.jets import as_jets, as_responses


def steering_weights(
    source: GaborBank, target: GaborBank, scale: ArrayLike = 1.0, angle: ArrayLike = 0.0
) -> tuple[Array, Array, Array]:
    """Return the four terms of equation (2.7) for each filter of `target`.

    Returns
    -------
    indices, weights, conjugate : arrays, (..., target frequencies, target orientations, 4)
        Which filters to read from a flattened jet of `source`, their weights, and whether each is conjugated
        first. The leading axes are those of `scale` and `angle`, broadcast.
    """
    scale, angle = np.broadcast_arrays(np.asarray(scale, float), np.asarray(angle, float))
    if not (np.isfinite(scale) & (scale > 0) & np.isfinite(angle)).all():
        raise ValueError("scale must be positive and finite, and angle finite")
    if not math.isclose(source.sigma, target.sigma):
        raise ValueError(f"steering needs banks of one sigma, not {source.sigma:g} and {target.sigma:g}")
    n_frequencies, n_orientations = source.shape

    order = np.argsort(source.frequencies)
    wanted = np.log(target.frequencies) - np.log(scale)[..., None]
    rows, row_weights = _neighbours(np.interp(wanted, np.log(source.frequencies)[order], np.arange(n_frequencies)))
    rows = order[np.minimum(rows, n_frequencies - 1)]

    turned = (target.orientations - angle[..., None]) % (2 * math.pi)
    columns, column_weights = _neighbours(turned * n_orientations / math.pi)
    half_turns, columns = np.divmod(columns, n_orientations)  # the filter at θ + π is the conjugate of that at θ

    indices = rows[..., :, None, :, None] * n_orientations + columns[..., None, :, None, :]
    weights = row_weights[..., :, None, :, None] * column_weights[..., None, :, None, :]
    conjugate = np.broadcast_to(half_turns[..., None, :, None, :] % 2 == 1, indices.shape)
    shape = (*scale.shape, *target.shape, 4)
    return indices.reshape(shape), weights.astype(np.float32).reshape(shape), conjugate.reshape(shape)


def _neighbours(positions: Array) -> tuple[Array, Array]:
    """Return the whole numbers on either side of each position, and their weights in linear interpolation."""
    positions = positions.round(9)  # an exact shift must not pick up a neighbour through rounding
    below = np.floor(positions)
    fraction = positions - below
    return below.astype(np.intp)[..., None] + np.arange(2), np.stack([1 - fraction, fraction], axis=-1)


def steer_jets(
    jets: ArrayLike, source: GaborBank, target: GaborBank, scale: ArrayLike = 1.0, angle: ArrayLike = 0.0
) -> Array:
    """Undo an object's scale and angle in its jets, so that they compare with jets of the unchanged object.

    Parameters
    ----------
    jets : array_like, (..., frequencies, orientations)
        Jets of the bank `source`, from the image in which the object is scaled and turned.
    source, target : GaborBank
        The bank of `jets`, and that of the result.
    scale, angle : array_like
        The object's pose. They broadcast with the leading axes of `jets`. To predict instead how a reference jet
        will look in that pose, pass `1 / scale` and `-angle`.

    Examples
    --------
    >>> from ibayes.gabor import jets_at, similarity
    >>> bank, image = GaborBank(), np.random.default_rng(0).random((41, 41))
    >>> jet, turned = (jets_at(bank.transform(view), (20, 20)) for view in (image, np.rot90(image)))
    >>> print(similarity(jet, steer_jets(turned, bank, bank, angle=math.pi / 2)).round(4))
    1.0
    """
    jets = as_jets(jets, source.shape)
    indices, weights, conjugate = steering_weights(source, target, scale, angle)
    starts = np.arange(0, jets.size, math.prod(source.shape)).reshape(*jets.shape[:-2], 1, 1, 1)
    terms = jets.ravel()[starts + indices]
    return np.einsum("...k,...k->...", np.where(conjugate, terms.conj(), terms), weights)


def steer_responses(
    responses: ArrayLike, source: GaborBank, target: GaborBank, scale: float = 1.0, angle: float = 0.0
) -> Array:
    """Apply `steer_jets` with one pose at every pixel of `responses`; the pixels stay where they are."""
    responses = as_responses(responses)
    if responses.shape[:2] != source.shape:
        raise ValueError(f"responses of shape {responses.shape} do not come from a bank of shape {source.shape}")
    indices, weights, conjugate = steering_weights(source, target, float(scale), float(angle))
    planes = responses.reshape(-1, *responses.shape[2:])
    steered = np.zeros((*target.shape, *responses.shape[2:]), np.complex64)
    for term in zip(*np.nonzero(weights), strict=True):
        plane = planes[indices[term]]
        steered[term[:2]] += weights[term] * (plane.conj() if conjugate[term] else plane)
    return steered
