import json
import shutil

import numpy as np
import pytest
from photo_jobs import (
    CAST,
    archive,
    boxes_of,
    captions_of,
    draw,
    exiftool,
    load,
    region_info,
    shown,
)  # fmt: skip
from photo_support import album
from PIL import Image
from support import SAMPLES

import pll_core
from pll_core import InputError, Project
from pll_core.cli.main import main
from pll_core.data.outcomes import NONE, NOT_A_FACE

RED, GREEN = "a.jpg#20_30_40x50", "a.jpg#120_10_60x40"
ODD = 'Zoë <b>"O\'Neil" & Co]]>'


def project_of(folder, photos, cast=CAST):
    project = Project.create(folder, load(captions_of(cast), items=photos, boxes=boxes_of(cast)))
    project.run()
    return project


def tags(*files):
    return json.loads(exiftool("-j", "-struct", "-n", "-validate", "-warning", "-XMP:all", *files))


def names_in(sidecar):
    return [region.get("Name") for region in sidecar["RegionInfo"]["RegionList"]]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.filterwarnings("ignore:The project had no label")
def test_regions_lie_on_the_stored_pixels_and_read_back(tmp_path):
    cast = {f"in {n}/{n}.jpg": CAST["a.jpg"] for n in range(1, 9)}
    for orientation, name in enumerate(cast, 1):
        draw(tmp_path / "photos" / name, cast[name], orientation)
    project, before = (
        project_of(tmp_path / "p", tmp_path / "photos", cast),
        contents(tmp_path / "photos"),
    )
    decided = dict(zip(project.dataset.items, [ODD, "Bob Green"] * 8, strict=True))
    project.decide(decided, reviewer="me")
    assert (
        main(["export", str(project.folder), "--format", "xmp", "--out", str(tmp_path / "out")])
        == 0
    )
    assert contents(tmp_path / "photos") == before
    for name, sidecar in zip(
        cast, tags(*(tmp_path / "out" / f"{n}.xmp" for n in cast)), strict=True
    ):
        assert (sidecar["Validate"], sidecar["PersonInImage"]) == ("0 0 0", [ODD, "Bob Green"])
        assert names_in(sidecar) == [ODD, "Bob Green"]
        stored = Image.open(tmp_path / "photos" / name)
        applied = sidecar["RegionInfo"]["AppliedToDimensions"]
        assert (applied["W"], applied["H"]) == stored.size
        red = np.argwhere(np.asarray(stored, int) @ [1, -1, 0] > 100)[:, ::-1]
        area = sidecar["RegionInfo"]["RegionList"][0]["Area"]
        measured = [*(red.mean(axis=0) + 0.5), *(np.ptp(red, axis=0) + 1)] / np.tile(stored.size, 2)
        np.testing.assert_allclose([area[part] for part in "XYWH"], measured, atol=0.021)
    shutil.copytree(tmp_path / "out", tmp_path / "photos", dirs_exist_ok=True)
    again = load(boxes=tmp_path / "photos")
    assert dict(zip(again.items, again.gold, strict=True)) == decided
    assert list(map(shown, again.pictures)) == CAST["a.jpg"] * 8
    assert again.photos[0].caption == project.dataset.photos[0].caption


def test_nobody_gets_an_unnamed_region_and_no_face_none(tmp_path):
    project = project_of(tmp_path / "p", archive(tmp_path / "photos"))
    project.decide({RED: NONE, GREEN: NOT_A_FACE}, reviewer="me")
    project.export(tmp_path / "out", format="xmp")
    (sidecar,) = tags(tmp_path / "out" / "a.jpg.xmp")
    assert (names_in(sidecar), sidecar.get("PersonInImage")) == ([None], None)


@pytest.mark.filterwarnings("ignore:1 photo had a sidecar")
def test_a_pet_is_not_listed_among_the_people_and_no_listed_word_is_lost(tmp_path):
    photos = archive(tmp_path / "photos")
    pet = region_info((200, 100), (0.2, 0.55, 0.2, 0.5, "Rex")).replace("Face", "Pet")
    exiftool(pet, "-XMP:PersonInImage=unknown", "-o", photos / "d.xmp")
    project_of(tmp_path / "p", photos).export(tmp_path / "out.zip", format="xmp")
    shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "out")
    (sidecar,) = tags(tmp_path / "out" / "d.xmp")
    assert (names_in(sidecar), sidecar["PersonInImage"]) == (["Rex"], ["unknown"])
    shutil.copytree(tmp_path / "out", photos, dirs_exist_ok=True)
    assert any("Nobody has reviewed" in note for note in load(boxes=photos).receipt.notes)


