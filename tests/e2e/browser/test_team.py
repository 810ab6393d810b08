"""A team's day: two projects, two runs, two people and a restart, and then the export."""

import time
from dataclasses import replace

import pandas as pd
import pytest
from driving import choose, download, go, pick_from, press, see, settled
from playwright.sync_api import expect
from support import crowd

from pll_core import Project
from pll_core.figures.plot_text import percent
from pll_core.project import workspace

LABELS = [f"c{label}" for label in range(10)]


@pytest.fixture
def projects():
    dataset = crowd([0.8, 0.6, 0.5], n=150, classes=10, spread=0.4)
    texts = tuple(f"Text {row}: {'and so on ' * 150}the end of {row}." for row in range(150))
    dataset = replace(dataset, features=dataset.features[:, :2], texts=texts, truth=None)
    made = [Project.create(workspace.home() / name, dataset) for name in ("trees", "birds")]
    for project in made:
        project.run()
    return made


def arrive(page, server, name):
    page.goto(server.url)
    page.locator(".st-key-open-trees").get_by_role("button").click()
    see(page, "Mean confidence")
    go(page, "Review")
    page.get_by_role("textbox", name="Your name").fill(name)
    press(page, "Start reviewing")
    see(page, "of 150 done")
    return page


def view(page, title):
    settled(page)
    page.get_by_text(title, exact=True).click()
    settled(page)


def on_the_card(page):
    expect(page.locator(".card .body")).to_be_visible()
    return page.locator(".card").get_attribute("data-item")


def answer(page, label):
    """Give the card's item this label, and return the item."""
    item = on_the_card(page)
    page.keyboard.type(f"o{label}\n")
    expect(page.locator(".card .foot")).to_contain_text(f'item "{item}"')
    return item


def relabel_on_the_map(page, server, item, label, button):
    page.goto(f"{server.url}/map?project=trees&run=1&item={item}")
    press(page, "Relabel")
    pick_from(page, page.get_by_role("combobox", name="New label"), label)
    press(page, button)
    see(page, f'Saved: item "{item}"')


