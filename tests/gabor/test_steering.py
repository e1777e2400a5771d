import math

import numpy as np
import pytest

from ibayes import gabor
from ibayes.gabor import GaborBank
from ibayes.model.pose import rotation

BANK = GaborBank(truncate=5)
EXTENDED = GaborBank(math.sqrt(2) * math.pi / np.array([2, 4, 8, 16, 32]), 12, truncate=5)


def wave_jet(bank, scale=1.0, angle=0.0):
    """The exact jet, by (2.2), at the origin of a sum of plane waves that is scaled and turned about it."""
    rng = np.random.default_rng(0)
    waves = rng.normal(0, 0.5, (300, 2)) @ rotation(angle).T / scale
    phasors = np.exp(2j * np.pi * rng.random(300))
    waves, phasors = np.r_[waves, -waves], np.r_[phasors, phasors.conj()]
    gains = [[gabor.transfer_function(*waves.T, f, theta) for theta in bank.orientations] for f in bank.frequencies]
    return np.array(gains) @ phasors


@pytest.mark.parametrize("scale", [0.5, 1, 2])
@pytest.mark.parametrize("steps", [-13, -1, 0, 5, 12, 23, 50])
def test_whole_shifts_are_exact(scale, steps):
    angle = steps * math.pi / 12
    steered = gabor.steer_jets(wave_jet(EXTENDED, scale, angle), EXTENDED, BANK, scale, angle)
    assert gabor.similarity(steered, wave_jet(BANK)) == pytest.approx(1, abs=1e-6)


def test_interpolation_beats_no_steering_and_the_wrong_sign():
    posed, reference = wave_jet(EXTENDED, 1.2, 0.65), wave_jet(BANK)
    steered = gabor.steer_jets(posed, EXTENDED, BANK, [1.2, 1, 1.2], [0.65, 0, -0.65])
    right, none, wrong = gabor.similarity(steered, reference)
    assert right > 0.85
    assert max(none, wrong) < 0.5


def test_weights_are_linear_in_angle_and_log_frequency():
    source = GaborBank([0.25, 1.0, 0.5], 4)
    indices, weights, conjugate = gabor.steering_weights(source, GaborBank([1.0], 1), 2**0.25, math.pi / 8)
    terms = dict(zip(zip(indices.ravel(), conjugate.ravel(), strict=True), weights.ravel(), strict=True))
    assert terms == pytest.approx({(4, False): 0.375, (7, True): 0.375, (8, False): 0.125, (11, True): 0.125})


def test_a_half_turn_conjugates():
    image = np.random.default_rng(0).random((20, 30))
    responses = BANK.transform(image)
    np.testing.assert_array_equal(gabor.steer_responses(responses, BANK, BANK, angle=math.pi), responses.conj())
    np.testing.assert_allclose(BANK.transform(image[::-1, ::-1])[..., ::-1, ::-1], responses.conj(), atol=1e-6)


def test_responses_steer_as_their_jets_do():
    responses = EXTENDED.transform(np.random.default_rng(0).random((6, 9)))
    expected = gabor.steer_jets(responses.transpose(2, 3, 0, 1), EXTENDED, BANK, 0.8, 2.2).transpose(2, 3, 0, 1)
    np.testing.assert_allclose(gabor.steer_responses(responses, EXTENDED, BANK, 0.8, 2.2), expected, atol=1e-7)


def test_past_the_bank_its_last_frequency_is_used():
    jet = wave_jet(BANK)
    np.testing.assert_allclose(gabor.steer_jets(jet, BANK, BANK, scale=100), jet[[2, 2, 2]])


@pytest.mark.parametrize(("scale", "angle"), [(0, 0), (math.nan, 0), (1, math.inf)])
def test_bad_poses(scale, angle):
    with pytest.raises(ValueError, match="finite"):
        gabor.steering_weights(BANK, BANK, scale, angle)


def test_banks_must_fit():
    with pytest.raises(ValueError, match="sigma"):
        gabor.steering_weights(BANK, GaborBank(sigma=2))
    with pytest.raises(ValueError, match="bank of shape"):
        gabor.steer_responses(np.zeros((3, 6, 2, 2)), EXTENDED, BANK)
