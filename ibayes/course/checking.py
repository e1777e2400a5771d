"""Exercises that check themselves: they say what is wrong with an answer, and never what the answer is."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ibayes._types import Array

Judge: TypeAlias = Callable[[Any], str | None]  # what is wrong with an answer, or None if nothing is
CORRECT, WRONG, OPEN = "✓ Correct.", "✗ Not yet.", "○ Open: write your answer above, then run this cell again."


class Exercise:
    """The data of one exercise, as attributes, and the check of its answer.

    Examples
    --------
    >>> task = Exercise(close_to(5.0, mistakes={"That is the squared length.": 25.0}), vector=np.array([3.0, 4.0]))
    >>> task.check(task.vector @ task.vector)
    ✗ Not yet. That is the squared length.
    >>> task.check(np.linalg.norm(task.vector))
    ✓ Correct.
    """

    def __init__(self, judge: Judge, /, **data: Any) -> None:
        self._judge = judge
        self.data = data
        vars(self).update(data)

    def verdict(self, answer: Any) -> str:
        """One line on ``answer``. An answer that is still ``...`` or None counts as open."""
        parts = answer if isinstance(answer, tuple | list) else [answer]
        if any(part is ... or part is None for part in parts):
            return OPEN
        try:
            fault = self._judge(answer)
        except WrongForm as error:
            fault = str(error)
        return CORRECT if fault is None else f"{WRONG} {fault}"

    def check(self, answer: Any) -> None:
        """Print the verdict. A wrong answer raises nothing, so the rest of a notebook still runs."""
        print(self.verdict(answer))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this exercise has no {name!r}; its data are {', '.join(vars(self).get('data', ()))}")

    def __repr__(self) -> str:
        return f"<exercise with data {', '.join(self.data)}>"


class WrongForm(ValueError):
    """An answer is not the kind of thing that was asked for."""


def numbers(answer: Any, shape: tuple[int, ...], *, complex_ok: bool = False) -> Array:
    """The answer as a finite array of this shape. Otherwise the student is told what was expected."""
    wanted = f"an array of shape {shape}" if shape else "one number"
    try:
        values = np.asarray(answer)
    except ValueError:
        raise WrongForm(f"Expected {wanted}, but the parts of your answer differ in length.") from None
    if values.dtype.kind not in "biufc":
        raise WrongForm(f"Expected {wanted}, but got a {type(answer).__name__} that is not numeric.")
    if values.shape != shape:
        raise WrongForm(f"Expected {wanted}, but got {f'shape {values.shape}' if values.shape else 'one number'}.")
    if values.dtype.kind == "c" and not complex_ok:
        raise WrongForm("Expected real values, but got complex ones.")
    if not np.isfinite(values).all():
        raise WrongForm("Your answer holds NaN or infinity: look for a division by zero, log(0) or an overflow.")
    return values.astype(complex if complex_ok else float)


def close_to(
    expected: ArrayLike,
    *,
    mistakes: Mapping[str, ArrayLike] | None = None,
    hint: str = "",
    rtol: float = 1e-4,
    atol: float = 1e-8,
) -> Judge:
    """A judge of a number or an array.

    Parameters
    ----------
    expected
        The right answer.
    mistakes
        For each common slip, what to tell the student and the answer that the slip gives.
    hint
        Added when the answer is wrong in some other way.
    rtol, atol
        As in `numpy.isclose`.
    """
    right = np.asarray(expected)

    def judge(answer: Any) -> str | None:
        values = numbers(answer, right.shape, complex_ok=np.iscomplexobj(right))
        agrees = np.isclose(values, right, rtol, atol)
        if agrees.all():
            return None
        for advice, slip in (mistakes or {}).items():
            if np.shape(slip) == right.shape and np.allclose(values, slip, rtol, atol):
                return advice
        if np.allclose(-values, right, rtol, atol):
            fault = "The sign is wrong."
        elif right.shape:
            fault = f"{agrees.size - agrees.sum()} of the {agrees.size} values are off."
        else:
            fault = "The value is off."
        return f"{fault} {hint}".strip()

    return judge


def one_of(right: str, advice: Mapping[str, str]) -> Judge:
    """A judge of a choice. ``advice`` has every option, with what to tell a student who picks it wrongly."""

    def judge(answer: Any) -> str | None:
        if not isinstance(answer, str) or answer not in advice:
            return f"Answer with one of {', '.join(map(repr, advice))}."
        return None if answer == right else advice[answer]

    return judge