def test_a_day_ends_with_an_export_that_matches_the_screen(server, new_page, projects):
    server.start()
    lead, helper, decided = arrive(new_page(), server, "r1"), arrive(new_page(), server, "r2"), {}
    assert "r1" not in lead.url
    go(helper, "Disambiguate")
    choose(helper, "Method", "Majority")
    press(helper, "Run")
    expect(helper.get_by_label("Result shown")).to_have_value("Run 2: Majority vote")

    # The lead's grid goes stale, and is then accepted with a double click.
    view(lead, "Grid")
    see(lead, "Sure examples of this label")
    tiles = lead.locator(".tile").evaluate_all("(tiles) => tiles.map((tile) => tile.dataset.item)")
    lead.get_by_role("button", name="Read in full").first.click()
    expect(lead.locator(".viewer")).to_contain_text(f"the end of {tiles[0][1:]}.")
    lead.keyboard.press("Escape")
    lead.locator(".tile label").nth(1).click()
    relabel_on_the_map(helper, server, tiles[0], "c9", "Relabel 1 item")
    lead.get_by_role("button", name="Accept").dblclick(delay=100)
    see(lead, f'Not saved for item "{tiles[0]}", which changed after you saw it. r2 said "c9".')
    decided |= {tiles[0]: ("c9", "r2")} | dict.fromkeys(tiles[2:], ("c0", "r1"))

    # The unticked item comes first in the queue, where Undo leaves the grid's batch alone.
    view(lead, "One by one")
    see(lead, "sent to review")
    lead.keyboard.press("u")
    see(lead, "There is nothing of yours to undo here.")
    assert answer(lead, "c5") == tiles[1]
    relabel_on_the_map(helper, server, tiles[1], "c6", "Overrule and relabel 1 item")
    decided[tiles[1]] = "c6", "r2"

    # A second opinion makes a dispute, which is settled after a restart and stays so.
    helper.goto(f"{server.url}/review?project=trees&run=2&second=true")
    disputed = answer(helper, "c7")
    see(helper, "Other reviewers gave")
    server.kill()
    server.start()
    lead.reload()
    expect(lead.get_by_label("Result shown")).to_have_value("Run 1: Automatic")
    view(lead, "Disagreements")
    choose(lead, "Final label", "c8")
    press(lead, "Settle")
    see(lead, "No reviewers disagree")
    decided[disputed] = "c8", "r1"
    helper.reload()
    see(helper, f"3 of {len(tiles)} done")

    # An audit with steady keys, and a second one that is begun and cancelled.
    view(lead, "Audit")
    lead.get_by_role("spinbutton").fill("24")
    lead.keyboard.press("Tab")
    press(lead, "Start an audit")
    see(lead, "0 of 24 done")
    assert lead.locator(".card .name").all_inner_texts() == LABELS
    audit = projects[0].review.open_audit(1)
    for number, drawn in enumerate(audit.sample):
        expect(lead.locator(".card")).to_have_attribute("data-item", drawn.item)
        label = drawn.label if number % 3 or drawn.item in decided else "c4"
        lead.keyboard.press("1234567890"[LABELS.index(label)])
        decided.setdefault(drawn.item, (label, "r1"))
    see(lead, "The audit is complete")
    deadline = time.monotonic() + 90
    while projects[0].review.unlearned(1):  # or the confidences could change after the download
        assert time.monotonic() < deadline
        lead.wait_for_timeout(200)
    go(lead, "Deliver")
    figure = lead.get_by_test_id("stMetric").filter(has_text="Audited accuracy")
    accuracy = figure.inner_text()
    view(helper, "Audit")
    press(helper, "Start an audit")
    see(helper, "0 of 100 done")
    item = on_the_card(helper)
    decided.setdefault(item, ("c3", "r2"))
    answer(helper, decided[item][0])
    see(lead, "A new audit of 100 items is under way")
    press(helper, "Cancel this audit")
    press(helper, "Yes, cancel it")
    see(helper, "The audit is cancelled")
    expect(lead.get_by_text("is under way")).to_have_count(0)
    assert figure.inner_text() == accuracy

    lead.get_by_text("Add every label's probability").click()
    expect(lead.get_by_test_id("stMetricValue").nth(1)).to_have_text(str(len(decided)))
    table = pd.read_csv(download(lead, "Download")).set_index("item")
    by_people = table[table["decided_by"] != "model"]
    assert by_people["label"].to_dict() == {item: label for item, (label, _) in decided.items()}
    assert all(who in by_people["decided_by"][item] for item, (_, who) in decided.items())
    item = table["confidence"].idxmin()
    label, confidence = table.loc[item, ["label", "confidence"]]
    assert table.loc[item, f"p:{label}"] == confidence
    lead.goto(f"{server.url}/explain?project=trees&run=1&item={item}")
    expect(lead.locator(".pll-verdict")).to_have_text(f"{label} {percent(confidence)} sure")
    bar = lead.locator("td[data-title=Probability] b").first
    expect(bar).to_have_text(percent(confidence))
    go(lead, "Map")
    expect(lead.locator(".pll-shares")).to_contain_text(f"{label}{percent(confidence)}")
    assert projects[1].review.log.state.size == 0


@pytest.mark.parametrize("width", [768, 390])
def test_review_and_explain_fit_a_narrow_screen(server, page, projects, width):
    page.set_viewport_size({"width": width, "height": 1000})
    page.goto(f"{server.start().url}/review?project=trees")
    page.get_by_role("textbox", name="Your name").fill("r1")
    press(page, "Start reviewing")
    see(page, "Sure examples" if width > 500 else "Accept")
    assert page.locator(".card .name").first.bounding_box()["width"] > 120
    view(page, "Grid")
    assert page.locator(".tile").first.bounding_box()["width"] > 280
    page.goto(f"{server.url}/explain?project=trees")
    assert page.locator("td[data-title=Probability]").first.bounding_box()["width"] > 170
