"""Time every slider of the lessons against a bare Streamlit slider, in one run of Chromium.

Run `python scripts/slider_latency.py` with the dev extra. Each slider steps through values that
it has not shown, then back through the same ones. The bare sliders move after every
step, so that a busy machine slows both sides of a ratio.
"""

import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, ViewportSize
from serving import APP, chromium, serving

from pll_core.runtime.array_types import Matrix
from pll_core.runtime.atomic_files import app_folder

STEPS = 5
SCREEN: ViewportSize = {"width": 1366, "height": 768}
BOARD, TEXT = ".pll-board", "[data-testid=stText]"
SLIDES = (
    "lesson=0&part=2&photos=2",
    "lesson=1&p=0.3&r=1&epsilon=0.3",
    "lesson=2&round=2&p=0.5&r=1",
    "lesson=2&part=2&removed=2&C=0.1",
    "lesson=2&part=3&until=2",
    "lesson=3&K=20&lambda=0.03",
    "lesson=4&company=0.3",
    "lesson=4&part=2&scrambled=0.3",
    "lesson=5",
    "lesson=5&part=2&width=0.07",
    "lesson=5&part=3&round=2",
    "lesson=6&careless=1&copiers=1",
    "lesson=6&part=2&careless=1&copiers=1",
    "lesson=6&part=3",
)
BARE_APP = """
import streamlit as st
st.text(f"value {st.slider('Value', 0, 1000, 9)}")
"""
# From the key press until the outcome has changed and the browser has drawn it.
WATCH = """(selector) => {
  const node = document.querySelector(selector);
  window.answer = new Promise((resume, fail) => {
    let start;
    addEventListener("keydown", () => (start = performance.now()), { capture: true, once: true });
    const watcher = new MutationObserver(() => {
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resume(performance.now() - start)));
    });
    watcher.observe(node, { subtree: true, childList: true, characterData: true });
    setTimeout(() => fail(new Error("The slider changed nothing.")), 20000);
  });
}"""


def step(page: Page, nth: int, key: str, outcome: str) -> float:
    page.get_by_role("slider").nth(nth).focus()
    page.evaluate(WATCH, outcome)
    page.keyboard.press(key)
    time = page.evaluate("answer")
    page.wait_for_timeout(50)
    return float(time)


def warm_up(page: Page, outcome: str) -> None:
    """Lets the browser compile its scripts, using no value above the first slider's own."""
    page.wait_for_timeout(500)
    for key in ("ArrowLeft", "ArrowRight") * 3:
        step(page, 0, key, outcome)


def timings(page: Page, nth: int, bare: list[Page]) -> dict[str, Matrix]:
    """For new and repeated values, a row of times a step: the lesson's, then each bare app's."""
    slider = page.get_by_role("slider").nth(nth)
    value, most, size = (float(slider.get_attribute(n) or 1) for n in ("value", "max", "step"))
    return {
        kind: np.array(
            [
                [step(page, nth, key, BOARD), *(step(other, 0, key, TEXT) for other in bare)]
                for _ in range(min(STEPS, round((most - value) / size)))
            ]
        )
        for kind, key in (("new", "ArrowRight"), ("repeated", "ArrowLeft"))
    }


def report(name: str, found: dict[str, Matrix]) -> None:
    for kind, times in found.items():
        own, plain, ours = np.median(times, axis=0)
        print(
            f"{name}, {kind}: median {own:.0f} ms; {own / plain:.1f} x bare with Streamlit's "
            f"defaults ({plain:.0f} ms), {own / ours:.1f} x with our config ({ours:.0f} ms)"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser, ExitStack() as servers:
        script = Path(scratch, "bare.py")
        script.write_text(BARE_APP, encoding="utf-8")
        quiet = (
            "--server.address=127.0.0.1",
            "--server.headless=true",
            "--browser.gatherUsageStats=false",
        )
        bare = []
        # Streamlit reads the config of the folder that it starts in. Ours makes every rerun faster.
        for folder in (scratch, app_folder()):
            with chdir(folder):
                server = serving("streamlit", "run", str(script), *quiet, "--server.port")
                bare.append(browser.new_page(viewport=SCREEN))
                bare[-1].goto(servers.enter_context(server))
            bare[-1].get_by_text("value 9").wait_for()
            warm_up(bare[-1], TEXT)
        url = servers.enter_context(serving(*APP))
        page, everything = browser.new_page(viewport=SCREEN), []
        for query in SLIDES:
            page.goto(f"{url}/learn?{query}&reveal=true")
            page.locator(f"{BOARD} svg").first.wait_for(timeout=120_000)
            page.get_by_role("slider").first.wait_for()
            warm_up(page, BOARD)
            for nth, slider in enumerate(page.get_by_role("slider").all()):
                everything.append(timings(page, nth, bare))
                name = slider.get_attribute("aria-label")
                report(f"{query.split('&')[0]}, {name}", everything[-1])
    pooled = {kind: np.vstack([each[kind] for each in everything]) for kind in everything[0]}
    report("all sliders", pooled)


if __name__ == "__main__":
    main()
