import shutil

import pytest
from photo_jobs import (
    CAST,
    archive,
    boxes_of,
    candidates,
    captions_of,
    draw,
    exiftool,
    load,
    region_info,
    shown,
)  # fmt: skip
from PIL import Image

import pll_core
from pll_core import InputError

RED = (0.2, 0.55, 0.2, 0.5)  # the first box's centre and size, on the upright photo


def test_captions_come_from_a_table_then_sidecars_then_xmp_then_iptc(tmp_path, write):
    folder = archive(tmp_path / "in", cast := {f"{n}.jpg": ["Ann Red"] for n in "abcdef"})
    exiftool("-IPTC:Caption-Abstract=Ann Red at the café, in IPTC", folder)
    exiftool("-XMP-dc:Description=Ann Red in XMP", *(folder / f"{n}.jpg" for n in "bcde"))
    for name in ("c.txt", "d.jpg.txt", "e.txt"):
        write(f"in/{name}", "Ann Red in text\r\n".encode("utf-16"))
    for name in ("d.XMP", "e.jpg.xmp"):
        exiftool("-XMP-dc:Description=Ann Red in a sidecar", "-o", folder / name)
    write("in/f.xmp", "<x:xmpmeta")
    table = captions_of({"e.jpg": ["Ann Red"]})
    for items in (folder, shutil.make_archive(tmp_path / "packed", "zip", folder)):
        dataset = load(table, items=items, boxes=boxes_of(cast))
        assert [photo.caption.removeprefix("Ann Red ") for photo in dataset.photos] == [
            "at the café, in IPTC", "in XMP", "in text", "in a sidecar", "at the fair.",
            "at the café, in IPTC",
        ]  # fmt: skip
        assert any('photo: "the .xmp sidecar of f.jpg"' in n for n in dataset.receipt.notes)


def test_regions_and_people_in_the_photos_need_no_table(tmp_path):
    folder = archive(tmp_path / "in", {f"a.{e}": CAST["a.jpg"] for e in ("jpg", "png", "webp")})
    draw(folder / "a.tif", CAST["a.jpg"], compression="jpeg")
    regions = region_info((200, 100), (*RED, "Ann Red"), (0.75, 0.3, 0.3, 0.4, ""))
    people = [f"-XMP-iptcExt:PersonInImage={name}" for name in ("Ann Red", "Bob Green")]
    exiftool(regions, *people, folder)
    dataset = load(boxes=folder, names=None)
    assert list(map(shown, dataset.pictures)) == CAST["a.jpg"] * 4
    assert dataset.gold == ("Ann Red", "") * 4
    assert list(candidates(dataset).values()) == [{"Ann Red", "Bob Green"}] * 8


def test_regions_on_a_turned_photo_lie_on_the_picture_whose_size_they_state(tmp_path):
    stored, upright = (draw(tmp_path / "in" / f"{n}.jpg", ["Ann Red"], 6) for n in "ab")
    exiftool(region_info((100, 200), (0.55, 0.8, 0.5, 0.2, "Ann Red")), stored)
    exiftool(region_info((200, 100), (*RED, "Ann Red")), upright)
    assert load(boxes=stored.parent).items == ("a.jpg#20_30_40x50", "b.jpg#20_30_40x50")


def test_regions_from_before_a_photo_was_cropped_are_left_out(tmp_path):
    folder = archive(tmp_path / "in", cast := {"a.jpg": ["Ann Red"]})
    exiftool(region_info((200, 200), (*RED, "Cy Blue")), "-XMP:Description=Ann Red", folder)
    dataset = load(boxes=[folder, boxes_of(cast)])
    assert (dataset.gold, dataset.labels) == (None, ("Ann Red",))
    assert any("the regions in the XMP of a.jpg" in note for note in dataset.receipt.notes)


def test_tables_among_the_photos_are_read_but_never_the_truth(tmp_path):
    folder = archive(tmp_path / "in")
    captions_of(CAST).to_csv(folder / "list.csv", index=False)
    boxes_of(CAST).to_csv(folder / "boxes.csv", index=False)
    boxes_of(CAST).assign(label="Ann Red").to_csv(folder / "truth.csv", index=False)
    dataset = load(boxes=folder)
    assert (len(dataset.items), len(dataset.labels), dataset.gold) == (7, 3, None)


def test_photos_given_as_annotations_get_advice_that_names_the_flag(tmp_path):
    captions = captions_of(CAST)
    for given in (captions, captions.merge(boxes_of(CAST)), archive(tmp_path / "in")):
        with pytest.raises(InputError, match="use --faces"):
            pll_core.load(given)
    tagged = pll_core.load(captions.assign(agency=list("ABAB")), text_encoder="none")
    assert any("use --faces" in note for note in tagged.receipt.notes)


def test_exif_titles_and_microsofts_people_tags_are_read(tmp_path):
    folder = archive(tmp_path / "in", cast := {f"{n}.jpg": ["Ann Red"] for n in "abcd"})
    exiftool("-EXIF:ImageDescription=Ann Red at the café", folder / "a.jpg")
    exiftool("-EXIF:ImageDescription=SONY DSC", "-XPComment=Bob Green ☺", folder / "b.jpg")
    exiftool("-XMP:Title=Cy Blue", "-XMP:Description=A print", folder / "c.jpg")
    tag = "{Rectangle=0.1|, 0.3|, 0.2|, 0.5,PersonDisplayName=Ann Red}"
    exiftool(f"-RegionInfoMP={{Regions=[{tag}]}}", folder / "d.jpg")
    dataset = load(boxes=[folder, boxes_of(cast)])
    assert [photo.caption for photo in dataset.photos] == [
        "Ann Red at the café", "Bob Green ☺", "Cy Blue\nA print", "",
    ]  # fmt: skip
    assert dataset.gold == ("", "", "", "Ann Red")


def test_a_guessed_encoding_and_further_pages_get_a_note(tmp_path, write):
    page = Image.new("RGB", (200, 100))
    write("in/a.txt", "Ann Red at the café, déjà vu".encode("cp1252"))
    page.save(tmp_path / "in" / "a.tif", save_all=True, append_images=[page])
    notes = " ".join(load(boxes=[tmp_path / "in", boxes_of({"a.tif": ["Ann Red"]})]).receipt.notes)
    assert 'not Unicode in 1 photo: "a.tif"' in notes
    assert 'first page was read of 1 TIFF file: "a.tif"' in notes
