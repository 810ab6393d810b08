"""Plot accuracy against review effort.

Run `pll benchmark SETS... --suite review --json | python scripts/plot_effort.py OUT.png`
with the dev extra.
"""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright
from plotly.subplots import make_subplots

COLOURS = {
    "queue": "#0f766e",
    "least confident": "#e8843a",
    "ActiveLab": "#8f6bc4",
    "random": "#9aa5a3",
}


def main(out: Path) -> None:
    rows = [json.loads(line) for line in sys.stdin]
    sets = list(dict.fromkeys(row["set"] for row in rows if "," not in row["set"]))
    figure = make_subplots(
        cols=len(sets), subplot_titles=sets, x_title="Items reviewed (%)", y_title="Accuracy"
    )
    for row in rows:
        if row["set"] in sets:
            figure.add_scatter(
                y=[value for key, value in row.items() if key.endswith("%")],
                name=row["order"],
                mode="lines",
                line_color=COLOURS[row["order"]],
                showlegend=row["set"] == sets[0],
                row=1,
                col=sets.index(row["set"]) + 1,
            )
    figure.update_layout(template="simple_white", width=1100, height=340, margin={"t": 30, "b": 60})
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".svg-container").screenshot(path=out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
