import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from ibayes import sampling


def last_rounds(target, **options):
    box, windows = sampling.bounding_box(target), sampling.THESIS_WINDOWS
    return [
        sampling.run_particles(sampling.pmc(target.log_density, box, windows, 2000, seed, **options))
        for seed in range(20)
    ]


def mean_share(target, **options):
    return np.mean([sampling.first_mode_share(target, last) for last in last_rounds(target, **options)])


@pytest.mark.parametrize("spread", [2, 5, 10])
def test_the_smaller_mode_gets_its_share_only_with_valid_weights(spread):
    target = sampling.two_modes(spread=spread)
    assert mean_share(target) == pytest.approx(0.4, abs=0.02)
    assert mean_share(target, weighting="thesis") < 0.36


@pytest.mark.parametrize("options", [{"alpha": 0.5}, {"scheme": "multinomial"}, {"group_size": 32}], ids=str)
def test_the_options_keep_the_weights_valid(options):
    lasts = last_rounds(sampling.two_modes(), **options)
    assert np.mean([np.exp(last.log_evidence) for last in lasts]) == pytest.approx(1, abs=0.05)


def test_the_thesis_weight_is_the_density_over_the_particles_own_window():
    target = sampling.two_modes()
    for last in last_rounds(target, weighting="thesis"):
        np.testing.assert_allclose(last.log_weights, target.log_density(last.points) + np.log(10**2))


@given(st.integers(0, 2**32), st.integers(1, 70), st.integers(1, 4), st.integers(1, 80), st.floats(0.01, 30))
def test_the_kernels_follow_the_plain_formula(seed, n, d, group_size, size):
    points, centres = np.random.default_rng(seed).normal(1e6, 1, (2, n, d))
    n_groups = -(-n // group_size)
    groups = np.searchsorted(np.arange(1, n_groups + 1) * n // n_groups, np.arange(n), side="right")
    shares = (groups[:, None] == groups) / np.bincount(groups)[groups]
    gaps = points[:, None] - centres

    windows = (shares * (np.abs(gaps) <= size / 2).all(axis=-1)).sum(axis=1) / size**d
    np.testing.assert_allclose(np.exp(sampling.UniformWindow(size).log_average(points, centres, group_size)), windows)
    gaussians = special.logsumexp(stats.norm.logpdf(gaps, scale=size).sum(axis=-1), axis=1, b=shares)
    found = sampling.GaussianStep(size).log_average(points, centres, group_size)
    np.testing.assert_allclose(found, gaussians, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("proposal", [sampling.UniformWindow(1), sampling.GaussianStep(1)])
@pytest.mark.parametrize(
    ("points", "centres", "group_size", "cause"),
    [
        (np.zeros((3, 2)), np.zeros((2, 2)), 2, "one centre for each"),
        (np.zeros((3, 2)), np.zeros((3, 1)), 2, "one centre for each"),
        (np.zeros((0, 2)), np.zeros((0, 2)), 2, "one centre for each"),
        ([[np.nan]], [[0]], 2, "NaN"),
        ([[0]], [[0]], 0, "group_size"),
    ],
)
def test_the_kernels_are_guarded(proposal, points, centres, group_size, cause):
    with pytest.raises(ValueError, match=cause):
        proposal.log_average(points, centres, group_size)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weighting": "own"}, "choose from mixture, thesis"),
        ({"n_particles": 0}, "n_particles"),
        ({"wide_share": 1}, "wide_share"),
        ({"proposals": []}, "no steps"),
        ({"log_density": lambda x: np.full(len(x), -np.inf)}, "all weights are zero"),
    ],
)
def test_bad_arguments_are_named(changes, cause):
    box = sampling.Uniform([0], [1])
    usual = {"log_density": box.log_density, "initial": box, "proposals": sampling.THESIS_WINDOWS, "n_particles": 10}
    with pytest.raises(ValueError, match=cause):
        sampling.run_particles(sampling.pmc(**usual | changes, rng=0))
