"""The server's access check and its own routes, in front of a stand-in for Streamlit."""

import json
import time

import pandas as pd
import pytest
import streamlit as st
from photo_support import some_scenes
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect
from support import crowd

from pll_core import Project
from pll_core.cli.main import main
from pll_core.project import folders, workspace
from pll_core.ui.roles import ACCOUNT_HEADER
from pll_core.ui.routes import PAGES
from pll_core.ui.server import sign_ins
from pll_core.ui.server.access_check import AccessCheck
from pll_core.ui.server.photo_routes import names_address, picture_address

URL = "http://127.0.0.1:8501"
STREAM = "ws://127.0.0.1:8501/_stcore/stream"
UPLOAD = "/_stcore/upload_file/session/file"
OTHER_ROUTES = [
    "/media/file.csv", "/media", "/download/export?project=job&run=1", UPLOAD, "/_stcore/metrics",
    "/course/handout.html", "/course/notebook.ipynb",
    "/_stcore/host-config", "/_stcore/bidi-components/x.js", "/_stcore/agent/interact",
    "/app/static/x", "/component/x", "/static/js/x.js", "/auth/login", "/map/", "/sign-in/x",
    "/_stcore/health/x", "/media/_stcore/health", "/a-route-of-a-later-streamlit",
]  # fmt: skip


async def stand_in(scope, receive, send):
    """Answers with the account that the check passed on, and echoes on a WebSocket."""
    if scope["type"] == "http":
        told = dict(scope["headers"]).get(ACCOUNT_HEADER.encode(), b"null")
        return await PlainTextResponse(told)(scope, receive, send)
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    async for message in socket.iter_text():
        await socket.send_text(message)


@pytest.fixture
def options(monkeypatch):
    chosen = {"server.address": "127.0.0.1", "server.allowedHosts": ["127.0.0.1", "localhost"]}
    usual = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: chosen.get(name, usual(name)))
    return chosen


@pytest.fixture
def start(options, monkeypatch):
    """Starts a server with these variables, and gives a function that makes its visitors."""

    def start(**variables):
        for name in ("PLL_PASSWORD", "PLL_REVIEWER_PASSWORD", "PLL_LEADS"):
            monkeypatch.setenv(name, variables.get(name, ""))
        app = AccessCheck(stand_in)
        return lambda base_url=URL, **more: TestClient(app, base_url, **more)

    return start


@pytest.fixture
def visitor(start):
    return start(PLL_PASSWORD="größe", PLL_REVIEWER_PASSWORD="look")


@pytest.fixture
def later(monkeypatch):
    """Moves the clocks that sign-ins and guesses go by."""

    class Clock:
        ahead = 0
        time = staticmethod(lambda: time.time() + Clock.ahead)
        monotonic = staticmethod(lambda: time.monotonic() + Clock.ahead)

    monkeypatch.setattr(sign_ins, "time", Clock)
    return lambda seconds: setattr(Clock, "ahead", Clock.ahead + seconds)


@pytest.fixture
def project():
    project = Project.create(workspace.home() / "job", crowd([0.8] * 3, n=12), name="Job")
    project.run("majority")
    yield project
    folders.release(project.folder)


def enter(client, password, address="/sign-in"):
    return client.post(address, data={"password": password})


def is_in(client):
    return client.get("/media/file.csv").status_code == 200


def test_without_a_sign_in_only_the_health_check_reaches_streamlit(visitor):
    client = visitor(cookies={"pll-pass-8501": "0" * 64})
    for method in ("GET", "HEAD", "PUT", "POST", "DELETE", "OPTIONS"):
        assert {client.request(method, route).status_code for route in OTHER_ROUTES} == {401}
    for page in ("", *PAGES):
        assert 'type="password"' in client.get(f"/{page}?unlocked=True").text
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(STREAM):
        pass
    assert client.get("/_stcore/health").json() is None


@pytest.mark.parametrize(("password", "lead"), [("größe", True), ("look", False)])
def test_the_password_decides_the_role(password, lead, visitor, project):
    client = visitor()
    assert enter(client, password).json()["lead"] is lead
    assert client.get("/course/notebook.ipynb").json()["cells"]
    answers = client.put(UPLOAD), client.get("/download/export?project=job&run=1")
    assert {answer.status_code for answer in answers} == {200 if lead else 403}
    assert is_in(client)
    assert not is_in(visitor())


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("map%3Fitem%3Da%2526b", "/map?item=a%26b"),
        ("//elsewhere.invalid", "/"),
        ("https://elsewhere.invalid/map", "/"),
        ("map/../..//elsewhere.invalid", "/"),
    ],
)
def test_signing_in_leads_on_only_to_a_page_of_the_app(wanted, reached, visitor):
    assert enter(visitor(), "look", f"/sign-in?next={wanted}").url == URL + reached


