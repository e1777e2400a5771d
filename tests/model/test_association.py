import numpy as np
import pytest

from ibayes.model.association import log_node_likelihood, next_prior, posterior_association


@pytest.mark.parametrize(("posterior", "priors"), [(0, [1 / 4, 1 / 6, 1 / 8]), (1, [3 / 4, 5 / 6, 7 / 8])])
def test_the_priors_of_images_three_to_five(posterior, priors):
    prior = 0.5
    for age, expected in enumerate(priors, 2):
        prior = next_prior(prior, posterior, age)
        assert prior == pytest.approx(expected)


def test_kappa_is_weighed_by_the_chance_of_not_being_associated():
    assert np.exp(log_node_likelihood(np.log(100), 0.2, np.log(10))) == pytest.approx(20 + 8)
    assert posterior_association(np.log(100), 0.2, np.log(10)) == pytest.approx(20 / 28)


def test_huge_likelihoods_and_certain_priors_do_not_overflow():
    assert posterior_association([1500, -np.inf, 9, 9], [0.5, 0.5, 0, 1], 750).tolist() == [1, 0, 0, 1]
