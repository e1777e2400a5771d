import pickle

import numpy as np
import pytest

from ibayes.course import exercises
from ibayes.course.checking import CORRECT, OPEN, WRONG, Exercise, close_to, one_of


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ([1.25, 2.5], CORRECT),
        (..., OPEN),
        ((..., ...), OPEN),
        (None, OPEN),
        ([2.5, 5.0], "Halve it."),
        ([-1.25, -2.5], "sign"),
        ([1.25, 7], "1 of the 2 values are off. A hint."),
        (3, "shape (2,), but got one number"),
        ([[1], [1, 2]], "differ in length"),
        ("two", "not numeric"),
        ([1j, 2], "complex"),
        ([np.nan, 2.5], "NaN"),
    ],
)
def test_a_verdict_names_the_fault_and_not_the_answer(answer, said):
    verdict = Exercise(close_to([1.25, 2.5], mistakes={"Halve it.": [2.5, 5.0]}, hint="A hint.")).verdict(answer)
    assert said in verdict
    assert "1.25" not in verdict


def test_a_choice_explains_each_wrong_option():
    task = Exercise(one_of("a", {"a": "Not a.", "b": "Not b."}))
    assert [task.verdict(answer) for answer in "ab"] == [CORRECT, f"{WRONG} Not b."]
    assert "one of 'a', 'b'" in task.verdict(["a"])


def test_a_mistyped_name_lists_the_data():
    with pytest.raises(AttributeError, match="its data are weights"):
        Exercise(close_to(1), weights=[1]).weight  # noqa: B018


@pytest.mark.parametrize("name", dir(exercises))
def test_every_exercise_follows_its_seed_and_survives_junk(name):
    first, again, *others = (getattr(exercises, name)(seed) for seed in (5, 5, 6, 7))

    def data(task):
        return pickle.dumps({key: value for key, value in task.data.items() if not callable(value)})

    assert data(first) == data(again)
    assert any(data(first) != data(other) for other in others)
    assert first.verdict(...) == OPEN
    for junk in ["junk", np.nan, -12345.678, np.zeros((7, 1, 3)), [], {}, print]:
        assert first.verdict(junk).startswith(WRONG), junk


def test_there_are_enough_exercises():
    assert len(dir(exercises)) >= 40