def test_wrong_passwords_are_limited_for_each_address_and_in_all(visitor, later):
    enter(working := visitor(), "look")
    guesser = visitor(client=("192.0.2.1", 1))
    assert [enter(guesser, "guess").status_code for _ in range(6)] == [401] * 5 + [429]
    refused = enter(guesser, "größe")
    assert (refused.status_code, is_in(guesser)) == (429, False)
    assert f"Try again in {refused.headers['retry-after']} seconds" in refused.text
    assert enter(visitor(), "größe").status_code == 200
    for number in range(2, 27):
        assert enter(visitor(client=(f"192.0.2.{number}", 1)), "guess").status_code == 401
    assert (enter(visitor(), "größe").status_code, is_in(working)) == (429, True)
    later(60)
    assert enter(guesser, "größe").status_code == 200


def test_an_empty_or_huge_password_opens_nothing(start):
    client = start(PLL_PASSWORD="phrase")()
    assert [enter(client, given).status_code for given in ("", "x" * 10_000)] == [401, 413]


def test_a_sign_in_outlasts_a_restart_but_not_a_new_password_or_half_a_day(start, later, tmp_path):
    enter(client := start(PLL_PASSWORD="one")(), "one")
    (token,) = client.cookies.values()
    assert token not in (tmp_path / "cache" / "sign-ins" / "8501.json").read_text()
    assert not is_in(start(PLL_PASSWORD="two")(cookies=client.cookies))
    client = start(PLL_PASSWORD="one")(cookies=client.cookies)
    later(11 * 3600)
    with client.websocket_connect(STREAM):
        later(11 * 3600)
    later(11 * 3600)
    assert is_in(client)
    later(2 * 3600)
    assert not is_in(client)


def test_signing_out_ends_open_tabs_and_copies_of_the_cookie_for_good(start):
    enter(client := start(PLL_PASSWORD="one")(), "one")
    copied = dict(client.cookies)
    with client.websocket_connect(STREAM) as tab:
        tab.send_text("before")
        assert tab.receive_text() == "before"
        client.post("/sign-out")
        tab.send_text("after")
        with pytest.raises(WebSocketDisconnect):
            tab.receive_text()
    assert not is_in(start(PLL_PASSWORD="one")(cookies=copied))


def test_a_proxy_and_a_password_are_both_required_when_both_are_set(start, options):
    options["server.trustedUserHeaders"] = {"X-User": "name"}
    visitor = start(PLL_PASSWORD="one", PLL_LEADS="lea")
    assert enter(visitor(), "one").status_code == 401
    named = visitor(headers={"X-User": "kim"})
    assert not is_in(named)
    assert enter(named, "one").json().items() > {("name", "kim"), ("lead", False)}
    twice = visitor(cookies=named.cookies).get("/", headers=[("X-User", "lea"), ("X-User", "kim")])
    assert twice.status_code == 401


def test_another_site_is_refused_before_streamlit_would_look_up_the_public_address(start, options):
    client, origin = start()(), {"Origin": "http://elsewhere.invalid"}
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(STREAM, headers=origin):
        pass
    assert client.post("/sign-out", headers=origin).status_code == 403
    options["server.corsAllowedOrigins"] = ["https://elsewhere.invalid"]
    assert client.put(UPLOAD, headers=origin).status_code == 200


def test_an_unprotected_server_answers_only_this_machine(start, options):
    visitor = start()
    assert visitor().get("/").json() == {"name": "", "lead": True, "signed_in_at": None}
    assert not is_in(visitor(headers={"Host": "elsewhere.invalid"}))
    assert not is_in(visitor("http://192.0.2.1:8501", headers={"Host": "localhost"}))
    for address in ("0.0.0.0", None):
        options["server.address"] = address
        assert "Set PLL_PASSWORD" in visitor().get("/").text


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"PLL_REVIEWER_PASSWORD": "a"}, "but not PLL_PASSWORD"),
        ({"PLL_PASSWORD": "a", "PLL_REVIEWER_PASSWORD": "a"}, "are the same"),
        ({"PLL_PASSWORD": "a", "PLL_LEADS": "lea"}, "needs a login"),
    ],
)
def test_settings_that_contradict_each_other_let_nobody_in(variables, words, start, pll):
    refused = enter(start(**variables)(), "a")
    assert (refused.status_code, words in refused.text) == (403, True)
    assert words in pll("app", code=2).err


