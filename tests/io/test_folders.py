import pytest

from ibayes.io.folders import file_checksum, find_again, list_photos, photo_names
from ibayes.io.frames import Frame


def test_a_folder_gives_its_photos_alone_in_natural_order(tmp_path):
    photos = ["Été à Oulu.png", "IMG_2.JPG", "img_3.heic", "IMG_10.jpg", "IMG_10 (1).jpg", "x².tif"]
    for name in [*photos, ".DS_Store", "._IMG_2.JPG", "Thumbs.db", "notes.txt", "IMG_2.pts"]:
        (tmp_path / name).touch()
    (tmp_path / "album.jpg").mkdir()
    assert [photo.name for photo in list_photos(tmp_path)] == photos


def test_named_files_keep_their_order_and_come_once(tmp_path):
    for name in ("a.jpg", "b.jpg", "scan"):
        (tmp_path / name).touch()
    found = list_photos(tmp_path / "scan", str(tmp_path / "b.jpg"), tmp_path)
    assert [photo.name for photo in found] == ["scan", "b.jpg", "a.jpg"]


def test_a_pattern_gives_its_photos_in_natural_order(tmp_path):
    for name in ("a10.jpg", "a2.jpg", "a3.txt", "b.jpg"):
        (tmp_path / name).touch()
    assert [photo.name for photo in list_photos(tmp_path / "a*")] == ["a2.jpg", "a10.jpg"]


def test_missing_and_empty_folders_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere: no such file or folder"):
        list_photos(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="holds no photos"):
        list_photos(tmp_path)


def test_names_are_short_distinct_and_valid_unicode():
    assert photo_names(["/a/1.jpg", "/b/2.jpg", "/a/1.jpg"]) == ["1.jpg", "2.jpg", "1.jpg (2)"]
    assert photo_names(["/a/x/1.jpg", "/b/x/1.jpg"]) == ["a/x/1.jpg", "b/x/1.jpg"]
    assert photo_names(["caf\udce9.jpg"]) == ["caf\\udce9.jpg"]


def test_a_photo_is_known_again_by_its_contents_and_not_its_name(tmp_path):
    kept, renamed, replaced = paths = [tmp_path / name for name in "abc"]
    for path in paths:
        path.write_text(path.name)
    frames = [Frame((40, 40), (40, 40), str(path), file_checksum(path)) for path in paths]
    renamed = renamed.rename(tmp_path / "d")
    replaced.write_text("another photo")
    of_an_array = Frame((40, 40), (40, 40))
    assert find_again([*frames, of_an_array], [replaced, renamed]) == ([kept, renamed, None, None], [replaced])
