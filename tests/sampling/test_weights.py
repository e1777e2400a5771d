import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from ibayes import sampling

log_weight_lists = st.lists(st.floats(-700, 700), min_size=1, max_size=40)
TAKES_LOG_WEIGHTS = [
    sampling.normalise_weights,
    sampling.effective_sample_size,
    sampling.log_evidence,
    sampling.resample_tempered,
    sampling.draw_categorical,
]


@given(log_weight_lists, st.sampled_from([-1e5, 0, 1e5]))
def test_a_common_factor_changes_only_the_evidence(values, shift):
    shifted, weights = np.add(values, shift), special.softmax(values)
    np.testing.assert_allclose(sampling.normalise_weights(shifted), weights, atol=1e-9)
    assert sampling.effective_sample_size(shifted) == pytest.approx(1 / np.sum(weights**2))
    assert sampling.log_evidence(shifted) - shift == pytest.approx(
        special.logsumexp(values, b=1 / len(values)), abs=1e-9
    )


def test_log_sum_exp_along_an_axis_with_an_empty_row():
    values = np.array([[1000, 999, -np.inf], [-np.inf, -np.inf, -np.inf]])
    np.testing.assert_allclose(sampling.log_sum_exp(values), [1000 + np.log1p(np.exp(-1)), -np.inf])
    np.testing.assert_allclose(sampling.log_sum_exp(values, axis=0), values[0])


@pytest.mark.parametrize("function", TAKES_LOG_WEIGHTS)
@pytest.mark.parametrize(
    ("values", "cause"),
    [([-np.inf, -np.inf], "all weights are zero"), ([0, np.nan], "NaN"), ([0, np.inf], "infinite"), ([], "shape")],
)
def test_bad_log_weights_are_named(function, values, cause):
    with pytest.raises(sampling.WeightError, match=cause):
        function(values)


@pytest.mark.parametrize("function", TAKES_LOG_WEIGHTS)
def test_the_callers_array_is_unchanged(function):
    log_weights = np.array([-1e5, -1e5 + 1, -np.inf])
    function(log_weights)
    assert log_weights.tolist() == [-1e5, -1e5 + 1, -np.inf]


def test_moments_are_taken_for_each_part_of_a_particle():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(50, 3, 2)), rng.random(50)
    means, covariances = sampling.weighted_moments(points, np.log(weights))
    np.testing.assert_allclose(means, np.average(points, axis=0, weights=weights))
    for part in range(3):
        np.testing.assert_allclose(covariances[part], np.cov(points[:, part].T, aweights=weights, ddof=0))
    with pytest.raises(ValueError, match="n log weights"):
        sampling.weighted_moments(points, np.zeros(49))
