import bz2
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from photo_jobs import CAST, archive, boxes_of, captions_of, load, portraits, stored_as
from PIL import Image

import pll_core
from pll_core import InputError, Project
from pll_core.cli.main import main
from pll_core.features.encoders import face_search
from pll_core.features.faces import models
from pll_core.readers.photos.box_items import drawn_box
from pll_core.runtime.errors import CancelledError
from pll_core.runtime.workers import Workers, activated

NAMES = ["Eileen Collins", "Grace Hopper"]
SAME_PERSON = 0.6  # the distance that dlib's author gives


def faces_in(folder, **keywords):
    photos = sorted(file.name for file in folder.iterdir())
    table = pd.DataFrame({"photo": photos, "caption": " and ".join(NAMES)})
    return pll_core.load(table, items=folder, faces=True, names=NAMES, **keywords)


def centres(dataset, photo):
    rows = dataset.metadata.query("photo == @photo")
    return np.column_stack([rows["x"] + rows["w"] / 2, rows["y"] + rows["h"] / 2]).astype(float)


def distances(dataset):
    return np.linalg.norm(dataset.features[:, None] - dataset.features, axis=2)


def test_faces_are_found_however_the_photo_lies(face_models, tmp_path):
    folder = portraits(tmp_path / "in" / "a.jpg", "collins", "hopper").parent
    turned, exif = stored_as(Image.open(folder / "a.jpg").convert("RGB"), 6)
    turned.save(folder / "b-exif.jpg", exif=exif)
    portraits(folder / "c-scan.jpg", "hopper", "collins", turn=270)
    Image.new("RGB", (90, 60), "blue").save(folder / "d-sky.jpg")
    (folder / "e-cut.jpg").write_bytes((folder / "a.jpg").read_bytes()[:3000])
    dataset = faces_in(folder)
    for photo in ("a.jpg", "b-exif.jpg"):
        np.testing.assert_allclose(centres(dataset, photo), [[100, 100], [300, 100]], atol=20)
    heights = centres(dataset, "c-scan.jpg")[:, 1]
    np.testing.assert_allclose(sorted(heights), [100, 300], atol=20)
    is_collins = np.array([True, False, True, False, *(heights > 200)])
    np.testing.assert_array_equal(
        distances(dataset) < SAME_PERSON, is_collins[:, None] == is_collins
    )
    assert [photo.id[0] for photo in dataset.photos] == list("abcd")
    notes = " ".join(dataset.receipt.notes)
    for told in ('down in 1 photo: "c-scan', 'face for 1 photo: "d-sky', 'read 1 photo: "e-cut'):
        assert told in notes


def test_small_faces_are_found_in_a_large_photo(face_models, tmp_path):
    photo = portraits(tmp_path / "in" / "a.jpg", "collins", "hopper", size=(3000, 1000), side=100)
    np.testing.assert_allclose(
        centres(faces_in(photo.parent), "a.jpg"), [[50, 50], [150, 50]], atol=12
    )


def test_a_box_around_a_whole_person_takes_their_face(face_models, tmp_path):
    folder = portraits(tmp_path / "in" / "a.jpg", "collins", "hopper", size=(400, 700)).parent
    given = pd.DataFrame([["a.jpg", 0, 0, 200, 700, NAMES[0]]], columns=["photo", *"xywh", "name"])
    assert faces_in(folder, boxes=given).gold == (NAMES[0], "")


def test_a_stopped_search_goes_on_where_it_was(face_models, tmp_path, monkeypatch):
    folder = portraits(tmp_path / "in" / "a.jpg", "collins").parent
    portraits(folder / "b.jpg", "hopper")
    searched, search = [], face_search._faces_in
    monkeypatch.setattr(
        face_search, "_faces_in", lambda *given: searched.append(1) or search(*given)
    )

    def cancel(done, step):
        if step.startswith("Finding faces: 1 of 2"):
            raise CancelledError

    with pytest.raises(CancelledError):
        faces_in(folder, progress=cancel)
    first, second = faces_in(folder), faces_in(folder)
    assert (len(searched), len(first.items), first.items) == (2, 2, second.items)
    np.testing.assert_array_equal(first.features, second.features)


class Remote(Workers):
    remote = True


def test_processes_and_a_cluster_find_what_one_process_does(face_models, tmp_path, monkeypatch):
    folder = portraits(tmp_path / "in" / "a.jpg", "collins").parent
    portraits(folder / "b.jpg", "hopper")
    alone = faces_in(folder)
    monkeypatch.setenv("PLL_CACHE", str(tmp_path / "second"))
    with activated(Remote()):
        others = [faces_in(folder)]
    monkeypatch.setenv("PLL_CACHE", str(tmp_path / "third"))
    monkeypatch.setattr(face_search, "thread_count", lambda: 2)
    monkeypatch.setattr(face_search, "_PIXELS_FOR_PROCESSES", 0)
    for other in (*others, faces_in(folder)):
        assert other.items == alone.items
        np.testing.assert_allclose(other.features, alone.features, atol=1e-5)


