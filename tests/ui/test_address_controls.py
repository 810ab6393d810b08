"""Controls that take their values from the address."""

from streamlit.testing.v1 import AppTest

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
