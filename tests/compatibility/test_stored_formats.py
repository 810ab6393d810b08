"""Projects that earlier versions wrote. The fixtures never change."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, png

from pll_core import NONE, NOT_A_FACE, Project
from pll_core.cli.main import main
from pll_core.data.pictures import decode
from pll_core.project.prediction import predict
from pll_core.project.review_session import ReviewFilter, ReviewSession
from pll_core.review.decisions import REQUEST
from pll_core.runtime.progress import silent
from pll_core.storage.database import row_of
from pll_core.storage.migrations import FORMAT
from pll_core.ui.compare import outcomes

STORED = ROOT / "tests" / "fixtures" / "formats"
VERSIONS = ["1", "2", "2-methods", "2-replaced", "3"]


def opened_copy(version, tmp_path):
    """Every later release must pass this on the same, unchanged fixture."""
    folder = shutil.copytree(STORED / version / "project", tmp_path / "project")
    assert_exports_as_stored(version, folder)
    return Project.open(folder)


def assert_exports_as_stored(version, folder):
    assert main(["export", str(folder), "--probabilities", "--out", f"{folder}.csv"]) == 0
    expected = pd.read_csv(STORED / version / "labels.csv")
    pd.testing.assert_frame_equal(pd.read_csv(f"{folder}.csv")[list(expected)], expected, atol=1e-4)


def format_of(project):
    return row_of(project.folder, "PRAGMA user_version")[0]


def test_a_project_of_format_1_opens_whole(tmp_path):
    project = opened_copy("1", tmp_path)
    assert project.runs["method"].tolist() == ["pl-le", "auto"]
    assert len(project.result(1).generalized_distributions) == len(project.dataset.items)
    assert project.review.latest_estimate()[1].judged == 5
    assert decode(project.dataset.pictures[0].read()).size == (8, 8)
    assert ReviewSession(project.review, 2, "r9", ReviewFilter()).item is not None
    assert format_of(project) == 1
    project.review.log.record("r9", "map", [(REQUEST, project.dataset.items[0], "")])
    assert format_of(project) == FORMAT


def test_a_project_of_format_2_opens_whole(tmp_path):
    project = opened_copy("2", tmp_path)
    assert (project.dataset.features.format, project.review.settled()) == ("csr", {"i3": "elm"})
    assert ReviewSession(project.review, 1, "r9", ReviewFilter()).item == "i7"


@pytest.mark.parametrize("renamed", [False, True])
def test_every_methods_stored_model_predicts_as_it_did(renamed, tmp_path):
    """A new name moves the first label to the end of the order, but not within the models."""
    stored, project = STORED / "2-methods", opened_copy("2-methods", tmp_path)
    expected = pd.read_csv(stored / "predicted.csv")
    if renamed:
        expected = expected.rename(columns={f"p:{(first := project.dataset.labels[0])}": "p:zzz"})
        project.merge_labels({first: "zzz"})
    runs = {run.recipe.method: run.id for run in project.store.runs}
    assert (len(project.runs), len(runs), expected["method"].nunique()) == (18, 18, 16)
    for method, rows in expected.groupby("method"):
        result, chances = project.store.result(runs[method]), rows.filter(like="p:")
        found = predict(result, [stored / "new.csv"], silent, probabilities=True)[0]
        assert_allclose(found[list(chances)], chances, atol=1e-4)


def test_a_stored_comparison_is_still_shown(tmp_path):
    project = opened_copy("2-methods", tmp_path)
    ranked = outcomes.standings(project, ["auto"]).ranked
    assert [entry.method for entry in ranked] == ["auto", "majority"]
    assert len(outcomes.stored_curves(project, ["pl-knn"])["points"]) == 12


def test_a_project_whose_data_was_replaced_opens_whole(tmp_path):
    project = opened_copy("2-replaced", tmp_path)
    review = project.review
    assert (review.settled()["t0"], review.latest_estimate()[1].judged) == ("Birch", 4)
    assert [len(project.result(run).labels) for run in (1, 2)] == [12, 18]
    assert project.runs["older_data"].tolist() == [True, False]
    assert (project.history["in_force"].tolist(), format_of(project)) == ([False, True], 2)
    project.revert(run=False)
    assert (len(project.dataset.items), project.result().recipe.method) == (12, "majority")


@pytest.mark.parametrize("version", VERSIONS)
def test_migrating_changing_and_reverting_loses_nothing(version, tmp_path):
    project = opened_copy(version, tmp_path)
    files = {
        file: file.read_bytes()
        for file in project.folder.glob("*-????????????????????????????????.*")
    }
    estimate, before = project.review.latest_estimate(), project.dataset
    first, second = before.labels[:2]
    vote = pd.DataFrame({"item": [before.items[1]], "annotator": ["new"], "label": [second]})
    changes = [project.add(vote, run=False), project.merge_labels({first: second}, run=False)]
    assert (format_of(project), len(project.dataset.labels)) == (FORMAT, len(before.labels) - 1)
    assert project.dataset.summary()["answers"] == before.summary()["answers"] + 1
    assert project.dataset.features.shape == before.features.shape
    for change in changes:
        project.revert(change, run=False)
    assert_exports_as_stored(version, project.folder)
    assert Project.open(project.folder).review.latest_estimate() == estimate
    assert len(files) > 1
    assert {file: file.read_bytes() for file in files} == files


@pytest.mark.parametrize("content", [["text"], ["image"], ["text", "image"]])
def test_items_join_embeddings_whose_columns_were_stored_without_names(content, tmp_path, write):
    project = opened_copy("2-replaced", tmp_path)
    before, columns = project.dataset, {"item": "new", "text": "lobed leaf", "image": "new.png"}
    write("new.png", png("blue", (8, 8)))
    table = "\n".join(
        map(",".join, zip(*((n, columns[n]) for n in ["item", *content]), strict=True))
    )
    project.add(items=write("items.csv", table), run=False)
    features = project.dataset.features
    assert_array_equal(features[:18, :516], before.features[:, :516])
    assert np.isfinite(features[:18]).all()
    assert [np.isfinite(features[18, at]) for at in (515, 516)] == [
        "image" in content,
        "text" in content,
    ]


def test_a_project_of_format_3_opens_whole(tmp_path):
    project = opened_copy("3", tmp_path)
    dataset = project.dataset
    assert (dataset.labels, dataset.annotators) == (("ash", "elm", "Oak tree"), ("w0", "w1", "w2"))
    assert project.history["in_force"].tolist() == [True, True, False, True, False, True]
    assert project.runs["older_data"].tolist() == [True, True, True, False]
    assert dataset.metadata.loc["t0"].tolist() == [1990, "007", "p0", 0.25, 0.25, 0.5, 0.5]
    assert (project.review.settled()["t0"], project.review.latest_estimate()[1].judged) == (
        "Oak tree",
        3,
    )
    assert decode(dataset.pictures[-1].read()).size == (8, 8)


def test_a_project_of_photos_opens_whole(tmp_path):
    """It has sparse runs, a drawn box, a name struck out, and originals that are gone."""
    project = opened_copy("3-photos", tmp_path)
    photo, result = project.dataset.photos[0], project.result()
    assert (len(project.dataset.photos), decode(photo.picture.read()).size) == (8, (240, 140))
    assert photo.mentions[1] == ("Hugo Hazel", "Hugo Hazel", "2 of 3 from left")
    assert (result.is_pairwise, result.outcomes[3:5]) == (True, [NONE, NOT_A_FACE])
    assert project.dataset.items[-1] == "scene-04.jpg#42_40_38x38"
    assert "Wes Walnut" not in project.dataset.labels
    project.export(tmp_path / "sidecars", format="xmp")
    assert "Rui Rowan" in (tmp_path / "sidecars" / "scene-01.jpg.xmp").read_text("utf-8")
    assert project.run().outcomes[:5] == result.outcomes[:5]
    project.revert(run=False)
    assert "Wes Walnut" in project.dataset.labels
