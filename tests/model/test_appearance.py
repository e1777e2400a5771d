import numpy as np

from ibayes.gabor import GaborBank
from ibayes.model.appearance import add_kernel, log_mixture, mean_jets
from ibayes.model.features import GaborFeatures


def test_the_fused_field_is_the_mixture_of_the_similarities():
    features = GaborFeatures.of(np.random.default_rng(0).random((40, 50)), GaborBank())
    kernels = features.at([(5, 5), (30, 20), (44, 9)])
    expected = log_mixture(np.moveaxis(features.similarity(kernels), 0, -1), 50)
    np.testing.assert_allclose(features.log_likelihood([kernels], 50)[0], expected, atol=1e-3)


def test_jets_are_averaged_as_complex_numbers():
    jets = np.exp(1j * np.array([np.pi - 0.1, 0.1 - np.pi]))[:, None, None]
    np.testing.assert_allclose(mean_jets(jets, np.ones((2, 1))), [[-np.cos(0.1)]], atol=1e-6)


def test_tiny_weights_still_count_and_zero_weights_are_equal():
    jets = np.array([[[0.0], [0.0]], [[4.0], [4.0]]])
    np.testing.assert_allclose(mean_jets(jets, np.array([[1e-30, 0], [3e-30, 0]])), [[3], [2]], atol=1e-6)


def test_the_limit_drops_a_near_copy_and_never_the_first_kernel():
    kernels = np.array([[1, 0], [0, 1j]])
    assert len(add_kernel(kernels, np.array([1, 0.1]), limit=3)) == 3
    np.testing.assert_array_equal(add_kernel(kernels, np.array([1, 0.1]), limit=2), kernels)
    np.testing.assert_array_equal(add_kernel(kernels[:1], np.zeros(2), limit=1), kernels[:1])
