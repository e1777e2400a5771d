"""Controls above one picture that follows them."""

import base64
import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from ibayes.plots.style import RED, to_png

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
PLAIN_TEXT = "<ibayes explorer: run this cell in Jupyter to use its controls>"


def values_of(controls: Mapping[str, widgets.ValueWidget]) -> dict[str, Any]:
    """What each control is set to."""
    return {name: control.value for name, control in controls.items()}


def row_of(children: Iterable[widgets.Widget]) -> widgets.Box:
    """Widgets side by side, wrapping at the width of a picture."""
    return widgets.Box(list(children), layout={"flex_flow": "row wrap", "max_width": "820px"})


class Explorer:
    """A picture that is redrawn whenever one of its controls moves.

    Parameters
    ----------
    draw
        Takes the value of each control by keyword and returns a figure, always of one size.
    **controls
        From `slider`, `choice` and `toggle`, or any other widget with a ``value``.

    Attributes
    ----------
    controls : dict
        The controls by name. Setting ``explorer.controls[name].value`` redraws the picture.
    figure : Figure
        The picture now shown; ``explorer.figure.savefig(path)`` keeps it.
    error : Exception or None
        Why the last action failed. The cause is also written above the picture.

    Examples
    --------
    >>> from ibayes.explorers.framework import slider
    >>> from ibayes.plots.style import panels
    >>> def line(slope):
    ...     figure, (ax,) = panels("g")
    ...     ax.plot([0, 1], [0, slope])
    ...     ax.set(xlabel="x", ylabel="y", title=f"slope {slope}")
    ...     return figure
    >>> explorer = Explorer(line, slope=slider("slope", -3, 3, 1))
    >>> explorer.controls["slope"].value = 2
    >>> explorer.figure.axes[0].get_title()
    'slope 2'
    """

    def __init__(self, draw: Callable[..., Figure], /, **controls: widgets.ValueWidget) -> None:
        self.controls = controls
        self.buttons: dict[str, widgets.Button] = {}
        self.error: Exception | None = None
        self.picture = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self.message = widgets.HTML()
        self.toolbar = row_of([])
        self.widget = widgets.VBox([row_of(controls.values()), self.toolbar, self.message, self.picture])
        self._draw = draw
        self.redraw()
        self._watch(controls.values(), self.redraw)

    def redraw(self) -> None:
        """Draw the picture for the controls as they stand."""
        self.figure = self._draw(**values_of(self.controls))
        self.picture.value = to_png(self.figure)

    def say(self, text: str, colour: str = "inherit") -> None:
        """Show a line of plain text above the picture."""
        self.message.value = text and f'<span style="color: {colour}">{html.escape(text)}</span>'

    def add_button(self, label: str, action: Callable[[], object], icon: str = "") -> None:
        """Add a button whose failures are shown like those of a redraw."""
        self.buttons[label] = button = widgets.Button(description=label, icon=icon, layout={"width": "auto"})
        button.on_click(self._callback(action))
        self.toolbar.children += (button,)

    def _watch(self, controls: Iterable[widgets.ValueWidget], action: Callable[[], object]) -> None:
        for control in controls:
            control.observe(self._callback(action), "value")

    def _callback(self, action: Callable[[], object]) -> Callable[[object], None]:
        def call(_event: object) -> None:
            with self._showing_errors():
                action()

        return call

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        # Jupyter sends a callback's exception to a log that nobody reads, and the picture just freezes.
        if self.error is not None:
            self.error = None
            self.say("")
        try:
            yield
        except Exception as error:
            self.error = error
            self.say(f"{type(error).__name__}: {error}", RED)
            raise

    def _repr_mimebundle_(self, **_options: Any) -> dict[str, Any]:
        # Jupyter shows the live widget; a static page, or a notebook reopened without a kernel, shows the picture.
        return {
            WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id},
            "image/png": base64.b64encode(self.picture.value).decode("ascii"),
            "text/plain": PLAIN_TEXT,
        }
