import json
import shutil

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from photo_jobs import (
    CAST,
    PLACES,
    SIZE,
    archive,
    boxes_of,
    candidates,
    captions_of,
    draw,
    load,
    shown,
)  # fmt: skip

from pll_core import InputError
from pll_core.data.outcomes import NONE

IN_ORDER = [name for photo in sorted(CAST) for name in CAST[photo]]


@pytest.fixture
def photos(tmp_path):
    return archive(tmp_path / "photos")


def test_a_box_is_an_item_whose_candidates_are_its_captions_names(photos):
    draw(photos / "empty.jpg", [])
    (photos / "broken.jpg").write_bytes(b"no picture")
    table = captions_of(CAST | {"gone.jpg": ["Ann Red"]}).assign(year="1999")
    dataset = load(table, items=photos, boxes=boxes_of(CAST))
    assert list(map(shown, dataset.pictures)) == IN_ORDER
    assert candidates(dataset)["trip/c.jpg#120_10_60x40"] == {"Bob Green", "Cy Blue"}
    assert dataset.groups == dataset.parents
    assert [photo.id for photo in dataset.photos] == sorted([*CAST, "empty.jpg"])
    assert dataset.metadata.iloc[1].tolist() == ["a.jpg", *PLACES[1], 1999]
    assert dataset.has_features.all()
    notes = " ".join(dataset.receipt.notes)
    for told in ('photo: "gone.jpg"', 'read 1 photo: "broken.jpg"', 'box for 1 photo: "empty.jpg"'):
        assert told in notes


def test_ids_are_the_same_from_a_folder_a_zip_and_paths_beside_the_table(photos, tmp_path):
    packed = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "photos")
    captions_of(CAST).to_csv(photos / "captions.csv", index=False)
    jobs = [(captions_of(CAST)[::-1], packed), (captions_of(CAST), photos)]
    jobs.append((photos / "captions.csv", ()))
    found = [candidates(load(t, items=items, boxes=boxes_of(CAST))) for t, items in jobs]
    assert found[0] == found[1] == found[2]
    assert len(found[0]) == 7


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.sampled_from(
        ["x y w h", "Left Top Width Height", "xmin ymin xmax ymax", "x1 y1 x2 y2", "bbox"]
    ),
    st.booleans(),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from(["photo", "File Name", "scan"]),
    st.randoms(use_true_random=False),
)
def test_every_way_to_write_boxes_gives_the_same_items(photos, header, shares, mark, title, rng):
    rows = boxes_of(CAST)
    numbers = rows[list("xywh")].to_numpy(float) / ((*SIZE, *SIZE) if shares else 1)
    if header[-1] in "x2" and header != "bbox":
        numbers[:, 2:] += numbers[:, :2]
    cells = [[str(row.tolist())] for row in numbers] if header == "bbox" else numbers
    table = pd.DataFrame(cells, columns=header.split()).assign(name=["Ann Red", *[""] * 6])
    table[title] = rows["photo"]
    table = table.merge(captions_of(CAST).rename(columns={"photo": title}))
    table = table[rng.sample(list(table), table.shape[1])].iloc[rng.sample(range(7), 7)]
    table.to_csv(file := photos.parent / "boxes.csv", sep=mark, index=False)
    dataset = load(boxes=file, items=photos, image_encoder="none")
    assert list(map(shown, dataset.pictures)) == IN_ORDER
    assert dataset.gold == ("Ann Red", *[""] * 6)
    assert dataset.photos[0].caption == "Ann Red and Bob Green at the fair."


