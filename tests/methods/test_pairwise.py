"""The pairwise model, and "none of the candidates" from a dataset to a project's exports."""

import itertools
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import blobs, crowd, set_dataset

import pll_core
from pll_core import NONE, NOT_A_FACE, InputError, Project, disambiguate
from pll_core.analysis.explain.item import probability_history
from pll_core.benchmarks.archive import simulated_archive
from pll_core.inference import pipeline
from pll_core.methods.pairwise.entries import Entries
from pll_core.methods.pairwise.likeness import Likeness
from pll_core.methods.pairwise.matching import Matching, likeliest_labels
from pll_core.methods.pairwise.support import Support
from pll_core.runtime.sparse_rows import SparseRows

ARCHIVE = {"distinct_groups": True, "allow_none": True}


@pytest.fixture(scope="module")
def archive():
    return simulated_archive(600, 200, width=48, noise=0.5)


@pytest.fixture(scope="module")
def named(archive):
    return disambiguate(archive, **ARCHIVE)


def person_of(dataset):
    return np.array([int(item.split()[-1]) for item in dataset.items])


def entries_of(listed, groups):
    rows, columns = np.nonzero(listed)
    size, width = listed.shape
    free, absent = np.full(size, -1), np.zeros(size, bool)
    return Entries(rows, columns, np.zeros(len(rows)), free, groups, absent, None, width + 1, width)


def matchings(listed):
    options = [[-1, *np.flatnonzero(row)] for row in listed]
    for choice in itertools.product(*options):
        if max(Counter(c for c in choice if c >= 0).values(), default=1) == 1:
            yield choice


@pytest.mark.parametrize(("size", "tolerance"), [(1, 1e-9), (2, 1e-9), (5, 1e-9), (6, 0.1)])
def test_marginals_and_labels_agree_with_trying_every_matching(size, tolerance):
    rng = np.random.default_rng(size)
    listed = (rng.random((size, 4)) < 0.7) | (np.arange(4) == 0)
    odds, expected = np.exp(rng.normal(0.5, 1.5, listed.shape)), np.zeros((size, 5))
    for choice in matchings(listed):
        expected[range(size), choice] += np.prod(np.c_[odds, np.ones(size)][range(size), choice])
    expected /= expected[0].sum()
    entries = entries_of(listed, np.zeros(size, int))
    found = Matching(entries).marginals(odds[listed])
    assert found == pytest.approx(expected[:, :4][listed], abs=tolerance)
    lots = rng.random(listed.sum())
    labels = likeliest_labels(entries, expected[:, :4][listed], expected[:, 4], lots)
    best = max(expected[range(size), choice].sum() for choice in matchings(listed))
    assert expected[range(size), labels].sum() == pytest.approx(best)


