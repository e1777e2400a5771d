import numpy as np
import pytest

from ibayes.baselines import models
from ibayes.baselines.models import MODELS, best_place
from ibayes.baselines.pairs import aligned_faces, make_pair


def hits(model, **changes):
    pairs = [make_pair(seed=seed, **changes) for seed in (10, 11, 12)]
    return sum(pair.is_hit(best_place(MODELS[model](pair.template, pair.test))) for pair in pairs)


@pytest.mark.parametrize("model", MODELS)
def test_each_model_finds_a_moved_object_and_survives_a_blank_image(model):
    assert hits(model) == 3
    assert np.isfinite(MODELS[model](make_pair().template, np.zeros((80, 90), np.float32))).all()


@pytest.mark.parametrize(
    ("changes", "survives", "fails"),
    [
        ({"degrees": 90}, "histogram", "edges"),
        ({"degrees": 24}, "eigenimages", "template"),
        ({"contrast": 0.3}, "template", "histogram"),
        ({"scale": 1.6}, "SIFT", "template"),
    ],
)
def test_the_models_differ_in_what_they_survive(changes, survives, fails):
    assert hits(survives, **changes) == 3
    assert hits(fails, **changes) <= 1


def test_an_unchanged_pair_holds_the_template_at_its_centre():
    pair = make_pair()
    x, y = pair.centre.astype(int)
    np.testing.assert_allclose(pair.test[y - 10 : y + 11, x - 10 : x + 11], pair.template[16:37, 16:37], atol=1e-6)


def test_sift_votes_follow_the_angle_and_the_scale():
    pair = make_pair(degrees=70, scale=1.3)
    votes = models.match_keypoints(pair.template, pair.test).votes
    assert np.median(np.linalg.norm(votes - pair.centre, axis=1)) < 3


def test_eigenimages_diagonalise_the_covariance_and_rebuild_their_examples():
    faces = aligned_faces(10)
    model = models.learn_eigenimages(faces)
    weights = np.tensordot(faces - model.mean, model.components, axes=([1, 2], [1, 2]))
    np.testing.assert_allclose(np.cov(weights.T), np.diag(model.variances), atol=1e-3)
    np.testing.assert_allclose(model.rebuild(faces[3], 9), faces[3], atol=1e-4)


def test_the_signature_of_an_ellipse_has_its_half_axes():
    y, x = np.mgrid[-60:61, -60:61]
    signature = models.radial_signature((x / 50) ** 2 + (y / 30) ** 2 <= 1)
    np.testing.assert_allclose(signature[[0, 45, 90, 135]], [50, 30, 50, 30], atol=1)
