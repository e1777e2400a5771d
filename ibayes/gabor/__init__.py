"""Gabor features (thesis section 2.5).

A *filter* is a plane wave under a Gaussian window. A *bank* holds filters of several frequencies and orientations,
and its *transform* applies them all to an image. The responses at one pixel are that pixel's *jet*. The
*similarity* of two jets is the cosine of the angle between them, and a *field* is one jet's similarity with every
pixel. *Steering* undoes a turn or a change of size by reading the jet from other filters.
"""

from ibayes.gabor.bank import GaborBank
from ibayes.gabor.fields import log_likelihood_field, similarity_field
from ibayes.gabor.filters import (
    filter_image,
    filter_widths,
    impulse_response,
    impulse_response_1d,
    measure_widths,
    transfer_function,
    transfer_function_1d,
)
from ibayes.gabor.jets import NORM_FLOOR, jets_at, normalise, similarity
from ibayes.gabor.steering import steer_jets, steer_responses, steering_weights

__all__ = [
    "NORM_FLOOR",
    "GaborBank",
    "filter_image",
    "filter_widths",
    "impulse_response",
    "impulse_response_1d",
    "jets_at",
    "log_likelihood_field",
    "measure_widths",
    "normalise",
    "similarity",
    "similarity_field",
    "steer_jets",
    "steer_responses",
    "steering_weights",
    "transfer_function",
    "transfer_function_1d",
]
