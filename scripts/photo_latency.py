"""Time review by photo and by person on a simulated archive, in Chromium.

Run `python scripts/photo_latency.py [FACES]` with the dev extra. There are a quarter as many names.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import Page
from serving import PATIENCE_MS, chromium, review_as, serving

from pll_core.benchmarks.archive import simulated_archive
from pll_core.data.photos import Mention, Photo
from pll_core.project.project import Project

# From the input event until the next frame shows its effect, and until the server's reply is drawn.
TIMER = """async ([kind, count]) => {
  const root = [...document.querySelectorAll("*")].map((n) => n.shadowRoot?.querySelector(".photos")).find(Boolean);
  const frame = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  const read = () => root.querySelector(".entries")?.textContent ?? root.dataset.photo;
  const times = [];
  for (let n = 0; n < count; n++) {
    await new Promise((resume) => setTimeout(resume, 500));
    const before = read(), start = performance.now();
    if (kind === "key") document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
    else Object.assign(root.querySelector("[type=search]"), { value: `son ${11 + n}` }).oninput();
    do await frame(); while (read() === before);
    const shown = performance.now() - start;
    while (root.classList.contains("saving")) await frame();
    times.push([shown, performance.now() - start]);
  }
  return times;
}"""  # noqa: E501


def make_project(folder: Path, faces: int) -> None:
    dataset = simulated_archive(faces, faces // 4)
    assert dataset.groups is not None
    rows, boxes, names = (
        defaultdict[str, list[int]](list),
        np.empty((faces, 4)),
        dataset.candidate_matrix,
    )
    for row, photo in enumerate(dataset.groups):
        boxes[row] = 0.04 + 0.24 * len(rows[photo]), 0.3, 0.18, 0.27
        rows[photo].append(row)
    photos = []
    for photo, (row, *_) in rows.items():
        own = [dataset.labels[c] for c in names.indices[slice(*names.indptr[row : row + 2])]]
        mentions = tuple(Mention(name, name) for name in own)
        photos.append(Photo(photo, (1200, 800), None, ", ".join(own), mentions))
    dataset = dataset.updated(parents=dataset.groups, boxes=boxes, photos=tuple(photos))
    Project.create(folder, dataset, name="Latency").run()


def timings(page: Page, url: str, ready: str, kind: str, count: int) -> np.ndarray:
    page.goto(url)
    page.locator(ready).first.wait_for(timeout=PATIENCE_MS)
    page.wait_for_timeout(4000)
    return np.array(page.evaluate(TIMER, [kind, count]))


def main(faces: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        make_project(folder := Path(scratch, "project"), faces)
        with serving("pll_core", "app", str(folder), "--no-browser", "--port") as url:
            review_as(page := browser.new_page(), url, "timer")
            searches = timings(page, f"{url}/review?view=By+person", ".entry", "search", 20)
            keys = timings(page, f"{url}/review", ".box", "key", 40)
    waits = {
        "next photo shown": keys[:, 0],
        "photo saved": keys[:, 1],
        "name found": searches[:, 0],
    }
    for name, times in waits.items():
        middle, slow = np.percentile(times, (50, 90))
        print(f"{faces:,} faces, {name}: median {middle:.0f} ms, 90th percentile {slow:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
