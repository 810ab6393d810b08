"""Changing a project's data in the app while someone else does too, without a browser."""

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest
from support import ROOT

from pll_core import Project, load
from pll_core.project import background_jobs, folders, workspace
from pll_core.ui.data import own_change

VOTES = "item,annotator,label\na,w1,hiphop\nb,w1,hip hop\nc,w1,pop\nd,w1,jazz\n"
REFUSED = "Nothing was done, because the data changed meanwhile (change"


@pytest.fixture
def project(monkeypatch, write):
    monkeypatch.setattr("pll_core.ui.shell.navigation.require_access", lambda: True)
    monkeypatch.setattr("pll_core.ui.cookies.token", lambda name: "tester")
    project = Project.create(workspace.home() / "job", load(write("votes.csv", VOTES)))
    project.run("majority")
    yield project
    folders.release(project.folder)


def opened(**query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page("pages/data.py")
    app.query_params.update({"project": "job"} | query)
    return app.run()


def uploaded(content, update="add"):
    return opened(upload=workspace.stage([("more.csv", content.encode())]), update=update)


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def press(app, label, project):
    """Click a button, and wait for the change that it may have started."""
    widget(app.button, label).click().run()
    if REFUSED not in shown(app):
        background_jobs.find((project.folder, "run", "tester")).ended.wait()
        app.run()
    assert not app.exception


def shown(app):
    return " ".join([*(h.proto.body for h in app.get("html")), *(t.value for t in app.text)])


def test_an_outdated_preview_is_refused_and_the_next_is_confirmed_with_undo(project):
    app = uploaded("item,annotator,label\ne,w2,pop\n")
    project.add(pd.DataFrame({"item": ["f"], "annotator": ["w3"], "label": ["pop"]}), by="Ann")
    press(app, "Add to the project", project)
    assert f"{REFUSED} 2, by Ann: 1 new answer" in shown(app)
    assert "e" not in project.dataset.items
    press(app, "Add to the project", project)
    assert "1 new answer, 1 new item, 1 new annotator." in shown(app)
    assert project.dataset.items[4:] == ("f", "e")
    press(app, "Undo", project)
    assert project.dataset.items[4:] == ("f",)


def test_undo_never_aims_at_someone_elses_change(project):
    app = opened(tab="Labels")
    press(app, "Merge these", project)
    project.merge_labels({"pop": "Pop music"})
    press(app, "Undo", project)
    assert (REFUSED in shown(app), len(project.history)) == (True, 3)
    press(app, "Undo", project)
    assert project.dataset.labels == ("hip hop", "hiphop", "jazz", "Pop music")
    assert "Undo" not in [button.label for button in opened(tab="Labels").button]


@pytest.mark.parametrize(
    ("tab", "prepare", "button"),
    [
        ("Labels", lambda app: app, "Merge these"),
        ("History", lambda app: widget(app.selectbox, "Take back").set_value(2), "Take it back"),
        ("Project", lambda app: widget(app.checkbox, "Delete").check(), "Delete this project"),
    ],
)
def test_no_button_acts_on_an_outdated_view(tab, prepare, button, project):
    project.merge_labels({"jazz": "blues"})
    app = prepare(opened(tab=tab)).run()
    project.merge_labels({"pop": "Pop music"})
    press(app, button, project)
    assert (f"{REFUSED} 3: Renamed" in shown(app), len(project.history)) == (True, 3)


@pytest.mark.parametrize("own", [True, False])
def test_a_late_field_is_refused_only_after_someone_elses_change(own, project):
    app = opened(tab="Labels")
    change = project.merge_labels({"jazz": "blues"})
    app.session_state[own_change._OUTCOME] = own_change._Outcome(
        project.folder, change if own else None
    )
    widget(app.multiselect, "Labels").select("pop").run()
    assert (REFUSED in shown(app)) != own


def test_a_file_that_was_corrected_since_can_be_applied_again(project):
    project.add(pd.DataFrame({"item": ["d"], "annotator": ["w1"], "label": ["pop"]}))
    app = uploaded(VOTES)
    assert "Nothing changes." in shown(app)
    widget(app.checkbox, "Apply it again").check().run()
    press(app, "Add to the project", project)
    assert project.result().labels[3] == "jazz"


def test_a_loss_stands_out_in_the_preview(project):
    app = uploaded("item,annotator,label\na,w1,pop\n", "replace")
    assert 'pll-problem">The data loses 3 answers' in shown(app)


def test_numbers_that_give_way_to_text_are_not_shown_as_features(project):
    content = "item,label,text,year\na,pop,a song,1990\nb,jazz,a tune,\n"
    app = opened(upload=workspace.stage([("votes.csv", content.encode())]))
    assert widget(app.metric, "Features").value == "Text"
    assert (widget(app.selectbox, "Role of year").value, "Imputed" in shown(app)) == ("", False)
    widget(app.selectbox, "Role of year").set_value("features").run()
    assert widget(app.metric, "Features").value == "1"
