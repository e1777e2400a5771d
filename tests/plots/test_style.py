import io
import itertools

import matplotlib
import numpy as np
from PIL import Image

from ibayes.plots import style


def test_panels_lie_inside_the_figure_and_apart():
    _, axes = style.panels("iIg", "Gg", height=(2, 3), shares=(2, 1), title="title", legend=True)
    boxes = [ax.get_position() for ax in axes]
    assert all(0 < box.x0 < box.x1 < 1 and 0 < box.y0 < box.y1 < 1 for box in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert boxes[3].width > 1.5 * boxes[4].width


def test_drawing_keeps_text_plain_and_global_settings_alone():
    before = dict(matplotlib.rcParams)
    figure, (left, right) = style.panels("iI", title=r"$\nonsense$")
    style.show_image(left, np.zeros((20, 30)), r"$\nonsense$")
    style.draw_label(left, (3, 3), r"$\nonsense$")
    style.draw_points(left, [[500, 500]])
    style.colour_bar(right, style.show_field(right, np.zeros((5, 5)), signed=True), "value")
    assert Image.open(io.BytesIO(style.to_png(figure))).size == (810, 297)
    assert left.get_xlim() == (-0.5, 29.5)
    assert dict(matplotlib.rcParams) == before


def test_an_ellipse_is_drawn_at_two_standard_deviations():
    covariance = np.array([[200.0, 120.0], [120.0, 120.0]])
    figure, (ax,) = style.panels("i")
    style.show_image(ax, np.ones((100, 100)))
    style.draw_ellipses(ax, [[50, 50]], [covariance], "black")
    grey = np.asarray(Image.open(io.BytesIO(style.to_png(figure))).convert("L"))[::-1]
    offsets = ax.transData.inverted().transform(np.argwhere(grey < 100)[:, ::-1] + 0.5) - 50
    distances = np.sqrt(np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1))
    assert len(distances) > 100
    np.testing.assert_allclose(distances, 2, atol=0.12)
