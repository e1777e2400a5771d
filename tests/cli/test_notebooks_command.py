import json

import pytest

from ibayes.cli import main
from ibayes.course import copies
from ibayes.course.copies import make_copy, solved_notebooks

FIRST = "01_the_problem.ipynb"


@pytest.mark.parametrize("solutions", [False, True])
def test_it_copies_the_whole_course(tmp_path, solutions):
    folder = tmp_path / "new" / "kurssi ä"
    assert main(["notebooks", str(folder), "--seed", "42", *["--solutions"] * solutions]) == 0
    assert sorted(path.name for path in folder.iterdir()) == [path.name for path in solved_notebooks()]
    text = (folder / FIRST).read_text(encoding="utf-8")
    assert "SEED = 42" in text
    assert ("BEGIN SOLUTION" in text, "Your code here" in text) == (solutions, not solutions)


def test_it_keeps_a_students_work_and_fills_the_gaps(tmp_path, capsys):
    (tmp_path / FIRST).write_text("my work")
    assert main(["notebooks", str(tmp_path), "--solutions"]) == 0
    assert (tmp_path / FIRST).read_text() == "my work"
    assert f"Kept {tmp_path / FIRST}" in capsys.readouterr().out
    assert len(list(tmp_path.iterdir())) == len(solved_notebooks())


def test_bad_arguments_write_nothing(tmp_path, capsys):
    assert main(["notebooks", str(tmp_path / "course"), "--seed", "-1"]) == 1
    assert "negative" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_web_pages_have_pictures_and_link_to_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "solved_notebooks", lambda: solved_notebooks()[:1])
    assert main(["notebooks", str(tmp_path), "--html"]) == 0
    page = (tmp_path / "01_the_problem.html").read_text(encoding="utf-8")
    assert 'href="02_object_models.html"' in page
    assert 'src="data:image/' in page
    assert "BEGIN SOLUTION" not in page
    assert 'href="01_the_problem.html">1. The problem' in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_solution_leaves_its_names_behind(tmp_path):
    def blanked(code):
        cell = {"cell_type": "code", "metadata": {}, "source": code, "outputs": ["stored"]}
        (tmp_path / "a.ipynb").write_text(json.dumps({"cells": [cell]}))
        (cell,) = make_copy(tmp_path / "a.ipynb")["cells"]
        assert cell["outputs"] == []
        return "".join(cell["source"])

    function = "def f():\n    ### BEGIN SOLUTION\n    x = 1\n    return x\n    ### END SOLUTION\nf()"
    assert blanked(function) == "def f():\n    # Your code here.\n    return ...\nf()"
    assert blanked("### BEGIN SOLUTION\na, b = 1, 2\n### END SOLUTION") == "# Your code here.\na = ...\nb = ..."
    with pytest.raises(ValueError, match="must end in"):
        blanked("### BEGIN SOLUTION\nprint(1)\n### END SOLUTION")
