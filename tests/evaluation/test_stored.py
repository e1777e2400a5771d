"""The results that ship with the package are whole, and the tables, graphs and page made from them are current."""

import re
from pathlib import Path

import numpy as np
import pytest

from ibayes import evaluation, plots
from ibayes.evaluation import Results, thesis_runs, thesis_table
from ibayes.plots.results import FIGURES

ROOT = Path(__file__).parents[2]
RESULTS = Results()


def test_every_run_of_chapter_5_is_stored_with_the_command_that_defines_it():
    stored = {name: RESULTS.describe(name)["command"] for name in RESULTS.names()}
    assert stored == {name: run.command() for name, run in thesis_runs().items()}


def test_the_stored_figures_are_those_of_the_stored_tables():
    for name in RESULTS.names():
        table, summary = RESULTS.table(name), RESULTS.summary(name)
        if name.startswith("match"):
            assert summary["node_px"].value == pytest.approx(np.median(evaluation.sequence_errors(table))), name
        elif name.startswith("detect"):
            assert summary["auc_6"].value == pytest.approx(evaluation.detection_curve(table, 6).area), name
        elif name.startswith("locate"):
            assert summary["mean_px"].value == pytest.approx(table["landmark_error"].mean()), name


@pytest.mark.parametrize(
    ("number", "method", "column", "run", "figure", "printed"),
    [
        ("5.2", "M2", "median", "match_cat_m2", "node_px", "4.2"),
        ("5.3", "EBGM, N = 5", "median", "locate_sign_ebgm-5", "median_px", "11.6"),
        ("5.4", "M1, thesis settings", "median", "match_imm-clutter_m1-thesis", "node_px", "6.0 ± 4.1"),
    ],
)
def test_a_table_sets_our_figure_beside_the_right_one_of_the_thesis(number, method, column, run, figure, printed):
    (row,) = thesis_table(number).where(method=method).rows()
    assert row[column] == f"{RESULTS.summary(run)[figure]:.1f}"
    assert printed in [cell for header, cell in row.items() if header.startswith("thesis")]


def test_a_detection_graph_draws_the_stored_scores():
    (ax,) = plots.plot_thesis_figure("5.11").axes
    (line,) = [line for line in ax.lines if line.get_label() == "M3"]
    summary = RESULTS.summary("detect_caltech-faces_m3")
    assert line.get_ydata().tolist() == [summary[f"roc_score_{count}"].value for count in (1, 3, 6, 10, 15)]


def test_the_results_page_is_current_and_its_pictures_exist():
    links = {number: f"../figures/figure-{number}.png" for number in FIGURES}
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert page.endswith(evaluation.make_report(RESULTS, links)), "run tools/make_figures.py"
    listed = re.findall(r"\((figure-[^)]+)\)", (ROOT / "figures" / "README.md").read_text(encoding="utf-8"))
    assert set(listed) == {path.name for path in (ROOT / "figures").glob("figure-*")}
    assert set(listed) >= {f"figure-{number}.png" for number in FIGURES}


def test_an_unknown_or_missing_result_is_named(tmp_path):
    with pytest.raises(ValueError, match="no table '9'"):
        thesis_table("9")
    with pytest.raises(ValueError, match="no graph '9'"):
        plots.plot_thesis_figure("9")
    with pytest.raises(ValueError, match="none of the runs"):
        plots.plot_thesis_figure("5.11", Results(tmp_path))
