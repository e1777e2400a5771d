"""The four locators, as a user meets them. tests/saving covers their files."""

import numpy as np
import pytest
from PIL import Image

import ibayes
from ibayes.datasets import make_scene
from ibayes.model.pose import fit_pose
from ibayes.supervised import METHODS
from ibayes.supervised.ebgm import aspect_move, local_moves
from ibayes.supervised.fields import Fields

SIZE = (120, 160)
every_method = pytest.mark.parametrize("method", METHODS)


def new(method="covariance", **settings):
    return ibayes.make_locator(method, **{"radius": 22, "rng": 0, **settings})


def error(locator, images, truths):
    return np.linalg.norm([locator.locate(image).points for image in images] - np.asarray(truths), axis=-1).mean()


@pytest.fixture(scope="module")
def easy():
    return make_scene("faces", 16, rng=1, size=SIZE, clutter=0)


@pytest.fixture(scope="module")
def hard():
    return make_scene("faces", 6, rng=2, size=SIZE)


@pytest.fixture(scope="module")
def fitted(easy):
    return {method: new(method).fit(easy.images, easy.landmarks) for method in METHODS}


@every_method
def test_it_finds_new_faces_in_clutter_better_than_any_rigid_shape(method, fitted, hard):
    mean = fitted[method].model.layout.mean
    rigid = [fit_pose(mean, truth).apply(mean) for truth in hard.landmarks]
    assert error(fitted[method], hard.images, hard.landmarks) < np.linalg.norm(rigid - hard.landmarks, axis=-1).mean()


def test_the_covariance_prior_beats_the_simple_one_in_clutter(fitted, hard):
    covariance, simple = (error(fitted[method], hard.images, hard.landmarks) for method in ("covariance", "simple"))
    assert covariance < 0.85 * simple


def test_two_stages_beat_the_simple_prior_from_the_same_five(easy, hard):
    five = easy.images[:5], easy.landmarks[:5]
    two_stage = new().fit(*five, unlabelled=easy.images[5:])
    assert len(two_stage.model.shape.components) == 15
    assert error(two_stage, hard.images, hard.landmarks) < error(new("simple").fit(*five), hard.images, hard.landmarks)


@every_method
def test_it_needs_no_start_and_scores_an_absent_face_lower(method, fitted, hard):
    wall = make_scene("faces", 1, rng=3, absent=[0]).images[0]
    picture = wall.copy()
    picture[120:, 160:] = hard.images[0]
    found = fitted[method].locate(picture)
    assert np.linalg.norm(found.points - [160, 120] - hard.landmarks[0], axis=1).mean() < 1.5
    assert found.score > fitted[method].locate(wall).score


@every_method
def test_any_angle_is_found_when_asked_for(method, easy, hard):
    locator, (x, y) = new(method, upright=False).fit(easy.images[:8], easy.landmarks[:8]), hard.landmarks[0].T
    assert error(locator, [np.rot90(hard.images[0])], [np.c_[y, SIZE[1] - 1 - x]]) < 1.5


@every_method
@pytest.mark.parametrize("chosen", [[19], [15, 21], [4, 25, 29, 31], [15, 15, 21, 25]], ids=str)
def test_few_collinear_or_repeated_landmarks_work(method, chosen, easy):
    locator = new(method).fit(easy.images[:8], easy.landmarks[:8, chosen])
    assert error(locator, easy.images[8:9], easy.landmarks[8:9, chosen]) < 2.5


@every_method
def test_it_learns_another_object_from_the_fewest_images(method):
    cats, count = make_scene("cat", 4, rng=0, size=SIZE), METHODS[method].fewest_images
    locator = new(method).fit(cats.images[:count], cats.landmarks[:count])
    assert error(locator, cats.images[2:], cats.landmarks[2:]) < 2


def test_points_are_in_each_photo_s_own_pixels(easy, tmp_path):
    paths = [tmp_path / f"{k}.png" for k in range(7)]
    zooms = [4, 2, 3, 1, 2, 4, 5]
    for path, image, zoom in zip(paths, easy.images, zooms, strict=False):
        Image.fromarray(np.uint8(255 * image)).resize((160 * zoom, 120 * zoom)).convert("RGB").save(path)
    truths = [(shape + 0.5) * zoom - 0.5 for shape, zoom in zip(easy.landmarks, zooms, strict=False)]
    locator = new(working_size=160).fit(iter(paths[:6]), iter(truths[:6]))
    unzoomed = new().fit(easy.images[:6], easy.landmarks[:6]).locate(easy.images[6]).points
    assert error(locator, paths[6:], [(unzoomed + 0.5) * 5 - 0.5]) < 5 * 0.5  # half a working pixel


@every_method
def test_the_answer_depends_on_the_seed_alone(method, fitted, easy, hard):
    landmarks, state = easy.landmarks.copy(), np.random.get_state()[1].copy()  # noqa: NPY002
    twin = new(method, n_threads=2).fit(easy.images, landmarks)
    twin.locate(hard.images[1])
    found = twin.locate(hard.images[0])
    np.testing.assert_array_equal(found.samples, fitted[method].locate(hard.images[0]).samples)
    np.testing.assert_array_equal(found.points, np.median(found.samples, axis=0))
    np.testing.assert_array_equal(landmarks, easy.landmarks)
    np.testing.assert_array_equal(state, np.random.get_state()[1])  # noqa: NPY002


