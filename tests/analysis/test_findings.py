"""Each kind of finding is made where it was planted, and none in data that has none."""

import io
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image, ImageDraw
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from support import SAMPLES, crowd

import pll_core
from pll_core.analysis.findings import neighbours
from pll_core.analysis.findings.report import Findings
from pll_core.analysis.findings.scan import scan
from pll_core.analysis.findings.slices import doubtful_slices
from pll_core.data.dataset import Dataset
from pll_core.data.pictures import Picture
from pll_core.runtime.progress import silent


def bare(size, **fields):
    return Dataset(tuple(f"i{n}" for n in range(size)), ("a",), np.ones((size, 1), bool), **fields)


def groups(numbers):
    found = (np.flatnonzero(numbers == n).tolist() for n in np.unique(numbers))
    return sorted(group for group in found if len(group) > 1)


def findings(dataset, method="majority"):
    return Findings.of(pll_core.disambiguate(dataset, method=method), scan(dataset))


def photo(seed):
    coarse = np.random.default_rng(seed).integers(40, 216, (9, 12, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((160, 120), Image.Resampling.BICUBIC)


@pytest.fixture
def saved(write):
    def saved(*images, quality=95):
        for image in images:
            image.save(stream := io.BytesIO(), "JPEG", quality=quality)
            yield Picture(write(f"{hash(stream.getvalue())}.jpg", stream.getvalue()))

    return saved


@pytest.mark.parametrize("others", [0, 40])
def test_resized_and_recompressed_pictures_are_copies(saved, others):
    pictures = (
        *saved(photo(0), photo(1), photo(0).resize((64, 48))),
        *saved(photo(1), quality=25),
        *saved(*map(photo, range(2, 2 + others))),
    )
    found = scan(bare(len(pictures), pictures=pictures))
    assert (groups(found.near), groups(found.exact)) == ([[0, 2], [1, 3]], [])


def test_one_shape_in_two_colours_is_no_copy_and_a_small_mark_is_not_blank(saved, write):
    images = [Image.new("RGB", (400, 400), "white") for _ in range(4)]
    for image, colour in zip(images, ("red", "blue"), strict=False):
        ImageDraw.Draw(image).ellipse((50, 50, 350, 350), fill=colour)
    ImageDraw.Draw(images[2]).line((200, 200, 210, 210), fill="black")
    pictures = (*saved(*images, Image.new("RGB", (9, 9))), Picture(write("cut.jpg", b"\xff\xd8")))
    found = scan(bare(8, pictures=(*pictures, None, None), references=("",) * 7 + ("lost.jpg",)))
    assert groups(found.near) == []
    assert (found.blank.tolist(), found.unreadable.tolist()) == ([3, 4], [5, 7])


def test_the_faces_of_one_photo_are_no_copies(saved):
    shared = {"pictures": (*saved(photo(0)),) * 2, "references": ("p.jpg",) * 2}
    assert groups(scan(bare(2, **shared)).near) == [[0, 1]]
    assert groups(scan(bare(2, groups=("p", "p"), **shared)).near) == []


@pytest.mark.parametrize(("folder", "answers"), [("digits", "votes"), ("faces", "captions")])
def test_pictures_that_only_look_alike_are_no_copies(folder, answers):
    files = [*(SAMPLES / folder).glob("items.csv"), SAMPLES / folder / "pictures.zip"]
    dataset = pll_core.load(SAMPLES / folder / f"{answers}.csv", items=files, image_encoder="none")
    assert len(dataset.pictures) > 400
    assert groups(scan(dataset).near) == []


def test_texts_are_copies_despite_case_and_slips_but_not_by_sharing_a_template():
    long = "The parcel arrived a week late, and the box had been opened on the way."
    texts = (long, long, long.upper(), long.replace("week", "weak"), "It is good", "It is not good")
    texts += ("", "", "👍", "👎", *(f"Order {n} was sent to the customer today" for n in range(60)))
    found = scan(bare(len(texts), texts=texts))
    assert (groups(found.near), groups(found.exact)) == ([[0, 1, 2, 3]], [[0, 1]])


@pytest.mark.parametrize("width", [1, 2, 5, 20, 64])
@pytest.mark.parametrize("seed", range(3))
def test_random_points_have_no_copies_or_outliers(width, seed):
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 2, (4, width))[rng.choice(4, 600, p=[0.4, 0.3, 0.15, 0.15])]
    for features in (rng.normal(size=(600, width)), centres + rng.normal(size=(600, width))):
        found = scan(bare(600, features=features))
        assert (groups(found.near), found.outliers.tolist()) == ([], [])


def test_among_small_whole_numbers_many_equal_rows_are_copies_and_two_are_chance():
    features = np.random.default_rng(0).integers(20, size=(300, 3)).astype(float)
    features[:20] = features[0]
    assert len(np.unique(features, axis=0)) < 280
    assert groups(scan(bare(300, features=features)).near) == [list(range(20))]


def test_rows_of_a_few_categories_are_not_copies():
    features = np.random.default_rng(0).integers(3, size=(300, 6)).astype(float)
    assert len(np.unique(features, axis=0)) < 290
    assert groups(scan(bare(300, features=features)).near) == []


@pytest.mark.parametrize("width", [6, 64])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_copies_and_outliers_among_features_whatever_the_row_order(width, form):
    features = np.random.default_rng(0).normal(size=(300, width))
    features[1], features[3] = features[0], features[2] + 1e-3
    features[10:13] += [[12], [-30], [20]]
    features[13] = features[12]
    found = scan(dataset := bare(300, features=form(features)))
    assert groups(found.near) == [[0, 1], [2, 3], [12, 13]]
    assert groups(found.exact) == [[0, 1], [12, 13]]
    assert found.outliers.tolist() == [11, 12, 13, 10]
    turned = scan(replace(dataset, items=dataset.items[::-1], features=form(features[::-1])))
    assert (299 - turned.outliers).tolist() == [11, 12, 13, 10]
    assert groups(turned.near[::-1]) == groups(found.near)


def test_a_small_class_that_lies_apart_is_not_a_set_of_outliers():
    dataset = crowd([1.0] * 3, shares=[0.33, 0.32, 0.32, 0.03])
    rare = np.array(dataset.truth) == "c3"
    dataset = replace(dataset, features=dataset.features + 30 * rare[:, None])
    assert len(scan(dataset).outliers) == rare.sum()
    assert not len(findings(dataset).outliers)


def test_the_search_in_trees_finds_the_close_pairs_that_an_exact_one_finds(monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3000, 64))
    points[:200] = points[200:400] + rng.normal(0, 0.3, (200, 64))
    distances, rows = NearestNeighbors(n_neighbors=20).fit(points).kneighbors()
    exact = neighbours.find_neighbours(points, silent, "")
    assert (exact.rows == rows).all()
    assert exact.distances == pytest.approx(distances)
    monkeypatch.setattr(neighbours, "_MAX_EXACT", 0)
    monkeypatch.setattr(neighbours, "_LEAF", 100)
    found = neighbours.find_neighbours(points, silent, "")
    assert (found.rows[:400, 0] == rows[:400, 0]).all()
    assert all(len(set(row)) == 20 for row in found.rows.tolist())


