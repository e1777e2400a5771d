"""Explorers of a computation that yields its results one by one."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from ibayes.explorers.framework.controls import slider
from ibayes.explorers.framework.explorer import Explorer, row_of, values_of


class Experiment(Explorer):
    """A picture of the results of a computation, which is repeated only when its settings change.

    Parameters
    ----------
    run
        Takes the value of each setting by keyword, and yields results.
    draw
        Takes the list of results, then the value of each control by keyword.
    settings
        The controls that ``run`` depends on.
    slow
        Wait for the Run button and show progress; otherwise a moved setting runs at once.
    total
        How many results the progress bar expects: a number, or a function of the settings. By default, as many as
        last time.
    **controls
        The controls that change only the picture.
    """

    def __init__(
        self,
        run: Callable[..., Iterable[Any]],
        draw: Callable[..., Figure],
        /,
        settings: Mapping[str, widgets.ValueWidget] | None = None,
        *,
        slow: bool = True,
        total: int | Callable[..., int] | None = None,
        **controls: widgets.ValueWidget,
    ) -> None:
        self.settings = dict(settings or {})
        self.progress = widgets.IntProgress(layout={"width": "120px"})
        self.results: list[Any] = []
        self._run, self._total = run, total
        self._compute()
        super().__init__(lambda **values: draw(self._shown(), **values), **controls)

        self.widget.children = (row_of(self.settings.values()), *self.widget.children)
        if slow:
            self.add_button("Run", self.rerun, "refresh")
            self.toolbar.children += (self.progress,)
            self._watch(self.settings.values(), lambda: self.say("Press Run to use the new settings."))
        else:
            self._watch(self.settings.values(), self.rerun)

    def rerun(self) -> None:
        """Compute with the settings as they stand, and draw. A failure leaves the old results in place."""
        self.say("")
        self._compute()
        self.redraw()

    def _compute(self) -> None:
        settings = values_of(self.settings)
        total = self._total(**settings) if callable(self._total) else self._total
        self.progress.value, self.progress.max = 0, total or len(self.results) or 1
        results = []
        for result in self._run(**settings):
            results.append(result)
            # A message to the browser for each of a sampler's steps would cost more than the steps.
            if len(results) % (1 + self.progress.max // 25) == 0:
                self.progress.value = len(results)
        if not results:
            raise ValueError("the run gave no results to draw")
        self.results, self.progress.value = results, self.progress.max

    def _shown(self) -> list[Any]:
        return self.results


class Stepper(Experiment):
    """An `Experiment` with step, play and reset: ``draw`` gets the states up to the current one.

    Parameters
    ----------
    start
        The step shown first; -1 is the last.
    label
        What a step is called.
    interval
        Milliseconds between steps while playing.

    The other parameters are those of `Experiment`, but ``slow`` is off unless asked for.

    Examples
    --------
    >>> from ibayes.plots.style import panels
    >>> def path(states):
    ...     figure, (ax,) = panels("g")
    ...     ax.plot(states)
    ...     ax.set(xlabel="step", ylabel="state", title=str(states))
    ...     return figure
    >>> stepper = Stepper(lambda: (2**k for k in range(9)), path)
    >>> stepper.buttons["Step"].click()
    >>> stepper.figure.axes[0].get_title()
    '[1, 2]'
    """

    def __init__(
        self,
        run: Callable[..., Iterable[Any]],
        draw: Callable[..., Figure],
        /,
        settings: Mapping[str, widgets.ValueWidget] | None = None,
        *,
        slow: bool = False,
        total: int | Callable[..., int] | None = None,
        start: int = 0,
        label: str = "step",
        interval: int = 400,
        **controls: widgets.ValueWidget,
    ) -> None:
        self.position = slider(label, 0, 0, 0)
        self.player = widgets.Play(max=0, interval=interval, show_repeat=False)
        self._start: int | None = start
        self._resizing = False
        super().__init__(run, draw, settings, slow=slow, total=total, **controls)

        self.toolbar.children += (self.player,)
        self.add_button("Step", lambda: self.go_to(self.position.value + 1), "step-forward")
        self.add_button("Reset", lambda: self.go_to(0), "fast-backward")
        self.toolbar.children += (self.position,)
        # Linked in the browser: a round trip through the kernel would pull a playing slider backwards.
        widgets.jslink((self.player, "value"), (self.position, "value"))
        self._watch([self.position], lambda: None if self._resizing else self.redraw())

    def go_to(self, step: int) -> None:
        """Show this step, or the nearest one that there is."""
        self.player.value = self.position.value = step

    def _compute(self) -> None:
        at_end = 0 < self.position.max == self.position.value
        super()._compute()
        last = len(self.results) - 1
        self._resizing = True  # the caller draws once, afterwards
        self.player.max = self.position.max = last
        if self._start is not None:
            self.go_to(self._start if self._start >= 0 else last + 1 + self._start)
        elif at_end:
            self.go_to(last)
        self._start, self._resizing = None, False

    def _shown(self) -> list[Any]:
        return self.results[: self.position.value + 1]