@pytest.mark.parametrize("reachable", [True, False])
def test_all_that_a_users_sidecar_holds_is_kept(tmp_path, reachable):
    photos = archive(tmp_path / "photos")
    regions = region_info((200, 100), (0.2, 0.55, 0.2, 0.5, "Cy Blue"), (0.5, 0.9, 0.1, 0.1, "Dog"))
    own = ["-XMP:Rating=4", "-XMP:Subject=fair", "-XMP:Description=Mine", "-XMP:PersonInImage=Eve"]
    exiftool(regions, *own, "-XMP:PersonInImage=Cy Blue", "-o", photos / "a.xmp")
    project, before = project_of(tmp_path / "p", photos), contents(photos)
    project.decide({RED: "Ann Red", GREEN: "Bob Green"}, reviewer="me")
    with pytest.raises(InputError, match="no empty folder"):
        project.export(photos, format="xmp")
    assert contents(photos) == before
    exiftool("-XMP:Rating=5", photos / "a.xmp") if reachable else shutil.rmtree(photos)
    with pytest.warns(UserWarning, match="1 photo had a sidecar already"):
        project.export(tmp_path / "out", format="xmp")
    (sidecar,) = tags(tmp_path / "out" / "a.xmp")
    assert [sidecar[name] for name in ("Rating", "Subject", "Description", "Validate")] == [
        4 + reachable, ["fair"], "Mine", "0 0 0",
    ]  # fmt: skip
    assert names_in(sidecar) == ["Ann Red", "Dog", "Bob Green"]
    assert sidecar["PersonInImage"] == ["Eve", "Ann Red", "Dog", "Bob Green"]


@pytest.mark.filterwarnings("ignore:.*had a sidecar already")
def test_the_models_names_never_come_back_as_gold_nor_replace_a_persons(tmp_path):
    project = project_of(tmp_path / "p", photos := archive(tmp_path / "photos"))
    project.export(tmp_path / "out", format="xmp")
    assert "mwg-rs:Name" in (tmp_path / "out" / "a.jpg.xmp").read_text()
    shutil.copytree(tmp_path / "out", photos, dirs_exist_ok=True)
    project.add(items=photos)
    assert (project.dataset.gold, len(project.dataset.items)) == (None, 7)
    exiftool(region_info((200, 100), (0.2, 0.55, 0.2, 0.5, "Eve")), photos / "a.jpg.xmp")
    (photos / "b.jpg.xmp").write_text("<damaged")
    with pytest.warns(UserWarning, match='No sidecar was written for "b.jpg"'):
        project.export(tmp_path / "second", format="xmp")
    sidecars = tags(tmp_path / "second" / "a.jpg.xmp", tmp_path / "second" / "d.jpg.xmp")
    assert (names_in(sidecars[0])[0], len(names_in(sidecars[1]))) == ("Eve", 1)


@pytest.mark.filterwarnings("error:The sidecars have")
def test_guessed_names_are_warned_of_until_they_are_reviewed_or_left_out(tmp_path):
    project = album(tmp_path, numbers=range(1, 5))
    project.run("majority", allow_none=False)
    table = project.to_frame()
    guessed = table[(table["label"].fillna("") != "") & (table["confidence"] < 0.5)]
    assert len(guessed) > 1
    with pytest.warns(UserWarning, match=f"have {len(guessed)} names with a confidence below"):
        project.export(tmp_path / "all", format="xmp")
    project.export(tmp_path / "sure", format="xmp", min_confidence=0.5)
    project.decide(dict.fromkeys(table["item"], "Ada Alder"), reviewer="ana")
    project.export(tmp_path / "reviewed", format="xmp")


def test_other_data_has_no_sidecars(tmp_path):
    project = Project.create(tmp_path / "p", pll_core.load(SAMPLES / "points" / "candidates.csv"))
    project.run("majority")
    with pytest.raises(InputError, match="these items are none"):
        project.export(tmp_path / "out.zip", format="xmp")