def test_conflicts_come_first_then_groups_in_two_splits():
    dataset = crowd([1.0] * 3, n=60)
    of = {label: np.flatnonzero(np.array(dataset.truth) == label) for label in dataset.labels}
    plain, leaking, conflicting = of["c0"][:3], of["c1"][:2], [of["c2"][0], of["c3"][0]]
    for rows in (plain, leaking, conflicting):
        dataset.features[rows] = dataset.features[rows[0]]
    split = pa.table({"Split": np.where(np.arange(60) == leaking[0], "test", "train")})
    found = findings(replace(dataset, metadata_table=split)).duplicates
    assert [set(group.rows) for group in found] == [set(conflicting), set(leaking), set(plain)]
    assert (found[0].labels, found[1].splits) == (("c2", "c3"), ("test", "train"))


def with_labels(dataset, label):
    answers = replace(dataset.answers, label=label)
    return replace(dataset, answers=answers, candidates=answers.tally(*dataset.shape) > 0)


def test_two_labels_that_annotators_or_features_mix_are_found():
    dataset, rng = crowd([0.9] * 8, n=600, classes=5, spread=0.4), np.random.default_rng(0)
    said = dataset.answers.label
    tossed = with_labels(dataset, np.where(said < 2, rng.integers(2, size=len(said)), said))
    (pair,) = findings(tossed).confused_labels
    assert ({pair.label, pair.other}, pair.by) == ({"c0", "c1"}, "annotators")
    assert pair.mixing == pytest.approx(1, abs=0.2)
    dataset.features[:, 3] += dataset.features[:, 4]
    (pair,) = findings(replace(dataset, features=dataset.features[:, :4])).confused_labels
    assert ({pair.label, pair.other}, pair.by) == ({"c3", "c4"}, "features")


