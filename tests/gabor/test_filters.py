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
