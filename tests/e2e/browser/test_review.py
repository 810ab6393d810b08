"""Review in real Chromium."""

import io
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from driving import choose, download, go, press, review_as, see, settled, tab, upload
from PIL import Image
from playwright.sync_api import expect
from support import SAMPLES, add_run, crowd

from pll_core import Project, disambiguate

WATCH = """(card) => {
  window.shown = [card.dataset.item];
  const frame = () => {
    if (window.shown.at(-1) !== card.dataset.item) window.shown.push(card.dataset.item);
    requestAnimationFrame(frame);
  };
  frame();
}"""


@pytest.fixture
def project(tmp_path):
    dataset = crowd([0.8, 0.6, 0.5], n=200)
    project = Project.create(tmp_path / "job", dataset, name="Job")
    add_run(project, disambiguate(dataset))
    return project


def log_of(project):
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as connection:
        return pd.read_sql("SELECT * FROM decisions ORDER BY id", connection)


def review(page, server, name="r1"):
    review_as(page, server, name)
    page.goto(f"{server.url}/review")
    see(page, " of 200 done")
    settled(page)


def shown(page):
    return page.locator(".card").get_attribute("data-item")


def test_fifty_quick_keys_land_on_the_fifty_items_shown(server, page, project):
    review(page, server.start(project.folder))
    page.locator(".card").evaluate(WATCH)
    for _ in range(50):
        page.keyboard.press("Enter")
    see(page, "50 of 200 done")
    assert log_of(project)["item"].tolist() == page.evaluate("window.shown")[:50]
    see(page, "The model has learned")
    page.reload()
    see(page, "50 of 200 done")
    assert shown(page) not in set(log_of(project)["item"])


def test_every_key_and_a_restart_of_the_server(server, page, project):
    review(page, server.start(project.folder))
    first, second_option = shown(page), page.locator(".card .name").nth(1).inner_text()
    for key in ("2", "x", "s", "o"):
        page.keyboard.press(key)
    page.keyboard.type("*ash* <b>rc</b>\n")  # at once, while the earlier keys are still waiting
    see(page, "3 of 200 done")
    page.keyboard.press("b")
    see(page, 'You said "*ash* <b>rc</b>".')
    page.keyboard.press("u")
    see(page, "2 of 200 done")
    see(page, "Taken back: item")
    log = log_of(project)
    assert log["action"].tolist() == ["label", "unsure", "skip", "label", "undo"]
    assert log.loc[0, ["item", "label", "reviewer"]].tolist() == [first, second_option, "r1"]

    server.kill()
    pending = shown(page)
    page.keyboard.press("Enter")
    notice = page.get_by_text("Not saved yet")
    expect(notice).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_visible()  # Streamlit's, about the connection
    shot = Image.open(io.BytesIO(notice.screenshot())).convert("RGB")
    assert shot.getpixel((shot.width // 2, shot.height - 3)) == (255, 208, 138)  # its own colour
    page.keyboard.press("Enter")  # it would apply to an item that nobody has seen
    server.start(project.folder)
    see(page, "3 of 200 done")
    assert log_of(project)["item"].tolist()[5:] == [pending]


def test_four_reviewers_then_a_disagreement(server, new_page, project):
    server.start(project.folder)
    pages = [new_page() for _ in range(4)]
    for number, page in enumerate(pages):
        review(page, server, f"r{number}")
    assert len({shown(page) for page in pages}) == 4
    for page in pages * 5:
        page.keyboard.press("Enter")
    for _ in range(450):
        if len(log := log_of(project)) < 20:
            pages[0].wait_for_timeout(200)
    assert (log["item"].nunique(), set(log["reviewer"].value_counts())) == (20, {5})

    page = pages[0]
    page.get_by_text("Filter", exact=True).click()
    page.get_by_text("Give a second opinion").click()
    see(page, "5 of 20 done")
    page.keyboard.type("oelm\n")  # with the focus still on the checkbox
    see(page, "6 of 20 done")
    page.get_by_text("Disagreements").click()
    see(page, "1 item to settle")
    choose(page, "Final label", "elm")
    press(page, "Settle")
    see(page, "No reviewers disagree")


def test_the_grid_then_an_audit_then_the_export(server, page, project):
    review(page, server.start(project.folder))
    page.get_by_text("Grid", exact=True).click()
    see(page, "Accept 24")
    page.locator(".tile label").first.click()
    page.wait_for_url("**wrong=**")
    page.reload()
    page.get_by_role("button", name="Accept 23").dblclick(delay=150)
    see(page, "Saved: 23 items labelled")
    page.wait_for_timeout(600)
    assert log_of(project)["action"].value_counts().to_dict() == {"label": 23, "request": 1}
    press(page, "Undo the last batch")
    see(page, "Taken back: 23 items")
    see(page, "Accept 23")

    page.get_by_text("Audit", exact=True).click()
    page.get_by_role("spinbutton").fill("5")
    page.keyboard.press("Tab")
    press(page, "Start an audit")
    see(page, "0 of 5 done")
    assert page.locator(".card .name").all_inner_texts() == ["c0", "c1", "c2", "c3"]
    assert "%" not in page.locator(".card .body").inner_text()
    for key in ("Enter", "s", *"11111"):
        page.keyboard.press(key)
    see(page, "5 of 5 done")
    see(page, "The audit is complete")
    go(page, "Deliver")
    see(page, "from 5 of the 5 items drawn")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text("195")
    choose(page, "Format", "Excel")
    table = pd.read_excel(download(page, "Download"), engine="openpyxl")
    assert table["decided_by"].value_counts().to_dict() == {"model": 195, "r1": 5}


def test_a_project_can_be_renamed_updated_and_deleted(server, page, project):
    page.goto(server.start(project.folder).url)
    tab(page, "Project")
    page.get_by_role("textbox", name="Name").fill("Trees")
    page.keyboard.press("Enter")
    see(page, "Trees, kept in")
    tab(page, "Add data")
    upload(page, SAMPLES / "points" / "candidates.csv")
    settled(page)
    page.get_by_text("Replace all its data").click()
    see(page, "The data loses 600 answers, 200 items")
    press(page, "Replace the data")
    page.wait_for_url("**/disambiguate*run=2*")  # until then, it shows the run on the old data
    see(page, "Mean confidence")
    assert len(project.dataset.items) == 180
    go(page, "Data")
    tab(page, "Project")
    page.get_by_text("for good").click()
    press(page, "Delete this project")
    see(page, "Try this sample")
    assert not project.folder.exists()
