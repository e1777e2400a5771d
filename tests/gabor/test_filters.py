import math

import numpy as np
import pytest

from ibayes import gabor

V, U = np.mgrid[-128:129, -128:129]
OMEGA = 2 * np.pi * np.fft.fftfreq(257)
F = math.pi / 4


@pytest.mark.parametrize("orientation", [0, 0.5, 2.0])
def test_the_two_domains_are_a_fourier_pair_without_dc(orientation):
    h = gabor.impulse_response(U, V, F, orientation)
    assert abs(h.sum()) < 1e-12
    expected = gabor.transfer_function(OMEGA, OMEGA[:, None], F, orientation)
    np.testing.assert_allclose(np.fft.fft2(np.fft.ifftshift(h)), expected, rtol=0, atol=1e-12)
    centre = gabor.transfer_function(F * math.cos(orientation), F * math.sin(orientation), F, orientation)
    assert centre == pytest.approx(0.9999483, abs=1e-7)


@pytest.mark.parametrize("sigma", [1, 3])
def test_one_dimensional_pair(sigma):
    h = gabor.impulse_response_1d(U[0], 0.3, sigma)
    expected = gabor.transfer_function_1d(OMEGA, 0.3, sigma)
    np.testing.assert_allclose(np.fft.fft(np.fft.ifftshift(h)), expected, rtol=0, atol=1e-12)
    assert expected[0] == 0


def test_widths_reach_the_uncertainty_bound():
    def spread(values, axis):
        weights = abs(values) ** 2
        return math.sqrt(np.cov(axis.ravel(), aweights=weights.ravel(), ddof=0))

    h = gabor.impulse_response(U, V, F)
    spectrum = np.fft.fft2(h)
    cycles_u, cycles_v = np.meshgrid(OMEGA / (2 * np.pi), OMEGA / (2 * np.pi))
    measured = spread(h, V), spread(spectrum, cycles_v)
    assert measured == pytest.approx((2.828427, 0.0281349), abs=1e-6)
    assert gabor.filter_widths(F) == pytest.approx(measured, abs=1e-6)
    product = math.prod(measured) * spread(h, U) * spread(spectrum, cycles_u)
    assert product * 16 * math.pi**2 == pytest.approx(1.0005, abs=1e-4)


@pytest.mark.parametrize(("frequency", "sigma"), [(0, 1), (-1, 1), (math.nan, 1), (1, 0), (1, math.inf)])
def test_bad_parameters(frequency, sigma):
    for function in (gabor.impulse_response, gabor.transfer_function):
        with pytest.raises(ValueError, match="positive and finite"):
            function(0, 0, frequency, sigma=sigma)


@pytest.mark.parametrize("step", range(6))
def test_one_filter_agrees_with_the_bank(step):
    image = np.random.default_rng(0).random((37, 50))
    expected = gabor.GaborBank([0.6], truncate=6).transform(image)[0, step]
    np.testing.assert_allclose(gabor.filter_image(image, 0.6, step * np.pi / 6), expected, atol=1e-6)


@pytest.mark.parametrize("image", [np.zeros((4, 4, 3)), np.zeros((0, 4)), [[np.nan]], [[1j]]])
def test_one_filter_refuses_what_is_no_grey_image(image):
    with pytest.raises(ValueError, match="2-D array of finite grey values"):
        gabor.filter_image(image, 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_no_window_beats_the_uncertainty_bound(seed):
    rng, u = np.random.default_rng(seed), np.arange(-128, 128)
    window = np.exp(-((u[:, None] - rng.uniform(-20, 20, 3)) ** 2) / rng.uniform(20, 200, 3)).sum(axis=1)
    assert math.prod(gabor.measure_widths(window * np.exp(0.5j * u))) > 1 / (4 * math.pi)


@pytest.mark.parametrize("wave", [np.zeros(5), np.ones((3, 3)), [1, np.inf], []])
def test_widths_need_a_one_dimensional_filter(wave):
    with pytest.raises(ValueError, match="finite 1-D"):
        gabor.measure_widths(wave)