def test_support_agrees_with_its_formula_written_as_loops():
    rng = np.random.default_rng(0)
    listed, groups = rng.random((14, 5)) < 0.4, np.arange(14) // 2
    points = rng.normal(size=(14, 3)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    entries, likeness = entries_of(listed, groups), Likeness(0, 0.4, 0.8, 0.2)
    chances = rng.uniform(0, 0.45, listed.shape) * listed
    support = Support.of(entries.rows, entries.columns, entries, points, likeness)
    found = support.fit(chances[listed], np.full(listed.sum(), 0.7))
    for fit, row, name in zip(found, entries.rows, entries.columns, strict=True):
        weights = chances[:, name] * (groups != groups[row])
        unseen = np.prod(1 - np.bincount(groups, weights))
        mean = weights**2 @ likeness.ratio(points @ points[row]) / max(weights @ weights, 1e-9)
        assert fit == pytest.approx(0.7 * unseen + (1 - unseen) * mean, rel=1e-4)


def test_strangers_get_no_label_and_the_confidence_is_honest(archive, named):
    truth = np.array(archive.truth)
    right = np.array(named.labels) == truth
    assert named.is_pairwise
    assert right.mean() > 0.9
    assert right[truth == ""].mean() > 0.8
    assert named.confidence.mean() == pytest.approx(right.mean(), abs=0.03)
    assert named.distributions.sum(axis=1) == pytest.approx(1)
    table = named.to_frame(probabilities=True)
    unnamed = table[table["label"] == ""]
    assert unnamed["flags"].str.contains("none of the candidates").all()
    assert unnamed["confidence"].tolist() == unnamed["p_none"].tolist()
    assert NONE not in table.to_csv()
    given = table.assign(photo=archive.groups).query("label != ''")
    assert not given.duplicated(["photo", "label"]).any()


def test_a_stranger_who_is_named_elsewhere_gets_that_name_suggested(archive, named):
    rows, person = np.flatnonzero(named.suggested >= 0), person_of(archive)
    assert len(rows) > 30
    assert (named.suggested[rows] == person[rows]).mean() > 0.9


def test_a_candidate_that_a_reviewer_turned_down_is_not_suggested(archive, named):
    rows = np.flatnonzero(named.named & (named.confidence > 0.99))[:20]
    result = disambiguate(archive.with_reviewed({archive.items[r]: NONE for r in rows}), **ARCHIVE)
    assert (result.fit.people["suggested"][rows] == named.fit.labels[rows]).any()
    assert (result.suggested[rows] != named.fit.labels[rows]).all()


def test_ties_fall_the_same_way_after_a_change_in_another_photo(archive, named):
    photo = archive.groups[0]
    tied = named.flags["tie"] & (np.array(archive.groups) != photo)
    listed = archive.candidates.copy()
    listed[np.array(archive.groups) == photo, :2] = True
    changed = disambiguate(archive.updated(candidates=listed), **ARCHIVE)
    other_seed = disambiguate(archive, seed=1, **ARCHIVE)
    assert (changed.fit.labels == named.fit.labels)[tied].all()
    assert (other_seed.fit.labels != named.fit.labels)[tied].sum() > 3


def test_somebody_who_is_never_named_becomes_one_unnamed_person(archive):
    listed = archive.candidates.copy()
    listed[:, :2] = False
    result = disambiguate(archive.updated(candidates=listed), **ARCHIVE)
    for person in (0, 1):
        own = person_of(archive) == person
        assert (result.unnamed[own] == person).mean() > 0.85
        assert not (result.unnamed[~own] == person).any()
        assert (result.suggested[own] < 0).all()


def test_look_alikes_in_a_small_archive_are_seldom_taken_for_one_person(shared):
    """The names are kept from a third of the photos, whose faces are then the unnamed people."""
    folder, rng = shared / "data/archive/embedded", np.random.default_rng(0)
    files = {"items": folder / "embeddings.npy", "truth": folder / "truth.csv"}
    whole = pll_core.load(folder / "candidates.csv", **files)
    photo, truth, same = np.array(whole.groups), np.array(whole.truth), []
    for _ in range(10):
        drawn = rng.choice(np.unique(photo), 100, replace=False)
        rows = np.flatnonzero(np.isin(photo, drawn) & (truth != ""))
        listed = whole.candidates[rows] & ~np.isin(photo[rows], drawn[:33])[:, None]
        job = set_dataset(whole.features[rows], listed[:, listed.any(axis=0)], rows * 0)
        person = disambiguate(job.updated(groups=tuple(photo[rows].tolist())), **ARCHIVE).unnamed
        first, second = np.nonzero(np.triu((person[:, None] == person) & (person >= 0), 1))
        same.extend(truth[rows[first]] == truth[rows[second]])
    assert sum(same) > 10
    assert np.mean(same) > 0.5


def test_the_order_of_rows_and_labels_changes_nothing(archive, named):
    rows, columns = (np.random.default_rng(1).permutation(size) for size in archive.shape)
    shuffled = pll_core.Dataset(
        tuple(np.array(archive.items)[rows].tolist()),
        tuple(np.array(archive.labels)[columns].tolist()),
        archive.candidates[np.ix_(rows, columns)],
        archive.features[rows],
        groups=tuple(np.array(archive.groups)[rows].tolist()),
    )
    result = disambiguate(shuffled, **ARCHIVE)
    assert result.labels == np.array(named.labels)[rows].tolist()
    assert result.confidence == pytest.approx(named.confidence[rows])
    assert result.unnamed.tolist() == named.unnamed[rows].tolist()


def test_the_faces_that_pushed_a_name_are_of_that_person(archive, named):
    attribution, person = pipeline.attribution(named), person_of(archive)
    row = np.flatnonzero((person == 3) & (named.fit.labels == 3))[0]
    pulls = attribution.onto(row)[:, 3]
    assert set(person[pulls > 0.05]) == {3}
    assert pulls[row] == 0
    assert attribution.by(pulls.argmax())[row, 3] == pytest.approx(pulls.max())


def test_the_kernel_model_is_chosen_where_it_fits_the_annotations_better():
    features, candidates, truth = blobs(400, 6, spread=0.5)
    noise = np.random.default_rng(0).normal(size=(400, 60))
    result = disambiguate(set_dataset(np.c_[features, noise], candidates, truth), allow_none=True)
    assert result.fit.chosen["model"] == "kernel"
    assert result.accuracy > 0.85


@pytest.mark.parametrize("features", ["none", "constant", "gaps", "sparse"])
def test_any_features_will_do(archive, features):
    values = archive.features.copy()
    values[::3] = np.nan
    given = {"constant": 0 * archive.features, "gaps": values, "none": None}
    dataset = archive.updated(features=given.get(features, sparse.csr_array(archive.features)))
    result = disambiguate(dataset, **ARCHIVE)
    assert np.isfinite(result.confidence).all()
    right = np.array(result.labels) == np.array(archive.truth)
    assert result.confidence.mean() == pytest.approx(right.mean(), abs=0.08)


def test_what_cannot_answer_none_says_so(archive):
    with pytest.raises(InputError, match=r"pl-le cannot answer .* Use the method auto"):
        disambiguate(archive, "pl-le", allow_none=True)
    with pytest.raises(InputError, match="these annotations are votes"):
        disambiguate(crowd([0.8] * 3, 30), allow_none=True)


def test_a_project_learns_from_decisions_and_exports_them(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(SparseRows, "__array__", None)  # nothing here may make items x labels
    texts = tuple(archive.items)
    project = Project.create(tmp_path / "p", archive.updated(texts=texts, truth=None))
    first = project.run(**ARCHIVE)
    photo = first.dataset.groups[int(np.argmax(first.flags["tie"]))]
    mates = [item for item, own in zip(archive.items, archive.groups, strict=True) if own == photo]
    row = archive.positions[mates[0]]
    name = next(archive.labels[c] for c in np.flatnonzero(archive.candidate_rows[row]))
    others = [item for item in archive.items if item not in mates][:2]
    project.decide({mates[0]: name, others[0]: NONE, others[1]: NOT_A_FACE}, reviewer="me")
    project.review.update(1)

    table = Project.open(project.folder).to_frame().set_index("item")
    assert table.loc[mates, "label"].tolist().count(name) == 1
    assert table.loc[others, ["label", "confidence"]].values.tolist() == [["", 1], ["", 1]]
    flags = table.loc[others, "flags"].tolist()
    assert flags == ["reviewed|none of the candidates", "reviewed|not a face"]
    project.export(tmp_path / "folders", format="imagefolder")
    classes = json.loads((tmp_path / "folders" / "classes.json").read_text())
    assert sorted(each["label"] for each in classes) == sorted(archive.labels)
    assert len(list((tmp_path / "folders").glob("*/*.txt"))) == (table["label"] != "").sum()
    for ending in ("csv", "json", "xml", "parquet"):
        project.export(tmp_path / f"out.{ending}")
        assert "∅".encode() not in (tmp_path / f"out.{ending}").read_bytes() or ending == "parquet"
    project.export(tmp_path / "report.html")
    project.export(tmp_path / "more.csv", more_votes=5)
    assert len(pd.read_csv(tmp_path / "more.csv")) == 5

    project.undo(reviewer="me")
    assert not project.result().flags["reviewed"].any()
    project.merge_labels({"person 0": "Aardvark"})
    assert Counter(project.result().labels).most_common(2)[1][0] == "Aardvark"
    stranger = np.random.default_rng(5).normal(size=(1, 48))
    new = np.r_[archive.features[person_of(archive) == 0][:1] + 0.1, stranger]
    assert project.predict(new)["label"].tolist() == ["Aardvark", ""]


def test_gold_that_no_caption_names_does_not_spoil_the_confidence(archive, named):
    person = person_of(archive)
    gold = tuple(archive.labels[p] * (row % 5 == 0) for row, p in enumerate(person.tolist()))
    result = disambiguate(archive.updated(gold=gold), **ARCHIVE)
    assert result.calibrated
    assert np.mean([right for _, right in result.checks]) > 0.85
    assert result.distributions.sum(axis=1) == pytest.approx(1)


def test_sparse_rows_read_like_the_dense_array():
    rng = np.random.default_rng(0)
    dense = rng.random((7, 5)) * (rng.random((7, 5)) < 0.4)
    rows, values = np.array([4, 0, -1]), SparseRows(dense)
    keys = [2, -1, (2, 3), (2, rows), rows, slice(1, 4), (slice(None), 1), (rows, 2), (rows, rows)]
    for key in [*keys, np.ix_(rows, rows), dense[:, 0] > 0, (rows[:0], rows[:0])]:
        assert np.array_equal(values[key], dense[key])
    assert np.array_equal(2 * values + 1, 2 * dense + 1)
    assert np.array_equal(values.argmax(axis=1), dense.argmax(axis=1))
    assert np.array_equal(values.any(axis=1), dense.any(axis=1))


def test_the_rounds_lead_from_the_candidates_to_the_result(named):
    row = int(np.flatnonzero((named.dataset.candidate_counts == 3) & (named.confidence > 0.99))[0])
    shares = probability_history(named, row).shares
    assert shares.sum(axis=1) == pytest.approx(1, abs=0.01)
    assert shares[0].max() < 0.5
    assert shares[-2] == pytest.approx(shares[-1], abs=0.01)
