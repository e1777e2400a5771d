import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve
from scipy.special import dawsn

from ibayes import gabor
from ibayes._kernels.transform import PaddedImage
from ibayes.gabor import GaborBank


def plain_transform(image, bank):
    """Convolve the mirrored image with equation (2.1), sampled."""
    v, u = np.mgrid[-bank.radius : bank.radius + 1, -bank.radius : bank.radius + 1]
    filters = [[gabor.impulse_response(u, v, f, t, bank.sigma) for t in bank.orientations] for f in bank.frequencies]
    padded = np.pad(image, bank.radius, "symmetric")
    return fftconvolve(padded[None, None], np.array(filters), "valid", axes=(2, 3))


@settings(max_examples=50)
@given(
    shape=st.tuples(st.integers(1, 40), st.integers(1, 100)),
    frequencies=st.lists(st.floats(0.5, 1.5), min_size=1, max_size=2),
    n_orientations=st.integers(1, 9),
    sigma=st.floats(2, 3.5),
    stride=st.sampled_from([1, 1, 2, 3, 5, 64]),
)
def test_transform_is_the_plain_convolution(shape, frequencies, n_orientations, sigma, stride):
    image = np.random.default_rng(0).random(shape)
    bank = GaborBank(frequencies, n_orientations, sigma, truncate=6)
    responses = bank.transform(image, stride=stride)
    assert responses.dtype == np.complex64
    np.testing.assert_allclose(responses, plain_transform(image, bank)[..., ::stride, ::stride], rtol=0, atol=1e-6)


@pytest.mark.parametrize(("truncate", "error"), [(4, 2e-4), (3, 1e-2)])
def test_the_stated_error_of_cutting_off(truncate, error):
    image = np.random.default_rng(0).random((50, 70))
    exact = GaborBank(truncate=7).transform(image)
    assert abs(GaborBank(truncate=truncate).transform(image) - exact).max() < error * abs(exact).max()


def test_rising_edge():
    edge = np.clip(np.arange(-128, 129) + 0.5, 0, 1) * np.ones((9, 1))
    response = GaborBank([math.sqrt(2) * math.pi / 16]).transform(edge)[0, 0, 4, 128]
    assert abs(response) == pytest.approx(dawsn(math.pi / math.sqrt(2)) / math.sqrt(math.pi), abs=1e-3)
    assert np.angle(response) == pytest.approx(-math.pi / 2, abs=1e-6)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, bool])
def test_whole_number_images_do_not_wrap_around(dtype):
    edge = (np.arange(60) > 30) * np.ones((20, 1))
    image = (edge * (1 if dtype is bool else np.iinfo(dtype).max)).astype(dtype)
    np.testing.assert_array_equal(GaborBank().transform(image), GaborBank().transform(edge))


def test_a_turned_filter_has_the_same_support_and_norm():
    impulse = np.zeros((81, 81))
    impulse[40, 40] = 1
    straight, diagonal = abs(GaborBank([0.6], 4).transform(impulse)[0, :2])
    assert np.linalg.norm(diagonal) == pytest.approx(np.linalg.norm(straight), rel=1e-4)
    reach = [np.ptp(np.nonzero(amplitude > 0.01 * amplitude.max()), axis=1) for amplitude in (straight, diagonal)]
    np.testing.assert_array_equal(*reach)


@pytest.mark.parametrize("level", [0, 0.3, 255.0])
def test_a_flat_image_has_no_response(level):
    assert not GaborBank().transform(np.full((20, 30), level)).any()


def test_threads_and_memory_order_change_nothing():
    image = np.random.default_rng(0).random((150, 200), np.float32)
    image.flags.writeable = False
    expected = GaborBank().transform(image, n_threads=1)
    np.testing.assert_array_equal(GaborBank().transform(np.asfortranarray(image), n_threads=3), expected)


def test_a_bank_is_a_value():
    bank = GaborBank(np.array([1.0, 0.5]), np.int64(4))
    assert pickle.loads(pickle.dumps(bank)) == GaborBank([1, 0.5], 4)
    assert bank.shape == (2, 4)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"frequencies": []}, "filters"),
        ({"frequencies": [4.0]}, "at most π"),
        ({"frequencies": [1e-9]}, "radius"),
        ({"frequencies": [math.nan]}, "frequency"),
        ({"n_orientations": 0}, "orientations"),
        ({"n_orientations": 2.5}, "whole number"),
        ({"sigma": -1}, "sigma"),
        ({"truncate": math.nan}, "radius"),
    ],
)
def test_bad_banks(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        GaborBank(**keywords)


@pytest.mark.parametrize(
    ("image", "stride", "cause"),
    [
        (np.zeros((4, 4, 3)), 1, "2-D"),
        (np.zeros((0, 4)), 1, "2-D"),
        (np.zeros((4, 4), complex), 1, "grey"),
        ([[0, math.nan]], 1, "finite"),
        ([[0, 1e300]], 1, "finite"),
        (np.zeros((4, 4)), 0, "stride"),
        (np.zeros((4, 4)), 1.5, "stride"),
        (np.broadcast_to(0.0, (20000, 20000)), 1, "8 GiB"),
    ],
)
def test_bad_images(image, stride, cause):
    with pytest.raises(ValueError, match=cause):
        GaborBank().transform(image, stride=stride)


@pytest.mark.parametrize(
    ("n_taps", "out_shape", "last"), [(5, (2, 8, 8), 1), (4, (2, 8, 9), 1), (4, (4, 8, 8), 1), (4, (2, 8, 8), 2)]
)
def test_the_kernel_refuses_shapes_that_do_not_fit(n_taps, out_shape, last):
    padded = PaddedImage(np.zeros((8, 8), "f4"), 0, 3, 1)
    with pytest.raises(ValueError, match="do not fit"):
        padded.convolve(np.zeros((2, 2, n_taps, 2), "f4"), np.zeros(2, "f4"), np.zeros(out_shape, "c8"), 0, last)
