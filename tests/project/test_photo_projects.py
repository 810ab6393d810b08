import shutil

import numpy as np
import pytest
from photo_jobs import CAST, COLOURS, archive, boxes_of, candidates, captions_of, draw, load, shown
from PIL import Image

from pll_core import InputError, Project
from pll_core.cli.main import main
from pll_core.data.pictures import decode
from pll_core.readers.photos.box_items import drawn_box

FIRST = "a.jpg#20_30_40x50"


@pytest.fixture
def photos(tmp_path):
    folder = archive(tmp_path / "photos")
    draw(folder / "empty.jpg", [])
    return folder


@pytest.fixture
def project(photos, tmp_path):
    dataset = load(captions_of(CAST), items=photos, boxes=boxes_of(CAST))
    return Project.create(tmp_path / "project", dataset)


def names_on(project, photo):
    return [mention.name for mention in project.dataset.photo_by_id[photo].mentions]


def test_a_project_keeps_photos_and_crops_without_the_originals(project, photos, tmp_path):
    given = load(captions_of(CAST), items=photos, boxes=boxes_of(CAST))
    crops = list(map(shown, given.pictures))
    shutil.rmtree(photos)
    kept = Project.open(shutil.move(project.folder, tmp_path / "moved")).dataset
    assert list(map(shown, kept.pictures)) == crops
    assert [vars(p) | {"picture": 0} for p in kept.photos] == [
        vars(p) | {"picture": 0} for p in given.photos
    ]
    assert {decode(photo.picture.read()).size for photo in kept.photos} == {(200, 100)}


def test_the_same_photos_again_change_nothing(project, photos):
    again = project.add(captions_of(CAST), items=photos, boxes=boxes_of(CAST))
    assert again.summary == project.add(items=photos).summary == "Nothing changes"
    assert len(project.history) == 1


def test_more_photos_join_and_one_of_a_known_name_is_kept_apart(project, tmp_path):
    cast = {"a.jpg": ["Cy Blue"], "e.jpg": ["Bob Green"]}
    more = archive(tmp_path / "2021", cast)
    change = project.add(captions_of(cast), items=more, boxes=boxes_of(cast))
    assert "2 new items, 2 new photos" in change.summary
    dataset = project.dataset
    assert dataset.items[-2:] == ("2021/a.jpg#20_30_40x50", "e.jpg#20_30_40x50")
    assert list(map(shown, dataset.pictures[-2:])) == ["Cy Blue", "Bob Green"]
    assert candidates(dataset)[FIRST] == {"Ann Red", "Bob Green"}
    assert dataset.has_features.all()
    assert project.add(captions_of(cast), items=more, boxes=boxes_of(cast)).number is None


def test_a_photo_saved_again_with_boxes_a_little_off_keeps_its_items(project, photos):
    Image.open(photos / "a.jpg").save(photos / "a.jpg", quality=70)
    before = project.dataset
    project.add(items=photos, boxes=boxes_of(CAST).assign(x=lambda rows: rows["x"] + 1))
    assert project.dataset.items == before.items
    assert candidates(project.dataset) == candidates(before)
    np.testing.assert_array_equal(project.dataset.features, before.features)


def test_a_corrected_caption_replaces_the_candidates_until_it_is_taken_back(project, photos):
    before = candidates(project.dataset)
    table = captions_of({"a.jpg": ["Cy Blue"], "d.jpg": ["Nobody"]})
    assert "2 updated photos" in project.add(table).summary
    after = candidates(Project.open(project.folder).dataset)
    assert (after[FIRST], after["d.jpg#20_30_40x50"]) == ({"Cy Blue"}, set())
    assert project.dataset.photo_by_id["a.jpg"].picture.read()
    old = project.add(captions_of(CAST), items=photos, boxes=boxes_of(CAST))
    assert old.number is None
    assert "--again" in old.notes[0]
    project.revert()
    assert candidates(project.dataset) == before


def test_mentions_follow_merges_and_renames_also_in_later_captions(project):
    project.merge_labels({"Ann Red": "Anna", "Cy Blue": "Bob Green"})
    assert names_on(project, "b.jpg") == ["Anna", "Bob Green"]
    project.add(captions_of({"trip/c.jpg": ["Ann Red"]}))
    assert names_on(project, "trip/c.jpg") == ["Anna"]
    assert project.dataset.labels == ("Anna", "Bob Green")
    project.revert(2)
    assert names_on(project, "b.jpg") == ["Ann Red", "Cy Blue"]


@pytest.mark.parametrize("originals", [True, False])
def test_a_drawn_box_gets_a_crop_features_and_the_photos_candidates(project, photos, originals):
    if not originals:
        shutil.rmtree(photos)
    project.add(drawn_box(project.dataset, "a.jpg", (0.625, 0.15, 0.1, 0.2)))
    dataset = project.dataset
    assert candidates(dataset)["a.jpg#125_15_20x20"] == {"Ann Red", "Bob Green"}
    assert shown(dataset.pictures[-1]) == "Bob Green"
    assert dataset.has_features.all()
    assert dataset.photo_by_id["a.jpg"].caption
    with pytest.raises(InputError, match="outside the photo"):
        drawn_box(dataset, "a.jpg", (2, 0, 1, 1))


def test_the_commands_take_boxes_and_names_and_give_the_box_in_pixels(photos, write, tmp_path):
    captions = write("captions.csv", captions_of(CAST).to_csv(index=False))
    boxes = write("boxes.csv", boxes_of(CAST).to_csv(index=False))
    names, out = write("names.txt", "\n".join(COLOURS)), tmp_path / "out.csv"
    words = ["run", captions, "--items", photos, "--boxes", boxes, "--names", names, "--out", out]
    assert main([*map(str, words), "--image-encoder", "builtin"]) == 0
    header, first, *_ = out.read_text(encoding="utf-8-sig").splitlines()
    assert header.endswith("reason,unnamed_person,looks_like,photo,x,y,w,h")
    assert first.endswith(",a.jpg,20,30,40,50")


def test_metadata_and_gold_by_a_point_can_follow_without_the_photos(project, write):
    before = project.dataset
    project.add(captions_of(CAST).assign(year=[1990, 1991, 1992, 1993]))
    project.add(gold=write("gold.csv", "photo,x,y,label\na.jpg,40,50,Zoe"))
    dataset = project.dataset
    assert dataset.metadata["year"].tolist() == [1990, 1990, 1991, 1991, 1993, 1992, 1992]
    assert (dataset.items, dataset.gold) == (before.items, ("Zoe", *[""] * 6))
    assert list(map(shown, dataset.pictures)) == list(map(shown, before.pictures))
    np.testing.assert_array_equal(dataset.features, before.features)


def test_replacing_the_photos_by_themselves_changes_nothing(project, photos):
    again = load(captions_of(CAST), items=photos, boxes=boxes_of(CAST))
    assert project.replace(again).number is None
