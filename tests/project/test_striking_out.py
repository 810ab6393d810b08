"""Striking labels out, and the list of the names found."""

import pandas as pd
import pytest
from photo_jobs import CAST, COLOURS, archive, boxes_of, candidates, captions_of
from photo_jobs import load as load_photos
from support import SAMPLES

from pll_core import InputError, Project, disambiguate, load
from pll_core.analysis.similar_labels import similar_labels
from pll_core.benchmarks.captioned import scored, without_cues
from pll_core.cli.main import main
from pll_core.data.dataset import Dataset
from pll_core.data.outcomes import NONE, NOT_A_FACE
from pll_core.data.photos import Mention, Photo, candidates_of

FIRST = "a.jpg#20_30_40x50"


@pytest.fixture
def album(tmp_path):
    dataset = load_photos(captions_of(CAST), items=archive(tmp_path / "p"), boxes=boxes_of(CAST))
    project = Project.create(tmp_path / "album", dataset)
    project.run()
    return project


def test_striking_out_gives_what_the_file_without_those_votes_gives(tmp_path):
    votes = pd.read_csv(SAMPLES / "digits" / "votes.csv", dtype=str)
    junk = votes[:90].assign(annotator="sim-01", item=votes["item"].unique()[:90], label="junk")
    junk = junk[~junk["item"].isin(votes["item"][votes["annotator"] == "sim-01"])]
    project = Project.create(tmp_path / "p", load(pd.concat([votes, junk])))
    before = project.run("dawid-skene", label_weights={"junk": 2}).to_frame()
    project.strike_out_labels("JUNK")
    assert project.to_frame().equals(disambiguate(load(votes), "dawid-skene").to_frame())
    again = Project.open(project.folder)
    assert again.runs["older_data"].tolist() == [True, False]
    assert again.result(1).to_frame().equals(before)
    project.revert(run=False)
    assert project.to_frame().equals(before)


def test_decisions_and_gold_outlast_it_and_later_files_follow(project):
    project.add(gold={"i9": "c0"})
    project.decide({"i0": "c0"}, reviewer="r")
    project.merge_labels({"c0": "ash"})
    change = project.strike_out_labels(["ash"])
    assert 'stays on 2 items, where it was decided or is a known label: "i0", "i9"' in str(change)
    project.add(pd.DataFrame({"item": "new", "annotator": ["w0", "w1"], "label": ["C0", "c2"]}))
    table = project.to_frame().set_index("item")
    assert table["label"][["i0", "i9", "new"]].tolist() == ["ash", "ash", "c2"]
    assert {item for item, own in candidates(project.dataset).items() if "ash" in own} <= {"i9"}
    project.revert(change)
    assert candidates(project.dataset)["new"] == {"ash", "c2"}


def test_it_takes_merged_labels_along_until_the_merge_is_taken_back(project):
    merge = project.merge_labels({"c0": "c1"}, run=False)
    project.strike_out_labels("c1", run=False)
    assert project.dataset.labels == ("c2", "c3")
    assert project.strike_out_labels(["c0", "c1"]).number is None
    project.revert(merge, run=False)
    assert project.dataset.labels == ("c0", "c2", "c3")


def test_what_cannot_be_edited_is_refused(album):
    album.decide({FIRST: NOT_A_FACE}, reviewer="r")
    album.strike_out_labels("Cy Blue")
    for change, names, message in [
        (album.strike_out_labels, NOT_A_FACE, "is no label, so"),
        (album.merge_labels, {NOT_A_FACE: "Ann Red"}, "is no label, so"),
        (album.merge_labels, {"Ann Red": NONE}, "is no label, so"),
        (album.merge_labels, {"Ann Red": "cy blue"}, "is struck out"),
        (album.merge_labels, {"Cy Blue": "Ann Red"}, "is struck out"),
        (album.strike_out_labels, "Anne", 'no label "Anne"'),
        (album.strike_out_labels, ["Ann Red", "Bob Green"], "no annotations"),
    ]:
        with pytest.raises(InputError, match=message):
            change(names)
    assert (len(album.history), album.labels["label"].tolist()) == (2, ["Ann Red", "Bob Green"])


