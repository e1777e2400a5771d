"""Finds every explorer and uses all of its controls, as far as they go."""

import ipywidgets as widgets
import pytest

from ibayes import explorers
from ibayes.explorers.framework import Explorer, Stepper

SLIDERS = (widgets.IntSlider, widgets.FloatSlider, widgets.FloatLogSlider)


def stops(control):
    """Both ends of a slider, and every option of a menu. Text boxes and uploads have tests of their own."""
    if isinstance(control, widgets.FloatLogSlider):
        return [control.base**control.min, control.base**control.max]
    if isinstance(control, SLIDERS):
        return [control.min, control.max]
    if isinstance(control, widgets.Dropdown):
        return list(control._options_values)
    return [False, True] if isinstance(control, widgets.Checkbox) else []


def picture(explorer):
    """The picture now shown, once it is known to be sound."""
    if explorer.error is not None:
        raise explorer.error
    for ax in explorer.figure.axes:
        if ax.axison and len(ax.get_xticks()) and len(ax.get_yticks()):
            # Ticks that are words name their axis themselves.
            for axis in (ax.xaxis, ax.yaxis):
                worded = any(char.isalpha() for label in axis.get_ticklabels() for char in label.get_text())
                assert axis.get_label_text() or worded, f"an axis of {ax.get_title()!r} has no label"
    return bytes(explorer.picture.value)


def sweep(explorer, control):
    """The distinct pictures over one control's stops. The control is left as it was found."""
    start, seen = control.value, {picture(explorer)}
    for value in [*stops(control), start]:
        control.value = value
        seen.add(picture(explorer))
    return seen


def has_effect(explorer, control, others):
    """Whether a control changes the picture, if need be after one other control has been moved."""
    if len(sweep(explorer, control)) > 1:
        return True
    for other in others:
        for value in stops(other):
            other.value = value
            if len(sweep(explorer, control)) > 1:
                return True
    return False


def step_through(stepper):
    last = stepper.position.max
    assert last == len(stepper.results) - 1 == stepper.player.max > 0
    stepper.buttons["Reset"].click()
    first = picture(stepper)
    stepper.buttons["Step"].click()
    assert stepper.position.value == 1
    picture(stepper)
    stepper.position.value = last
    assert picture(stepper) != first


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", dir(explorers))
def test_every_control_works_at_both_ends(name):
    explorer = getattr(explorers, name)()
    assert isinstance(explorer, Explorer)
    size = explorer.figure.bbox.size.tolist()
    settings = getattr(explorer, "settings", {})
    slow = "Run" in explorer.buttons
    live = {**explorer.controls, **({} if slow else settings)}
    if isinstance(explorer, Stepper):
        step_through(explorer)

    for label, control in live.items():
        others = [other for other in live.values() if other is not control]
        assert not stops(control) or has_effect(explorer, control, others), f"{label} changes nothing"

    # Then all at once: slow settings are tried only in this way, and in as few runs as their menus allow.
    together = [control for control in [*explorer.controls.values(), *settings.values()] if stops(control)]
    menus = [len(stops(control)) for control in settings.values() if slow]
    corners = set()
    for turn in [0, *range(1, max(menus, default=0) - 1), -1]:
        for control in together:
            control.value = stops(control)[min(turn, len(stops(control)) - 1)]
        if slow:
            explorer.buttons["Run"].click()
        corners.add(picture(explorer))
        assert explorer.figure.bbox.size.tolist() == size
    assert len(corners) > 1 or not any(menus), "the settings change nothing"


def test_there_are_enough_explorers():
    assert len(dir(explorers)) >= 26
