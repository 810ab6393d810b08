"""Downloading an encoder, from a stand-in for the hub on this machine."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import SAMPLES

from pll_core import Project, load
from pll_core.cli.main import main
from pll_core.features.encoders import pretrained
from pll_core.features.encoders.download import is_here
from pll_core.project import background_jobs, workspace

transformers = pytest.importorskip("transformers", reason="needs the encoders extra")
TABLE = "item,candidates,text\na,x|y,good film\nb,y,bad film\nc,x,good\n"


class Hub(BaseHTTPRequestHandler):
    """Serves the server's `files`, except that it refuses those in its `broken`."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        if self.path.startswith("/team/slow/") and name == "model.safetensors":
            self.server.asked.set()
            self.server.released.wait(120)
        content = b"[]" if "/tree/" in self.path else self.server.files.get(name)
        code = 404 if content is None else 403 if name in self.server.broken else 200
        self.send_response(code)
        if code == 404 and name != "tokenizer.json":  # a mirror sends no such header
            self.send_header("X-Error-Code", "EntryNotFound")
        content = content if code == 200 else b""
        if name != "tokenizer.json":
            self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def model_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    small = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=8, intermediate_size=8, **small)
    transformers.BertModel(config).save_pretrained(folder)
    words = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ngood\nbad\nfilm"
    return {file.name: file.read_bytes() for file in folder.iterdir()} | {"vocab.txt": words}


@pytest.fixture
def hub(model_files, monkeypatch, tmp_path):
    from huggingface_hub import close_session, constants

    def only_loopback(host, *more, find=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return find(host, *more, **options)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.broken, server.requests = dict(model_files), set(), []
        server.asked, server.released = threading.Event(), threading.Event()
        url = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # both remember an address
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
        monkeypatch.setitem(pretrained.DEFAULTS, "text", "team/tiny")
        close_session()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
        close_session()


@pytest.mark.parametrize("broken", ["model.safetensors", "vocab.txt"])
def test_a_failed_download_is_explained_and_resumes_and_is_not_repeated(broken, hub, write, capsys):
    command = ["run", str(table := write("t.csv", TABLE)), "--text-encoder", "team/tiny"]
    hub.broken = {broken}
    assert main(command) == 2
    said = capsys.readouterr().err
    assert all(words in said for words in ("the network", "try again", "--text-encoder builtin"))
    hub.broken = set()
    features = load(table, text_encoder="team/tiny").features
    assert (features[0] != features[1]).any()  # as they would not be without a vocabulary
    assert [path for path, agent in hub.requests if "team/tiny" not in path] == []
    assert all("telemetry/off" in agent for _, agent in hub.requests if "session_id" in agent)
    hub.requests.clear()
    assert (load(table, text_encoder="team/tiny").features == features).all()
    assert hub.requests == []


def test_a_stalled_download_can_be_cancelled_and_holds_up_nobody(hub, write, tmp_path):
    table, before = write("t.csv", TABLE), set(threading.enumerate())
    job = background_jobs.start(
        tmp_path, lambda report: load(table, text_encoder="team/slow", progress=report)
    )
    assert hub.asked.wait(60)
    assert load(table).encoders == {"text": "team/tiny"}
    assert (job.running, job.step) == (True, "Downloading team/slow")
    job.cancelled.set()
    assert job.ended.wait(60)
    assert "cancelled" in job.problem
    hub.released.set()
    for thread in set(threading.enumerate()) - before:
        if "fetch" in thread.name:  # it must not outlast the stand-in
            thread.join()
    hub.requests.clear()
    assert load(table, text_encoder="team/slow").has_features.all()
    assert (is_here("team/slow"), hub.requests) == (True, [])


def test_a_download_is_announced_and_only_the_first_time(hub, write, caplog):
    for _ in range(2):
        load(write("t.csv", TABLE))
    assert caplog.text.count("Downloading team/tiny") == 1


def test_garbled_weights_name_the_folder_to_delete(hub, write, capsys, tmp_path):
    hub.files["model.safetensors"] = b"garbled"
    assert main(["run", str(write("t.csv", TABLE)), "--text-encoder", "team/tiny"]) == 2
    folder = tmp_path / "hub" / "models--team--tiny"
    assert f"delete {folder}" in capsys.readouterr().err
    assert folder.is_dir()


def test_without_a_network_it_gives_up_after_one_try(hub, write, monkeypatch):
    tries = []

    def no_network(*arguments, **options):
        tries.append(arguments)
        raise socket.gaierror("no network")

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    assert "could not be downloaded" in load(write("t.csv", TABLE)).receipt.notes[-1]
    assert len(tries) == 1


def test_the_app_downloads_only_at_a_button_that_says_so(hub, visit):
    hub.broken = {"model.safetensors"}
    token = workspace.stage([("t.csv", TABLE.encode())])
    app = visit("data", upload=token)
    button = next(b for b in app.button if b.label == "Download the model and find the labels")
    assert hub.requests == []
    button.click().run()
    assert background_jobs.find(workspace.home() / app.query_params["project"]).ended.wait(120)
    shown = visit.words(app.switch_page("pages/disambiguate.py").run())
    assert "not with team/tiny: it could not be downloaded" in shown
    assert hub.requests
    assert workspace.staged(token) == []


def test_a_picture_search_downloads_only_at_a_button_and_says_if_that_fails(
    hub, visit, monkeypatch
):
    monkeypatch.setattr("pll_core.ui.explain.background._WAIT_SECONDS", 120)
    hub.broken = {"model.safetensors"}
    digits = SAMPLES / "digits"
    dataset = load(digits / "votes.csv", items=[digits / "items.csv", digits / "pictures.zip"])
    Project.create(workspace.home() / "job", dataset).run("majority")
    app = visit("browse", project="job", by="Picture", about="a seven")
    assert "google/siglip-base-patch16-224 (0.8 GB)" in visit.words(app)
    assert hub.requests == []
    next(b for b in app.button if b.label.startswith("Download the model")).click().run()
    assert hub.requests
    assert "it could not be downloaded" in visit.words(app.run())