def test_a_server_that_loses_its_password_does_not_open(start, monkeypatch):
    client = start(PLL_PASSWORD="one")()
    assert client.get("/media/file.csv").status_code == 401
    monkeypatch.delenv("PLL_PASSWORD")
    assert client.get("/media/file.csv").status_code == 403


def test_the_cookie_is_hidden_from_scripts_and_under_https_from_plain_http(visitor):
    for origin, secure in (("http://localhost", False), ("https://localhost", True)):
        client = visitor(headers={"Origin": origin}, follow_redirects=False)
        cookie = enter(client, "look").headers["set-cookie"]
        assert ("HttpOnly" in cookie, "Secure" in cookie) == (True, secure)


def test_listening_beyond_this_machine_needs_protection(capsys, monkeypatch, tmp_path, write):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLL_PASSWORD", raising=False)
    monkeypatch.setattr("pll_core.cli.app._is_free", None)  # it must refuse before it opens a port
    assert main(["app", "--host", "0.0.0.0"]) == 2
    assert "PLL_PASSWORD" in capsys.readouterr().err
    write(".streamlit/secrets.toml", "[auth\n")
    assert main(["app"]) == 2
    assert "secrets.toml" in capsys.readouterr().err


def test_the_data_page_opens_under_its_name(start, options):
    assert start()().get("/data?project=job").url == f"{URL}/?project=job"
    options["server.baseUrlPath"] = "pll"
    assert start()().get("/pll/data").url == f"{URL}/pll/"


def test_a_download_holds_over_a_restart_and_has_the_present_name_and_decisions(
    start, project, tmp_path
):
    address = "/download/export?project=job&run=1&format=csv&probabilities=true"
    assert start()().get(address).headers["content-disposition"].endswith("''Job.csv")
    project.store.rename('../Vögel: "2"; a=b')
    project.decide({"i0": "c2"}, reviewer="kim")
    answer = start()().get(address)
    assert answer.headers["content-disposition"].endswith("''V%C3%B6gel%202%20%3B%20a%3Db.csv")
    (tmp_path / "got.csv").write_bytes(answer.content)
    table = pd.read_csv(tmp_path / "got.csv")
    assert (table["label"].tolist(), "p:c2" in table) == (project.result().labels, True)
    assert table.loc[0, "label"] == "c2"
    people = start()().get("/download/annotators?project=job&run=1").text.splitlines()
    assert (people[0].split(",")[0], len(people)) == ("annotator", 4)
    assert len(json.loads(start()().get(address.replace("csv", "json")).text)) == 12


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("export?project=gone&run=1", "not here any more"),
        ("export?project=../home/job&run=1", "not here any more"),
        ("export?project=job&run=7", "no run 7"),
        ("export?project=job&run=x", "names no file"),
        ("other?project=job&run=1", "names no file"),
        ("export?project=job&run=1&format=exe", "no such format"),
    ],
)
def test_a_download_that_cannot_be_made_says_why(address, words, start, project):
    answer = start()().get(f"/download/{address}")
    assert (answer.status_code in (409, 410), words in answer.text) == (True, True)


def test_photos_and_names_are_served_to_reviewers_and_to_nobody_outside(visitor, tmp_path):
    dataset = Project.create(workspace.home() / "album", some_scenes(tmp_path, [3])).dataset
    photo, names = (
        f"/{picture_address(dataset.photos[0].picture)}",
        f"/{names_address('album', '')}",
    )
    client = visitor()
    assert {client.get(route).status_code for route in (photo, names)} == {401}
    enter(client, "look")
    reply = client.get(photo)
    assert (reply.content, reply.headers["content-type"]) == (
        dataset.photos[0].picture.read(),
        "image/jpeg",
    )
    assert client.get(names).json() == ["Bram Birch", "Juno Juniper"]
    file = dataset.photos[0].picture.path.name
    for old, new in ((file, "project.sqlite"), ("album", "gone"), ("photo-0", "photo-7")):
        assert client.get(photo.replace(old, new)).status_code == 404
    folders.release(workspace.home() / "album")
