"""Make the screenshots in docs/images, from the bundled samples in a running app.

Run `python scripts/screenshots.py` with the dev extra. To make only some, give their names.
"""

import io
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page
from serving import APP, chromium, review_as, serving, wait_until_idle

from pll_core.inference.result import Result
from pll_core.project.project import Project
from pll_core.readers.samples import SAMPLES

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SHOTS = {
    "photo": "review?project=scenes&photo=scene-08.jpg",
    "people": "review?project=scenes&view=By+person&list=unnamed&face={unnamed}",
    "archive-results": "disambiguate?project=scenes",
    "map": "map?project=scenes&pictures=true&item={item}",
    "explain": "explain?project=scenes&item={item}",
    "crowd-annotators": "annotators?project=digits",
    "crowd-map": "map?project=digits",
    "crowd-review": "review?project=digits",
    "lesson": "learn?lesson=3&reveal=true",
    "lecture-question": "learn",
    "lecture-reveal": "learn?lesson=0&part=3&reveal=true",
    "lecture-handout": "course/handout.html?notes=true",
}


def telling_item(result: Result) -> str:
    """One with three candidates whose label is right but not beyond doubt."""
    fit = (result.correct == 1) & (result.dataset.candidate_counts == 3) & result.named
    return result.dataset.items[np.where(fit, np.abs(result.confidence - 0.85), 1).argmin()]


def review_some(page: Page, count: int = 6) -> None:
    """So that the page shows work in progress."""
    for _ in range(count):
        page.keyboard.press("Enter")
    page.get_by_text(f"{count} of ").wait_for()
    page.get_by_text("The model has learned").wait_for()


def open_handout(page: Page, url: str) -> None:
    """Show one page of the file that this address downloads."""
    page.goto("about:blank")
    page.set_content(page.request.get(url).text())
    page.locator('[id="slide-6.2"]').evaluate("slide => slide.scrollIntoView()")


def main(home: Path, names: list[str]) -> None:
    results = {
        sample.name: Project.create(home / sample.name, sample.load(), name=sample.title).run()
        for sample in SAMPLES
        if sample.name in ("scenes", "digits")
    }
    result = results["scenes"]
    dataset = result.dataset
    alike = (result.suggested == result.dataset.column("Emil Elm")) & (result.unnamed >= 0)
    shown = {"item": telling_item(result), "unnamed": dataset.items[alike.argmax()]}
    os.environ["PLL_HOME"] = str(home)
    IMAGES.mkdir(exist_ok=True)
    with serving(*APP) as url, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        review_as(page, url, "demo")
        for name in names:
            address = f"{url}/{SHOTS[name].format(**shown)}"
            if name == "lecture-handout":
                page.set_viewport_size({"width": 1040, "height": 1170})
                open_handout(page, address)
            else:
                page.set_viewport_size({"width": 1366, "height": 768})
                page.goto(address)
                wait_until_idle(page)
                if name == "crowd-review":
                    review_some(page)
                page.mouse.move(0, 0)
                wait_until_idle(page)
            shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            shot.quantize(kmeans=2, dither=Image.Dither.NONE).save(
                IMAGES / f"{name}.png", optimize=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or list(SHOTS))