@pytest.mark.parametrize("edit", ["strike_out_labels", "merge_labels"])
def test_photos_that_come_again_meanwhile_get_the_name_back(album, tmp_path, edit):
    before, cast = candidates(album.dataset), CAST | {"e.jpg": ["Bob Green"]}
    change = getattr(album, edit)({"Bob Green": "Cy Blue"})
    album.add(captions_of(cast), items=archive(tmp_path / "p", cast), boxes=boxes_of(cast))
    names = {mention.name for photo in album.dataset.photos for mention in photo.mentions}
    assert names == set(album.dataset.labels) == {"Ann Red", "Cy Blue"}
    assert "Bob Green" not in album.result().labels
    album.revert(change)
    assert candidates(album.dataset) == before | {"e.jpg#20_30_40x50": {"Bob Green"}}


def test_the_command_lists_finds_and_strikes_out(album, capfd):
    def said(*options):
        assert not main(["labels", str(album.folder), *options])
        return capfd.readouterr().out

    album.add(pd.DataFrame({"photo": ["d.jpg"], "caption": ["Dr Red at home"]}))
    assert album.labels.loc[0, ["photos", "written"]].tolist() == [3, "Ann Red (2), Red (1)"]
    header, row = said("--find", "BLUE cy").splitlines()
    assert (header.split()[-1], row.endswith("Ann Red and Cy Blue at the fair.")) == (
        "example",
        True,
    )
    assert said("--strike-out", "Cy Blue").startswith('Struck out "Cy Blue".')
    assert said().endswith('Struck out: "Cy Blue"\n')


def test_shorter_and_misspelled_names_are_suggested_but_not_within_a_caption():
    captions = [["Ann Lee"], ["Mrs Lee"], ["Bo T. Diaz"], ["Bo Diaz"], ["Bo Diaz"]]
    captions += [["Cy Okafor"], ["Cy Okafur"], ["Maria Novak", "Mario Novak"], ["Aunt Ann"]]
    captions += [["Bob Ray"], ["Ray, Robert E."], ["Mrs Robert Ray"]]
    photos = [
        Photo(str(n), (9, 9), mentions=tuple(map(Mention, own))) for n, own in enumerate(captions)
    ]
    ids, labels = tuple(p.id for p in photos), tuple(sorted({n for own in captions for n in own}))
    dataset = Dataset(ids, labels, candidates_of(photos, ids, None, labels), photos=tuple(photos))
    assert {pair[:2] for pair in similar_labels(dataset)} == {
        ("Mrs Lee", "Ann Lee"),
        ("Aunt Ann", "Ann Lee"),
        ("Bo Diaz", "Bo T. Diaz"),
        ("Cy Okafur", "Cy Okafor"),
        ("Bob Ray", "Ray, Robert E."),
    }


def test_the_benchmark_counts_a_missed_or_misnamed_face_as_wrong(tmp_path):
    texts = [f"From left: {' and '.join(people)}" for people in CAST.values()]
    captions = captions_of(CAST).assign(caption=texts)
    dataset = load_photos(captions, items=archive(tmp_path / "p"), boxes=boxes_of(CAST))
    ann, bob, _ = COLOURS
    points = [(40, 55, ann), (150, 30, bob), (150, 30, ""), (100, 95, "")]
    truth = pd.DataFrame(points, columns=["x", "y", "label"]).assign(photo="a.jpg")
    row = scored(dataset, truth, 0)
    assert (row["right"], row["detected"], row["names read"]) == (0.5, 0.75, 1)
    assert {m.cue for photo in without_cues(dataset).photos for m in photo.mentions} == {""}
