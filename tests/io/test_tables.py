import csv

import pytest

from ibayes.io.tables import write_table


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1.jpg", "+a", "-a", "@a", "\t=a", 'é, "a";=1\n.jpg']
    write_table(tmp_path / "a.csv", ["image", "x"], [(name, -1.5) for name in names])
    with open(tmp_path / "a.csv", encoding="utf-8", newline="") as file:
        assert file.readline() == "image,x\n"
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert rows == [[name, -1.5] for name in ["'=1+1.jpg", "'+a", "'-a", "'@a", "'\t=a", names[-1]]]


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path):
    def rows():
        yield [1]
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / "a.csv", ["x"], rows())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