@every_method
@pytest.mark.parametrize("shape", [(32, 32), (32, 320)])
def test_a_blank_image_gives_a_finite_guess(method, shape, fitted):
    found = fitted[method].locate(np.zeros(shape))
    assert np.isfinite(found.points).all() and np.isfinite(found.score)


@every_method
def test_settings_and_an_unfitted_state_survive_saving(method, easy, tmp_path):
    settings = {} if method == "aam" else {"frequencies": np.array([1.2, 0.6])}
    locator = new(method, n_candidates=2, **settings)
    locator.save(tmp_path / "empty.npz")
    loaded = ibayes.load_locator(tmp_path / "empty.npz")
    assert loaded.settings == locator.settings and "not fitted" in repr(loaded)
    answers = [one.fit(easy.images[:3], easy.landmarks[:3]).locate(easy.images[3]).points for one in (locator, loaded)]
    np.testing.assert_array_equal(*answers)


def test_a_morphed_face_is_found_where_it_was_moved(fitted, easy):
    locator, image, points = fitted["covariance"], easy.images[0], easy.landmarks[0]
    morphed, moved = locator.morph(image, [2, -1], points)
    assert morphed.shape == image.shape
    assert error(locator, [morphed], [moved]) < 0.5 * np.linalg.norm(moved - points, axis=1).mean()
    with pytest.raises(ValueError, match=r"shape \(32, 2\)"):
        locator.morph(image, [1], points[:5])


def test_ebgm_stretches_the_graph_and_stiff_edges_hold_a_stray_node():
    shape = np.array([[20.0, 20], [120, 20], [20, 120], [120, 120]])
    y, x = np.indices((31, 31)) - 15

    def peaks_at(moves):
        return Fields(np.array([-np.hypot(x - dx, y - dy) for dx, dy in moves]), shape.astype(int) - 15)

    wider = [[-3, 0], [3, 0], [-3, 0], [3, 0]]
    np.testing.assert_allclose(aspect_move(peaks_at(wider), shape), shape + wider, atol=0.1)
    stray, edges = [[9, 0], [0, 0], [0, 0], [0, 0]], np.array([[0, 1], [0, 2], [1, 3], [2, 3]])
    loose, stiff = (local_moves(peaks_at(stray), shape, edges, k, np.random.default_rng(0)) for k in (0, 1e5))
    np.testing.assert_array_equal(loose, shape + stray)
    np.testing.assert_array_equal(stiff, shape)


def spoilt(shapes, value):
    shapes = shapes.copy()
    shapes[2, 7, 0] = value
    return shapes


BAD_INPUT = {
    "4 images but 3 sets": lambda images, shapes: (images, shapes[:3]),
    "landmark 7 of image 2 is NaN": lambda images, shapes: (images, spoilt(shapes, np.nan)),
    "image 2 lie outside": lambda images, shapes: (images, spoilt(shapes, 5000)),
    "too few images": lambda images, shapes: ([], []),
    "image 3 has 5 landmarks": lambda images, shapes: (images, [*shapes[:3], shapes[3, :5]]),
    r"\(x, y\) rows": lambda images, shapes: (images, shapes.swapaxes(1, 2)),
    "read_landmarks reads a file": lambda images, shapes: (images, ["a.pts"] * 4),
    "not as fractions": lambda images, shapes: (images, shapes / 160),
    "not a single image": lambda images, shapes: (images[0], shapes[0]),
    "image 0 is blank": lambda images, shapes: (0 * images, shapes),
    "takes 1 to 1000": lambda images, shapes: (images, np.tile(shapes, (1, 32, 1))),
    "more than 5000 images": lambda images, shapes: ([images[0]] * 5001, shapes),
    "images times that of landmarks": lambda images, shapes: ([images[0]] * 600, [np.tile(shapes[0], (30, 1))] * 600),
}


@every_method
@pytest.mark.parametrize("cause", BAD_INPUT)
def test_bad_training_data_is_named_and_changes_nothing(method, cause, fitted, easy):
    before = fitted[method].model
    with pytest.raises(ValueError, match=cause):
        fitted[method].fit(*BAD_INPUT[cause](easy.images[:4], easy.landmarks[:4]))
    assert fitted[method].model is before


def test_misuse_is_named(easy):
    one = easy.images[:1], easy.landmarks[:1]
    for method in ("covariance", "aam"):
        with pytest.raises(ValueError, match="needs at least 2, and got 1"):
            new(method).fit(*one)
    with pytest.raises(ValueError, match="cannot learn from unlabelled"):
        new("ebgm").fit(*one, unlabelled=easy.images)
    with pytest.raises(ValueError, match="call fit"):
        new().locate(easy.images[0])
    with pytest.raises(ValueError, match="choose from simple"):
        new("asm")
    with pytest.raises(TypeError, match="no setting 'stiffness'"):
        new(stiffness=1)


@pytest.mark.parametrize(
    "setting", [{"power": 0}, {"shrinkage": np.nan}, {"n_steps": 10.5}, {"radius": 1e4}, {"frequencies": [1] * 11}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        new(**setting)