@pytest.mark.parametrize("skill", [0.2, 0.45, 0.8])
@pytest.mark.parametrize("size", [40, 400])
def test_evenly_spread_mistakes_give_no_findings(skill, size):
    for seed in range(5):
        dataset = crowd([skill] * 8, n=size, classes=5, spread=5 * (1 - skill), seed=seed)
        assert not any(findings(dataset).to_dict().values())


def random_columns(size, rng):
    columns = {f"of {n}": rng.integers(n, size=size).astype(str) for n in (2, 5, 12, 40)}
    return columns | {"price": rng.lognormal(size=size).round(2).astype(str)}


def test_slices_of_random_metadata_are_not_reported():
    result = pll_core.disambiguate(crowd([0.97] * 6, n=600), method="dawid-skene")
    reported = 0
    for seed in range(100):
        table = pa.table(random_columns(600, np.random.default_rng(seed)))
        dataset = replace(result.dataset, metadata_table=table)
        reported += bool(doubtful_slices(replace(result, dataset=dataset)))
    assert reported <= 1


def test_a_slice_with_worse_votes_is_reported_and_its_interval_covers_the_true_share():
    dataset, rng = crowd([0.95] * 6, n=600), np.random.default_rng(0)
    dark, answers, covered = np.arange(600) < 120, dataset.answers, []
    table = pa.table({"light": np.arange(600).astype(str)})
    result = pll_core.disambiguate(dataset, method="majority")
    for _ in range(200):
        guessed = np.where(dark[answers.item], rng.integers(4, size=len(answers)), answers.label)
        worse = replace(with_labels(dataset, guessed), metadata_table=table)
        (found,) = doubtful_slices(replace(result, dataset=worse))
        covered.append(found.low < 0.75 < found.high)  # three in four guesses differ
    assert (found.column, found.value, found.measure) == ("light", "0 to 119", "disagreement")
    assert found.rows.tolist() == list(range(120))
    assert 0.91 <= np.mean(covered) <= 0.99


def test_a_rare_label_s_further_members_are_richer_in_it_than_the_other_items():
    """A job has only a dozen missed members, so two are pooled."""
    listed, everywhere = [], []
    for seed in (0, 1):
        shares = [0.48, 0.48, 0.04]
        dataset = crowd([0.7] * 8, n=1500, classes=3, spread=1.2, shares=shares, seed=seed)
        result = pll_core.disambiguate(dataset)
        (rare,) = Findings.of(result, scan(dataset)).rare_labels
        missed = (np.array(dataset.truth) == "c2") & (np.array(result.labels) != "c2")
        assert (rare.label, rare.members) == ("c2", result.labels.count("c2"))
        assert rare.chances == sorted(rare.chances, reverse=True)
        assert "c2" not in {result.labels[row] for row in rare.rows}
        listed.extend(missed[rare.rows])
        everywhere.extend(missed)
    assert np.mean(listed) > 5 * np.mean(everywhere)
