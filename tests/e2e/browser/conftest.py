import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = int(os.environ.get("PLL_TEST_SECONDS", 90)) * 1000
expect.set_options(timeout=PATIENCE)


class Server:
    """`pll app` in its own process, started outside the checkout."""

    def __init__(self, folder):
        self.folder, self.process = folder, None
        (folder / "server.log").touch()
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, *arguments, **variables):
        command = [
            sys.executable,
            "-m",
            "pll_core",
            "app",
            "--port",
            str(self.port),
            "--no-browser",
            *map(str, arguments),
        ]
        return self.run(command, **variables)

    def run(self, command, **variables):
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | variables, stdout=log, stderr=log
            )
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            assert self.process.poll() is None, self.log
            time.sleep(0.1)
        raise TimeoutError(self.log)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @property
    def log(self):
        return (self.folder / "server.log").read_text()


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.kill()
    assert "Traceback" not in server.log, server.log


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since its event loop would be in the way of later tests'."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(filter(None, found), None), args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def new_page(browser, server):
    """Opens pages, each in its own context; none may ask anything of another host."""
    contexts, foreign = [], []

    def refuse(route):
        foreign.append(route.request.url)
        route.abort()

    def open_page(**options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}, **options))
        contexts[-1].set_default_timeout(PATIENCE)
        contexts[-1].route(lambda url: not url.startswith(server.url), refuse)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert foreign == []


@pytest.fixture
def page(new_page):
    return new_page()
