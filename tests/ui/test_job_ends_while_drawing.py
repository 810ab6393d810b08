"""A job that ends after a page has read the project, and before the page asks about the job."""

import json
import pkgutil

import pytest
from photo_support import MISSED, PHOTO, album
from streamlit.testing.v1 import AppTest
from support import ROOT, crowd, hold_runs

from pll_core import Project
from pll_core.data.boxes import in_shares
from pll_core.project import background_jobs, boxes, folders, workspace
from pll_core.ui.cookies import visitor


@pytest.fixture(autouse=True)
def open_to_all(monkeypatch):
    def let_in():
        background_jobs.starter.set(visitor())
        return True

    monkeypatch.setattr("pll_core.ui.shell.navigation.require_access", let_in)
    monkeypatch.setattr(boxes, "_PAUSE_SECONDS", 0)
    yield
    folders.release(workspace.home() / "job")


def opened(page, **query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(f"pages/{page}.py")
    app.query_params.update({"project": "job"} | query)
    assert not app.run().exception
    return app


def end_after(monkeypatch, function, job, may_end):
    """Let the job end just after the page's next call of this function."""
    real = pkgutil.resolve_name(function)

    def then_end(*arguments, **keywords):
        returned = real(*arguments, **keywords)
        may_end.set()
        assert job.ended.wait(60)
        return returned

    monkeypatch.setattr(function, then_end)


def test_the_annotators_page_goes_on_to_the_run(monkeypatch):
    project = Project.create(workspace.home() / "job", crowd([0.8] * 4, n=30))
    project.run("majority")
    may_end = hold_runs(monkeypatch, folders.shared_project(project.folder))
    app = opened("annotators", exclude='["w3"]')
    app.button("exclude-selected").click().run()
    job = background_jobs.find((project.folder, "run", app.session_state["token-visitor"]))
    end_after(monkeypatch, "pll_core.ui.annotators.view.overall_agreement", job, may_end)
    assert app.run().selectbox("address-run").value == 2


@pytest.mark.parametrize("view", ["By photo", "By person"])
def test_photo_review_asks_again_for_the_run_with_a_drawn_box(view, monkeypatch, tmp_path):
    project = folders.shared_project(album(tmp_path, workspace.home() / "job").folder)
    may_end = hold_runs(monkeypatch, project)
    boxes.draw(project.review, 1, PHOTO, in_shares(MISSED, (720, 420)), "ana")
    monkeypatch.setattr("pll_core.ui.shell.access.reviewer_name", lambda bar: "ana")
    monkeypatch.setattr(project.review, "learn_soon", lambda run: None)
    job = boxes.repeat_job(project.review)
    end_after(monkeypatch, "pll_core.ui.photos.common.follow", job, may_end)

    def polls(app):
        return json.loads(app.get("bidi_component")[-1].proto.json)["poll"]

    app = opened("review", view=view, run="1")
    assert polls(app)
    assert app.run().selectbox("address-run").value == 2
    assert not polls(app)