def test_a_project_of_faces_takes_boxes_and_more_photos_and_predicts(face_models, tmp_path):
    folder = portraits(tmp_path / "in" / "a.jpg", "collins", "hopper").parent
    portraits(folder / "b.jpg", "hopper", "collins")
    given = pd.DataFrame(
        [["a.jpg", 30, 20, 140, 160, NAMES[0]]], columns=["photo", *"xywh", "name"]
    )
    project = Project.create(tmp_path / "project", faces_in(folder, boxes=given))
    assert project.dataset.items[0] == "a.jpg#30_20_140x160"
    assert project.dataset.gold == (NAMES[0], "", "", "")
    more = portraits(tmp_path / "more" / "c.jpg", "hopper", side=160)
    more.with_suffix(".txt").write_text("Grace Hopper in 1984.")
    assert "1 new item, 1 new photo" in project.add(items=more.parent).summary
    drawn = drawn_box(project.dataset, "c.jpg", (0.1, 0.1, 0.8, 0.8))
    assert np.linalg.norm(drawn.features - project.dataset.features[4]) < SAME_PERSON / 2
    assert project.add(drawn).number is None
    assert list(project.run().labels) == [NAMES[n] for n in (0, 1, 1, 0, 1)]
    predicted = project.predict(portraits(tmp_path / "new.jpg", "collins", side=180))
    assert predicted[["label", "photo"]].values.tolist() == [[NAMES[0], "new.jpg"]]


def test_without_dlib_given_boxes_work_and_a_search_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "has_dlib", lambda: False)
    photos = archive(tmp_path / "photos")
    with pytest.raises(InputError, match=r"python studio\.py faces"):
        load(captions_of(CAST), items=photos, faces=True)
    dataset = load(captions_of(CAST), boxes_of(CAST), items=photos, faces=True)
    assert (len(dataset.items), dataset.encoders) == (7, {"image": "builtin"})
    assert any(note.startswith("Only the given boxes") for note in dataset.receipt.notes)


@pytest.fixture
def author(tmp_path, monkeypatch):
    """A local server in the place of the author's, with two small files. Yields its folder."""
    (folder := tmp_path / "published").mkdir()
    for name in models.CHECKSUMS:
        (folder / f"{name}.bz2").write_bytes(bz2.compress(name.encode()))
        monkeypatch.setitem(models.CHECKSUMS, name, hashlib.sha256(name.encode()).hexdigest())
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(models, "SOURCE", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("PLL_FACE_MODELS", raising=False)
        monkeypatch.setattr(models, "has_dlib", lambda: True)
        monkeypatch.setattr("pll_core.cli.faces.face_model", lambda folder: None)
        yield folder
        server.shutdown()


def test_the_models_are_downloaded_only_after_a_yes(author, monkeypatch, capsys):
    with pytest.raises(InputError, match="asks before it downloads"):
        models.model_folder()
    monkeypatch.setattr("builtins.input", lambda question: "")
    assert (main(["faces"]), "GET /" in capsys.readouterr().err) == (2, False)
    monkeypatch.setattr("builtins.input", lambda question: "y")
    assert (main(["faces"]), capsys.readouterr().err.count("GET /")) == (0, 2)
    assert (models.model_folder() / models.NETWORK).read_text() == models.NETWORK
    assert (main(["faces", "--yes"]), "GET /" in capsys.readouterr().err) == (0, False)


@pytest.mark.parametrize(
    "content", [bz2.compress(b"other"), bz2.compress(b"cut")[:-9], b"<p>", None]
)
def test_a_wrong_download_is_not_kept(author, content, capsys, tmp_path):
    file = author / f"{models.NETWORK}.bz2"
    file.write_bytes(content) if content else file.unlink()
    assert main(["faces", "--yes"]) == 2
    assert f"{file.name} could not be downloaded" in capsys.readouterr().err
    assert [kept.name for kept in (tmp_path / "cache/face-models").iterdir()] == [models.LANDMARKS]


def test_a_chosen_folder_is_checked_and_never_written_to(author, write, monkeypatch, capsys):
    file = write(f"mine/{models.LANDMARKS}", "something else")
    monkeypatch.setenv("PLL_FACE_MODELS", str(file.parent))
    assert main(["faces", "--yes"]) == 2
    assert f"{models.LANDMARKS} is not the author's file" in capsys.readouterr().err
    assert [each.read_text() for each in file.parent.iterdir()] == ["something else"]
