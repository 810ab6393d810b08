"""Boxes that reviewers draw, through reruns, later imports, exports and taking them back."""

import zipfile

import pandas as pd
import pytest
from photo_support import MISSED, PHOTO, SCENES, album, some_scenes

from pll_core import InputError, Project
from pll_core.data.boxes import in_shares
from pll_core.project import boxes, folders
from pll_core.project.photo_review import PhotoSession

SHARES = in_shares(MISSED, (720, 420))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(boxes, "_PAUSE_SECONDS", 0)
    yield (project := album(tmp_path))
    folders.release(project.folder)


def exported(project, item):
    table = project.to_frame().set_index("item")
    return table.loc[item, ["label", "decided_by", "photo", "x", "y", "w", "h"]].tolist()


def test_a_named_box_outlasts_a_rerun_an_addition_and_a_replacement(project, tmp_path):
    item = project.add_box(PHOTO, MISSED, by="ana")
    row = project.dataset.positions[item]
    assert project.result().labels[row] == "Bram Birch"
    project.decide({item: "Bram Birch"}, reviewer="ana")
    expected = ["Bram Birch", "ana", PHOTO, *MISSED]
    project.run()
    assert exported(project, item) == expected
    project.add(some_scenes(tmp_path, range(17, 20)))
    assert exported(project, item) == expected
    project.replace(some_scenes(tmp_path, range(2, 12)))
    assert exported(Project.open(project.folder), item) == expected
    assert project.dataset.has_features.all()
    project.export(tmp_path / "sidecars", format="xmp")
    assert "Bram Birch</" in next((tmp_path / "sidecars").glob("scene-04*")).read_text("utf-8")
    assert project.add_box(PHOTO, MISSED) == item
    assert project.history["in_force"].tolist() == [False, True, False, True]
    assert project.revert().summary.startswith("Took back change 4")
    project.remove_box(item)
    assert item not in project.to_frame()["item"].tolist()


def test_a_box_leaves_with_its_photo_and_never_moves_to_another_of_that_name(project, tmp_path):
    item = project.add_box(PHOTO, MISSED, run=False)
    project.decide({item: "Bram Birch"}, reviewer="ana")
    with zipfile.ZipFile(SCENES / "photos.zip") as photos:
        other = some_scenes(tmp_path, range(1, 5), {PHOTO: photos.read("scene-03.jpg")})
    change = project.replace(other, run=False)
    assert item not in project.dataset.items
    assert any(item in note for note in change.notes)
    project.revert(run=False)
    assert item in project.dataset.items
    with pytest.raises(InputError, match="cannot be taken back"):
        project.revert(1)


@pytest.mark.parametrize(
    ("photo", "box", "words"),
    [
        ("nowhere.jpg", MISSED, 'no photo "nowhere.jpg"'),
        (PHOTO, (1, 2, 3), "four numbers"),
        (PHOTO, SHARES, "in pixels"),
        (PHOTO, (900, 10, 50, 50), "outside the photo"),
        (PHOTO, (10, 10, float("nan"), 50), "empty"),
        (PHOTO, None, "a box there already"),
    ],
)
def test_a_bad_box_is_refused(tmp_path, photo, box, words):
    project = Project.create(tmp_path / "few", some_scenes(tmp_path, [4]))
    known = pd.read_csv(SCENES / "boxes.csv").query("photo == @PHOTO").iloc[0]
    with pytest.raises(InputError, match=words):
        project.add_box(photo, box or (known.x + 4, known.y, known.w, known.h))
    with pytest.raises(InputError, match="no drawn box"):
        project.remove_box(known["item"])
    assert len(project.history) == 1


def test_a_reviewers_box_is_named_before_the_run_has_it(project, monkeypatch):
    ana, review = PhotoSession(project.review, 1, "ana"), project.review
    with monkeypatch.context() as patch:  # as if the server had stopped before the run
        patch.setattr(boxes, "_repeat_soon", lambda *_: None)
        item = boxes.draw(review, 1, PHOTO, SHARES, "ana")
        assert boxes.draw(review, 1, PHOTO, SHARES, "ana") == item
        ana.refresh()
        assert (ana.run, ana.faces(PHOTO)[0].item) == (1, item)
        assert ana.decide({item: "bram birch"}, "t", ana.seen).saved
    with pytest.raises(InputError, match="ana drew or named that box"):
        boxes.erase(review, 1, item, "ben")
    ana.refresh()
    assert boxes.repeat_job(review).ended.wait(60)
    ana.refresh()
    assert (ana.run, exported(project, item)[:2]) == (2, ["Bram Birch", "ana"])
    boxes.erase(review, 2, item, "ben", anyones=True)
    ana.refresh()
    assert (ana.run, len(ana.faces(PHOTO))) == (1, 2)
    with pytest.raises(InputError, match="no longer there"):
        ana.decide({item: "Ada Alder"}, "u", ana.seen)


def test_a_box_drawn_in_an_earlier_run_repeats_the_newest(project):
    project.run("majority", allow_none=False)
    boxes.draw(project.review, 1, PHOTO, SHARES, "ana")
    assert boxes.repeat_job(project.review).ended.wait(60)
    assert [boxes.with_drawn_boxes(project.review, run) for run in (1, 2)] == [1, 3]
    assert project.runs["method"].tolist() == ["auto", "majority", "majority"]
    assert not boxes.repeat_job(project.review).running
