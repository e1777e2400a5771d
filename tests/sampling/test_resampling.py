import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ibayes import sampling
from ibayes._kernels import resampling as kernels

every_scheme = pytest.mark.parametrize("scheme", sampling.SCHEMES)
seeds = st.integers(0, 2**32)
wild_weights = st.lists(st.just(0.0) | st.floats(0, 1) | st.floats(0, 1e308), min_size=1, max_size=70).filter(any)


def counts_over_trials(weights, scheme, size, trials):
    rng = np.random.default_rng(0)
    draws = np.array([sampling.resample(weights, scheme, rng, size=size) for _ in range(trials)])
    return (draws[..., None] == np.arange(len(weights))).sum(axis=1)


def plain_resample(weights, scheme, rng, size):
    """The textbook formula: search the running sum for ordered points, made from the same random numbers."""
    expected = size * weights / weights.sum()
    if scheme == "residual":
        whole = np.repeat(np.arange(len(weights)), expected.astype(int))
        return np.r_[whole, plain_resample(expected % 1, "multinomial", rng, size - len(whole))]
    if scheme == "systematic":
        points = np.arange(size) + 1 - rng.random()
    elif scheme == "stratified":
        points = np.arange(size) + rng.random(size)
    else:
        running = rng.standard_exponential(size + 1).cumsum()
        points = size * running[:-1] / running[-1]
    return np.searchsorted(expected.cumsum(), points)


@every_scheme
@given(seeds, st.integers(2, 3000), st.integers(1, 3000), st.sampled_from([1, 8]))
def test_the_kernels_follow_the_plain_formula(scheme, seed, n, size, unevenness):
    weights = np.random.default_rng(seed).uniform(0.2, 1, n) ** unevenness
    expected = plain_resample(weights, scheme, np.random.default_rng(seed + 1), size)
    np.testing.assert_array_equal(sampling.resample(weights, scheme, seed + 1, size=size), expected)


@every_scheme
@given(wild_weights, st.integers(0, 200), seeds)
def test_indices_are_in_range_and_never_of_zero_weight(scheme, values, size, seed):
    weights = np.array(values)
    indices = sampling.resample(weights, scheme, seed, size=size)
    assert indices.shape == (size,)
    assert (indices >= 0).all()
    assert (weights[indices] > 0).all()
    assert weights.tolist() == values


@every_scheme
@given(st.lists(st.floats(), max_size=40), st.integers(0, 50))
def test_any_floats_are_resampled_or_refused(scheme, values, size):
    if any(values) and all(0 <= value < np.inf for value in values):
        assert set(sampling.resample(values, scheme, 0, size=size)) <= set(np.flatnonzero(values))
    else:
        with pytest.raises(sampling.WeightError):
            sampling.resample(values, scheme, 0, size=size)


@pytest.mark.parametrize("offset", [0.0, np.nextafter(1, 0)])
def test_the_most_extreme_draws_when_the_running_sum_ends_under_one(offset):
    weights = np.r_[0, np.full(10, 0.1)]
    assert weights.cumsum()[-1] < 1
    systematic, stratified = np.zeros((2, 10), np.intp)
    kernels.systematic(weights, 1.0, offset, systematic)
    kernels.stratified(weights, 1.0, np.full(10, offset), stratified)
    assert set(systematic) | set(stratified) <= set(range(1, 11))


@every_scheme
def test_mean_counts_are_the_expected_ones(scheme):
    counts = counts_over_trials([0.6, 0.3, 0.1], scheme, 3, 10_000)
    np.testing.assert_allclose(counts.mean(axis=0), [1.8, 0.9, 0.3], atol=0.035)


@pytest.mark.parametrize(("scheme", "chance"), [("multinomial", 1 - 0.9**4), ("systematic", 0.4)])
def test_survival_of_the_lightest_of_four_particles(scheme, chance):
    counts = counts_over_trials([5, 2, 2, 1], scheme, 4, 200_000)
    assert (counts[:, 3] > 0).mean() == pytest.approx(chance, abs=0.005)


def test_multinomial_counts_are_binomial():
    counts = counts_over_trials([3, 2, 5], "multinomial", 6, 10_000)[:, 1]
    assert (
        stats.chisquare(
            np.bincount(np.minimum(counts, 4)), 1e4 * np.diff(stats.binom.cdf([-1, 0, 1, 2, 3, 6], 6, 0.2))
        ).pvalue
        > 1e-3
    )


@pytest.mark.parametrize("scheme", ["systematic", "stratified", "residual"])
@pytest.mark.parametrize("n", [1, 3, 49, 1000])
def test_equal_weights_keep_every_particle(scheme, n):
    np.testing.assert_array_equal(sampling.resample(np.full(n, 1 / n), scheme, rng=0), np.arange(n))


@every_scheme
def test_any_layout_and_type_of_weights_gives_the_same_draw(scheme):
    weights = np.arange(20)
    frozen = weights.astype(float)
    frozen.flags.writeable = False
    expected = sampling.resample(list(weights), scheme, rng=1)
    for form in (weights, frozen, weights.astype(">f4"), np.repeat(frozen, 2)[::2]):
        np.testing.assert_array_equal(sampling.resample(form, scheme, rng=1), expected)


@pytest.mark.parametrize("padding", [0, 40])  # the kernel reads long arrays in blocks
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (-1e-9, "negative"), (-np.inf, "negative"), (np.inf, "infinite")]
)
def test_a_bad_weight_is_named(value, cause, padding):
    with pytest.raises(sampling.WeightError, match=cause):
        sampling.resample(np.r_[1, value, np.ones(padding)])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"weights": [0, 0]}, "all weights are zero"),
        ({"weights": []}, "at least one"),
        ({"weights": np.ones((2, 2))}, "1-D"),
        ({"weights": [1], "scheme": "best"}, "choose from systematic"),
        ({"weights": [1], "size": -1}, "number of draws"),
        ({"weights": [1], "size": 10**12}, "number of draws"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        sampling.resample(**arguments)


@pytest.mark.parametrize("alpha", [0, 1 / 3, 1])
def test_tempering_leaves_the_rest_of_the_weight(alpha):
    weights = np.array([8, 0, 1, 0.125])
    with np.errstate(divide="ignore"):
        indices, log_weights = sampling.resample_tempered(np.log(weights) - 1e5, alpha, rng=0, size=30_000)
    tempered = np.where(weights > 0, weights**alpha, 0)
    np.testing.assert_allclose(np.bincount(indices) / 30_000, tempered / tempered.sum(), atol=1e-4)
    assert np.ptp(log_weights - (1 - alpha) * np.log(weights[indices])) < 1e-9
    # The set still stands for the same masses, and so for the same evidence.
    np.testing.assert_allclose(np.bincount(indices, np.exp(log_weights + 1e5)) / 30_000, weights / 4, rtol=5e-3)


def test_alpha_is_limited():
    with pytest.raises(ValueError, match="alpha"):
        sampling.resample_tempered([0, 0], alpha=1.5)


def test_categorical_draws_follow_their_own_row():
    rows = np.array([[0, -np.inf, np.log(3)], [-np.inf, -1e5, -1e5]])
    draws = sampling.draw_categorical(np.broadcast_to(rows, (20_000, 2, 3)), rng=0)
    shares = (draws[..., None] == np.arange(3)).mean(axis=0)
    np.testing.assert_allclose(shares, [[0.25, 0, 0.75], [0, 0.5, 0.5]], atol=0.015)
    assert shares[0, 1] == shares[1, 0] == 0
