import base64

import pytest

from ibayes.explorers.framework import Experiment, Explorer, Stepper, choice, slider
from ibayes.explorers.framework.explorer import WIDGET_VIEW
from ibayes.plots.style import panels


def titled(*values, **named):
    figure, (ax,) = panels("i", height=0.5, width=2)
    ax.set_title(" ".join(map(str, [*values, *named.values()])))
    return figure


def title(explorer):
    return explorer.figure.axes[0].get_title()


def test_sliders_keep_their_range_and_type():
    assert isinstance(slider("n", 200, 900, 300).value, int)
    assert slider("n", 200, 900, 300).value == 300
    assert slider("x", 0, 1, 0.25).value == 0.25
    wide = slider("x", 0.01, 1e6, 1e5, log=True)
    assert (wide.min, wide.max, wide.value) == (-2, 6, 1e5)
    with pytest.raises(ValueError, match="outside"):
        slider("x", 0, 1, 2)


def test_a_choice_gives_values_and_shows_texts():
    menu = choice("c", {"one": 1, "none": 0}, 0)
    assert (menu.value, menu.label) == (0, "none")


def test_the_bundle_holds_the_widget_its_picture_and_a_fixed_text():
    first, second = (Explorer(titled, x=slider("x", 0, 3, value)) for value in (1, 2))
    bundle = first._repr_mimebundle_()
    assert bundle[WIDGET_VIEW]["model_id"] == first.widget.model_id
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert bundle["text/plain"] == second._repr_mimebundle_()["text/plain"]


def test_an_error_is_shown_as_text_raised_and_cleared():
    def draw(x):
        if x == 2:
            raise ValueError("<b>too far</b>")
        return titled(x)

    explorer = Explorer(draw, x=slider("x", 0, 2, 0))
    with pytest.raises(ValueError, match="too far"):
        explorer.controls["x"].value = 2
    assert "&lt;b&gt;too far" in explorer.message.value
    explorer.controls["x"].value = 1
    assert (explorer.error, explorer.message.value, title(explorer)) == (None, "", "1")


def test_slow_work_waits_for_its_button_and_reports_progress():
    progress = []
    experiment = Experiment(lambda n: range(n), titled, {"n": slider("n", 0, 5, 2)}, total=lambda n: n)
    experiment.progress.observe(lambda change: progress.append(change.new), "value")
    experiment.settings["n"].value = 3
    assert title(experiment) == "[0, 1]"
    assert "Press Run" in experiment.message.value
    experiment.buttons["Run"].click()
    assert (title(experiment), progress, experiment.message.value) == ("[0, 1, 2]", [0, 1, 2, 3], "")


def test_a_failed_run_is_reported_and_keeps_the_old_results():
    experiment = Experiment(lambda n: range(n), titled, {"n": slider("n", 0, 5, 2)})
    experiment.settings["n"].value = 0
    experiment.buttons["Run"].click()
    assert "no results" in str(experiment.error)
    assert experiment.results == [0, 1]


def test_stepping_never_recomputes_and_stops_at_the_end():
    runs = []
    stepper = Stepper(lambda: runs.append(1) or range(3), titled)
    for _ in range(5):
        stepper.buttons["Step"].click()
    assert title(stepper) == "[0, 1, 2]"
    stepper.buttons["Reset"].click()
    assert (title(stepper), stepper.player.value, runs) == ("[0]", 0, [1])


def test_a_stepper_keeps_its_place_when_the_run_changes_length():
    stepper = Stepper(lambda n: range(n), titled, {"n": slider("n", 1, 9, 3)}, start=-1)
    stepper.settings["n"].value = 4
    assert title(stepper) == "[0, 1, 2, 3]"
    stepper.go_to(2)
    stepper.settings["n"].value = 9
    assert title(stepper) == "[0, 1, 2]"
    stepper.settings["n"].value = 2
    assert title(stepper) == "[0, 1]"
