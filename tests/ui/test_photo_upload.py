"""Loading photos in the app, without a browser."""

import pytest
from photo_jobs import CAST, COLOURS, archive, boxes_of, captions_of
from streamlit.testing.v1 import AppTest
from support import ROOT

from pll_core.features.faces import models
from pll_core.project import photo_uploads, workspace


@pytest.fixture(autouse=True)
def own_machine(monkeypatch):
    monkeypatch.setattr("pll_core.ui.shell.navigation.require_access", lambda: True)
    monkeypatch.setattr("pll_core.ui.cookies.token", lambda name: "tester")
    monkeypatch.setattr("pll_core.ui.data.photo_folder.is_shared", lambda: False)


def opened(**query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page("pages/data.py")
    app.query_params.update(query)
    assert not app.run().exception
    return app


def shown(app):
    return " ".join(each.proto.body for each in app.get("html"))


def test_a_shared_app_neither_offers_nor_reads_a_folder(tmp_path, monkeypatch):
    token = photo_uploads.folder_upload(f'"{archive(tmp_path / "photos")}"').token
    assert [(m.label, m.value) for m in opened(upload=token).metric] == [("Photos", "4")]
    assert len(opened().text_input) == 1
    monkeypatch.setattr("pll_core.ui.data.photo_folder.is_shared", lambda: True)
    for app in (opened(), opened(upload=token)):
        assert (len(app.text_input), len(app.metric)) == (0, 0)


def test_the_page_names_the_command_and_then_asks_before_the_download(tmp_path, monkeypatch):
    token = photo_uploads.folder_upload(str(archive(tmp_path / "photos"))).token
    monkeypatch.delenv("PLL_FACE_MODELS", raising=False)
    monkeypatch.setattr(models, "has_dlib", lambda: False)
    app = opened(upload=token)
    assert ("python studio.py faces" in shown(app), app.button[0].disabled) == (True, True)
    monkeypatch.setattr(models, "has_dlib", lambda: True)
    app = opened(upload=token)
    assert "github.com/davisking" in shown(app)
    assert app.button[0].label == "Download the models and find the faces"


def test_dropped_files_are_told_apart(tmp_path):
    files = {f.name: f.read_bytes() for f in archive(tmp_path / "photos").rglob("*.jpg")}
    files |= {"a.txt": b"Ann Red", "staff.txt": "\n".join(COLOURS).encode()}
    for name, table in (("one.csv", captions_of(CAST)), ("two.csv", boxes_of(CAST))):
        files[name] = table.to_csv(index=False).encode()
    app = opened(upload=workspace.stage(files.items()))
    assert [metric.value for metric in app.metric] == ["4", "4", "7", "3"]
    assert app.button[0].label.lower().endswith("name the boxes")


def test_a_project_is_named_after_its_photos_and_not_their_table(tmp_path, write):
    table, folder = write("captions.csv", "photo,caption"), archive(tmp_path / "St. Anne 1952")
    assert photo_uploads.title([table, folder]) == "St. Anne 1952"
    assert photo_uploads.title([table, write("Fair.zip", "")]) == "Fair"
    assert photo_uploads.title([table, folder / "a.jpg"]) == "Captioned photos"


@pytest.mark.parametrize("name", ["votes.csv", "votes.txt"])
def test_votes_beside_pictures_are_still_annotations(tmp_path, write, name):
    votes = write(name, "photo\tannotator\tlabel\tcaption\na.jpg\tw1\tcat\tOn a mat")
    picture = archive(tmp_path / "photos") / "a.jpg"
    assert photo_uploads.guessed_kind([votes, picture], "", None) == "annotations"
    assert photo_uploads.guessed_kind([votes], "", None) is None
