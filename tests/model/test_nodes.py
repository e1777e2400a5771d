import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist, pdist

from ibayes.gabor import GaborBank
from ibayes.model.features import GaborFeatures
from ibayes.model.nodes import hull_mask, penalised_maxima, spaced_maxima, window_maxima

ENERGY = np.random.default_rng(0).random((60, 90))


def inside(mask, points):
    return mask[points[:, 1].astype(int), points[:, 0].astype(int)].all()


def test_each_window_gives_its_strongest_pixel():
    nodes = window_maxima(ENERGY, (2, 3), gap=0).astype(int)
    assert ENERGY[nodes[:, 1], nodes[:, 0]].tolist() == ENERGY.reshape(2, 30, 3, 30).max(axis=(1, 3)).ravel().tolist()


def test_gaps_keep_two_windows_off_one_detail():
    energy = ENERGY.copy()
    energy[20, 44:46] = 9
    assert pdist(window_maxima(energy, (1, 2), gap=0)) == 1
    assert pdist(window_maxima(energy, (1, 2), gap=0.25)) > 10


def test_a_strong_pull_centres_the_nodes():
    assert np.abs(window_maxima(ENERGY, (2, 3), pull=100) % 30 - 14.5).max() <= 1.5


def test_windows_tile_the_mask():
    mask = np.zeros(ENERGY.shape, bool)
    assert window_maxima(ENERGY, (2, 3), mask).shape == (0, 2)
    mask[10:30, 50:80] = True
    nodes = window_maxima(ENERGY, (2, 3), mask)
    assert len(nodes) == 6 and inside(mask, nodes)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 25), st.integers(1, 25), st.floats(0.5, 40), st.integers(0, 99))
def test_spaced_maxima_equal_the_plain_greedy_choice(height, width, spacing, seed):
    rng = np.random.default_rng(seed)
    energy, mask = rng.random((height, width)), rng.random((height, width)) < 0.8
    taken = rng.uniform(-20, 40, (2, 2))
    chosen = list(taken)
    for y, x in zip(*np.unravel_index(np.argsort(-energy, axis=None), energy.shape), strict=True):
        if mask[y, x] and cdist([(x, y)], chosen).min() >= spacing:
            chosen.append((x, y))
    expected = np.reshape(chosen[2:], (-1, 2))
    np.testing.assert_array_equal(spaced_maxima(energy, spacing, mask, taken=taken), expected)
    np.testing.assert_array_equal(spaced_maxima(energy, spacing, mask, taken=taken, count=3), expected[:3])


def test_spacing_must_be_positive():
    with pytest.raises(ValueError, match="spacing"):
        spaced_maxima(ENERGY, 0)


def test_penalised_maxima_spread_out_and_avoid_taken_nodes():
    taken = np.array([[45.0, 30.0], [-500.0, 900.0]])
    nodes = penalised_maxima(ENERGY, 20, taken=taken)
    assert len(nodes) == 20 and pdist(np.vstack([nodes, taken])).min() > 8


def test_penalised_maxima_stop_when_the_mask_is_used_up():
    mask = np.zeros(ENERGY.shape, bool)
    mask[5, 5:8] = True
    nodes = penalised_maxima(ENERGY, 10, mask)
    assert len(nodes) == 3 and inside(mask, nodes)


def test_cropping_by_similarity_puts_fewer_nodes_on_one_edge():
    image = 0.3 * ENERGY + (np.arange(90) > 45)
    features = GaborFeatures.of(image, GaborBank())
    plain, cropped = (penalised_maxima(features.energy(), 30, features=given) for given in (None, features))
    assert (np.abs(cropped[:, 0] - 45.5) < 1).sum() < (np.abs(plain[:, 0] - 45.5) < 1).sum()


def test_hull_mask_covers_the_hull_and_little_more():
    points = np.random.default_rng(1).uniform(-10, 70, (8, 2))
    exact = Delaunay(points).find_simplex(np.stack(np.meshgrid(np.arange(90), np.arange(60)), axis=-1)) >= 0
    mask = hull_mask(points, (60, 90))
    assert mask[exact].all() and mask.sum() < 1.1 * exact.sum()


@pytest.mark.parametrize("points", [[[4, 4]], [[4, 4], [4, 4]], [[1, 1], [4, 4], [7, 7]]])
def test_degenerate_hulls_hold_their_points(points):
    assert inside(hull_mask(np.array(points, float), (9, 9)), np.array(points))