@pytest.mark.parametrize("ending", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_are_measured_on_the_upright_photo(tmp_path, orientation, ending):
    cast = {f"a{ending}": CAST["a.jpg"]}
    file = tmp_path / f"a{ending}"
    draw(file, CAST["a.jpg"], orientation, **{"compression": "jpeg"} if ending == ".tif" else {})
    dataset = load(captions_of(cast), items=file, boxes=boxes_of(cast), image_encoder="none")
    assert dataset.photos[0].size == SIZE
    assert list(map(shown, dataset.pictures)) == CAST["a.jpg"]


def test_a_jpeg_of_more_pixels_than_are_ever_held_is_read_at_half_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("pll_core.data.pictures.MAX_PIXELS", 10_000)
    folder = archive(tmp_path / "in", cast := {"a.jpg": CAST["a.jpg"]})
    dataset = load(captions_of(cast), items=folder, boxes=boxes_of(cast), image_encoder="none")
    assert (dataset.photos[0].size, shown(dataset.pictures[1])) == (SIZE, "Bob Green")


def test_coco_gives_boxes_names_and_captions_also_for_a_smaller_or_unturned_copy(photos, write):
    draw(photos / "d.jpg", ["Ann Red"], orientation=6)
    content = {
        "images": [
            {"id": 1, "file_name": "a.jpg", "width": 100, "height": 50},
            {"id": 2, "file_name": "d.jpg", "width": 100, "height": 200},
        ],
        "categories": [{"id": 1, "name": "face"}, {"id": 2, "name": "Bob Green"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "bbox": [10, 15, 20, 25]},
            {"image_id": 1, "category_id": 2, "bbox": [60, 5, 30, 20]},
            {"image_id": 1, "caption": "Ann Red waves."},
            {"image_id": 2, "category_id": 1, "bbox": [30, 140, 50, 40]},
        ],
    }
    dataset = load(items=photos, boxes=write("coco.json", json.dumps(content)))
    assert list(map(shown, dataset.pictures)) == ["Ann Red", "Bob Green", "Ann Red"]
    assert dataset.gold == ("", "Bob Green", "")
    assert candidates(dataset)["a.jpg#20_30_40x50"] == {"Ann Red"}
    content["annotations"][1]["bbox"] = [1, 2]
    with pytest.raises(InputError, match=r"coco\.json, annotation 2: this is not as COCO has it"):
        load(items=photos, boxes=write("coco.json", json.dumps(content)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.jpg,20,30,40,,", "boxes.csv, line 2: the box lacks a number"),
        ("a.jpg,300,30,40,40,", "line 2: the box is empty, or lies outside its photo of 200 × 100"),
        ("a.jpg,20,30,40,50,Ann\na.jpg,20,30,40,50,Bob", 'line 3: this box is named "Bob"'),
        ("a.jpg,20,30,40,50,\n,1,2,3,4,", 'line 3: column "photo" is empty'),
        ("a.jpg,20,30,40,50,\nb.jpg,20,30,wide,50,", "line 3"),
    ],
)
def test_a_bad_box_is_refused_with_its_place(photos, write, rows, message):
    with pytest.raises(InputError, match=message):
        load(
            captions_of(CAST), items=photos, boxes=write("boxes.csv", f"photo,x,y,w,h,name\n{rows}")
        )


def test_known_labels_go_by_point_by_box_or_by_a_tables_own_ids(photos, write):
    boxes = boxes_of(CAST).assign(item=list("abcdefg"))
    truth = write("truth.csv", "photo,x,y,label\na.jpg,40,50,ann red\na.jpg,150,30,\nd.jpg,1,1,X")
    dataset = load(captions_of(CAST), items=photos, boxes=boxes, truth=truth, gold={"c": "Zoe"})
    assert dataset.truth[:3] == ("Ann Red", NONE, "")
    assert dataset.gold[2] == "Zoe"
    assert candidates(dataset)["c"] == {"Ann Red", "Cy Blue", "Zoe"}
    assert any("left out 1 label that no box here fits" in n for n in dataset.receipt.notes)


def test_a_column_of_names_needs_no_caption(photos):
    table = pd.DataFrame({"photo": ["a.jpg", "b.jpg"], "people": ["Ann; Bob", "Doe, Jane"]})
    found = candidates(load(table, items=photos, boxes=boxes_of(CAST), names=None))
    assert [found[f"{n}.jpg#20_30_40x50"] for n in "abd"] == [{"Ann", "Bob"}, {"Doe, Jane"}, set()]


@pytest.mark.parametrize(("given", "photo"), [("all", "2021/a.jpg"), ("all/2021", "a.jpg")])
def test_a_caption_never_goes_to_a_namesake_in_another_folder(tmp_path, given, photo):
    archive(tmp_path / "all", here := {"2021/a.jpg": ["Ann Red"]})
    table = captions_of({"D:\\scans\\2020\\a.jpg": ["Cy Blue"]} | here)
    dataset = load(table, items=tmp_path / given, boxes=boxes_of(here).assign(label="Face"))
    assert (candidates(dataset), dataset.gold) == ({f"{photo}#20_30_40x50": {"Ann Red"}}, None)
    assert dataset.receipt.dropped == {"no such photo": 1}


@pytest.mark.parametrize(
    "table",
    [
        "a.jpg,Ann Red and Bob Green\nd.jpg,Ann Red\n",
        "photo,title,description\na.jpg,Ann Red and Bob Green,A print\n",
        "photo,Person 1,Person 2,Person 3\na.jpg,Ann Red,Bob Green,Unknown man\n",
        "photo,people\na.jpg,Ann Red and Bob Green\n",
        "photo,people\na.jpg,Ann Red (left); Bob Green (right)\n",
        'photo,caption,people\na.jpg,Ann Red and Bob Green,"Red, Ann"\nb,Ann Red,\nd,Ann Red,\n',
        "photo,caption\nmasters\\A.TIF,Ann Red and Bob Green\n",
    ],
)
def test_tables_as_archives_keep_them_give_the_same_candidates(photos, write, table):
    dataset = load(write("t.csv", table), items=photos, boxes=boxes_of(CAST))
    assert candidates(dataset)["a.jpg#20_30_40x50"] == {"Ann Red", "Bob Green"}
    assert dataset.labels == ("Ann Red", "Bob Green")


@pytest.mark.parametrize(
    "table",
    [
        "width,height,xmin,ymin,xmax,ymax\na.jpg,400,200,40,60,120,160",
        "width,height,xmin,ymin,xmax,ymax\na.jpg,40,50,20,30,60,80",
        "image_width,image_height,x,y,w,h\na.jpg,100,50,10,15,20,25",
        "x_center,y_center,width,height\na.jpg,0.2,0.55,0.2,0.5",
    ],
)
def test_boxes_by_their_centre_or_on_a_copy_of_another_size(photos, write, table):
    dataset = load(captions_of(CAST), items=photos, boxes=write("b.csv", f"photo,{table}\n"))
    assert dataset.items == ("a.jpg#20_30_40x50",)


def test_a_named_box_and_the_caption_mean_one_person(photos):
    boxes = boxes_of(cast := {"a.jpg": CAST["a.jpg"]}).assign(name=["Red, Ann", "Unknown man"])
    dataset = load(captions_of(cast), items=photos, boxes=boxes)
    assert (dataset.labels, dataset.gold) == (("Bob Green", "Red, Ann"), ("Red, Ann", ""))


def test_the_receipt_tells_once_of_a_caption_without_a_name(tmp_path):
    captions = captions_of(CAST)
    captions.loc[0, "caption"] = "The fair."
    notes = load(captions, items=archive(tmp_path / "in"), boxes=boxes_of(CAST)).receipt.notes
    assert [note for note in notes if note.startswith("No name")] == [
        'No name in the caption for 1 photo: "a.jpg".'
    ]
