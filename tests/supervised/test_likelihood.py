"""The paper's likelihood (4)."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from ibayes.supervised.jets import measure_jets
from ibayes.supervised.likelihood import fit_gaussians, fit_likelihood, hyperspherical_angles

FREQUENCIES, POINTS = (np.pi / 2, np.pi / 4), np.array([[15, 20], [33, 28]])
TEXTURE = 0.5 + ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(48, 48)), 1.2)


def learnt(damping=4.0):
    return fit_likelihood(measure_jets([(TEXTURE, POINTS)], FREQUENCIES), FREQUENCIES, 0.5, damping)


@given(st.lists(st.floats(1e-3, 10), min_size=2, max_size=18))
def test_the_angles_give_the_direction_back(amplitudes):
    angles = hyperspherical_angles(np.array(amplitudes))
    direction = np.r_[1, np.cumprod(np.sin(angles))] * np.r_[np.cos(angles), 1]
    np.testing.assert_allclose(direction, amplitudes / np.linalg.norm(amplitudes), atol=1e-12)


def test_phases_average_on_the_circle():
    phases = fit_gaussians(np.array([[[np.pi - 0.1], [0.1 - np.pi]]]), np.ones(1), 0, circular=True)
    assert abs(phases.means.item()) == pytest.approx(np.pi)
    assert 1 / phases.whiteners.item() == pytest.approx(0.1)


def test_shrinkage_makes_a_singular_covariance_whole():
    samples = np.random.default_rng(0).normal(size=(1, 3, 6))
    whitener = fit_gaussians(samples, np.full(6, 2.0), 0.25).whiteners[0].astype(float)
    covariance = np.linalg.inv(whitener.T @ whitener)
    np.testing.assert_allclose(np.diag(covariance), 0.75 * samples[0].var(axis=0) + 0.5, rtol=1e-5)
    assert np.linalg.eigvalsh(covariance).min() >= 0.5


def test_the_likelihood_peaks_where_it_was_learnt():
    fields = learnt().distances(TEXTURE)
    assert [divmod(field.argmin(), 48)[::-1] for field in fields] == list(map(tuple, POINTS))
    assert fields.min() < 1e-4


def test_only_the_energy_sees_contrast_and_damping_divides_it():
    (x, y), faint = POINTS[0], 0.3 + TEXTURE / 2
    amplitude, phase, energy = learnt(1.0).factor_distances(faint)[:, 0, y, x]
    assert amplitude + phase < 0.01
    assert energy == pytest.approx(np.log(2) ** 2 / (0.5 * 0.5**2), rel=0.02)
    assert learnt(4.0).factor_distances(faint)[2, 0, y, x] == pytest.approx(energy / 4, rel=1e-4)


def test_windows_are_cut_from_the_whole_fields():
    whole, windows = learnt().distances(TEXTURE), learnt().distances(TEXTURE, POINTS - 5, 12)
    for field, window, (x, y) in zip(whole, windows, POINTS - 5, strict=True):
        np.testing.assert_allclose(window, field[y : y + 12, x : x + 12], rtol=1e-4, atol=1e-4)


def test_a_flat_view_is_unlikely_but_finite():
    fields = learnt().distances(np.zeros((40, 40)))
    assert np.isfinite(fields).all() and fields.min() > 24
