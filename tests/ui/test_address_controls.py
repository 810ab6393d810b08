"""Controls that take their values from the address."""

from streamlit.testing.v1 import AppTest
from support import crowd, hold_runs

from pll_core import Project
from pll_core.project import background_jobs
from pll_core.ui import address

PAGE = """
import streamlit as st
from pll_core.ui import address
st.toggle("Pictures", **address.switch("pictures"))
st.toggle("Links", **address.switch("links"))
"""
ON_ANY_PAGE = """
import streamlit as st
from pll_core.ui import address
with address.restored(st.session_state["page"]):
    st.selectbox("Run", [2, 1], **address.choice("run", [2, 1]))
"""
WITH_A_RUN = """
import streamlit as st
from pll_core.inference.result import Recipe
from pll_core.project.background_jobs import starter
from pll_core.ui.cookies import visitor
from pll_core.ui.shell.session import current_run
from pll_core.ui.widgets.progress import own_key
from pll_core.ui.widgets.start_run import start_run
starter.set(visitor())
project = st.session_state["project"]
st.session_state["job"] = own_key(project.folder)
if st.button("Run"):
    start_run(project, Recipe("majority"))
st.text(current_run(project))
"""


def test_an_early_rerun_sends_the_value_again_until_a_control_is_touched(monkeypatch):
    monkeypatch.setattr(address, "_SECONDS_TO_DRAW", 3600)
    app = AppTest.from_string(PAGE, default_timeout=60)
    app.query_params["pictures"] = "true"
    assert [app.run().toggle[0].proto.set_value for _ in range(2)] == [True, True]
    pictures = app.toggle[1].set_value(True).run().toggle[0]
    assert (pictures.value, pictures.proto.set_value) == (True, False)


def test_a_control_that_another_page_had_too_is_sent_its_value(monkeypatch):
    monkeypatch.setattr(address, "_SECONDS_TO_DRAW", 0)
    app = AppTest.from_string(ON_ANY_PAGE, default_timeout=60)
    app.query_params["run"] = "1"
    sent = []
    for page in ("map", "map", "browse", "browse"):
        app.session_state["page"] = page
        sent.append(app.run().selectbox[0].proto.set_value)
    assert sent == [True, False, True, False]


def test_a_tab_shows_its_new_run_though_a_timer_sent_the_address_from_before(tmp_path, monkeypatch):
    project = Project.create(tmp_path / "job", crowd([0.8] * 3, n=12))
    project.run("majority")
    may_end = hold_runs(monkeypatch, project)
    app = AppTest.from_string(WITH_A_RUN, default_timeout=60)
    app.session_state["project"] = project
    assert app.run().button[0].click().run().text[0].value == "1"
    del app.query_params["after"]
    may_end.set()
    assert background_jobs.find(app.session_state["job"]).ended.wait(60)
    assert app.run().text[0].value == "2"
    assert app.selectbox[0].select(1).run().text[0].value == "1"
