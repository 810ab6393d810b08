"""Adding data and merging labels in real Chromium, while a colleague reviews."""

import pandas as pd
from driving import (
    choose,
    downloaded_table,
    go,
    pick_from,
    press,
    review_as,
    see,
    settled,
    tab,
    upload,
)
from playwright.sync_api import expect
from support import SAMPLES

from pll_core import Project, load

VOTES = pd.read_csv(SAMPLES / "digits" / "votes.csv", dtype=str)


def test_a_second_batch_a_merge_and_taking_both_back(server, new_page, tmp_path, write):
    project = Project.create(tmp_path / "job", load(VOTES[:1200]))
    project.run("dawid-skene", exclude=["sim-12"])
    first = project.to_frame()
    second = write("second.csv", VOTES[1200:].replace({"label": {"7": "7.0"}}).to_csv(index=False))
    sites = write("sites.csv", "item,site,shelf\ndigit-001,*north*,007\ndigit-499,south,b\n")
    page, colleague = new_page(), new_page()
    review_as(colleague, server, "r2")
    colleague.goto(f"{server.start(project.folder).url}/review")
    see(colleague, "of 400")

    page.goto(server.url)
    tab(page, "Add data")
    upload(page, second, sites)
    see(page, '300 new answers, 100 new items, 1 new label ("7.0")')
    page.reload()
    press(page, "Add to the project")
    expect(page.get_by_label("Result shown")).to_have_value(
        "Run 2: Dawid-Skene, without 1 of the annotators"
    )
    table = downloaded_table(page).set_index("item")
    assert (len(table), table.loc["digit-001"][["site", "shelf"]].tolist()) == (
        500,
        ["*north*", "007"],
    )

    decided = colleague.locator("[data-item]").get_attribute("data-item")
    colleague.keyboard.press("Enter")
    press(colleague, "Show run 2, on the present data")
    see(colleague, "1 of 500")
    assert list(project.review.settled()) == [decided]

    choose(page, "Result shown", "older data")
    see(page, "This run was made on older data")
    for title in ("Explain", "Annotators", "Deliver"):
        go(page, title)
        see(page, "This run was made on older data")
        expect(page.get_by_role("alert")).to_have_count(0)

    go(page, "Data")
    tab(page, "Add data")
    upload(page, second)
    see(page, "Nothing changes.")
    press(page, "Back to the project")
    tab(page, "Labels")
    press(page, "Merge these")
    see(page, 'Merged "7.0" into "7".')
    pick_from(page, page.get_by_test_id("stMultiSelect").get_by_role("combobox"), "0")
    page.keyboard.press("Escape")
    name = page.get_by_test_id("stSelectbox").get_by_role("combobox")
    pick_from(page, name, "<b>zero</b>", typed=True)
    press(page, "Rename")
    see(page, 'Renamed "0" to "<b>zero</b>".')
    assert set(project.to_frame()["label"]) == {*"123456789", "<b>zero</b>"}
    press(page, "Undo")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)

    tab(page, "History")
    for change, effect in (
        ("2: 300 new", "The data loses 300 answers"),
        ("3: Merged", "Take it back"),
    ):
        choose(page, "Take back a change", change)
        see(page, effect)
        press(page, "Take it back")
        see(page, f"Took back change {change[0]}")
    settled(page)
    go(page, "Disambiguate")
    expect(page.get_by_text("This run was made on older data")).to_have_count(0)
    table = downloaded_table(page)
    assert table["label"].tolist() == first["label"].tolist()
    assert table.set_index("item")["decided_by"][decided] == "r2"


def test_names_are_found_ticked_and_struck_out(server, new_page, tmp_path):
    names = [f"Person {letter}" for letter in "ABCDEFGHIJKLMNOP"] + ["Zoë *Quill*"]
    sets = pd.DataFrame({"item": names, "candidates": [f"Person A|{name}" for name in names]})
    project = Project.create(tmp_path / "job", load(sets))
    project.run("majority")
    page = new_page()
    page.goto(server.start(project.folder).url)
    tab(page, "Labels")
    page.get_by_label("Find a label").fill("zoe")
    page.keyboard.press("Enter")
    see(page, "1 of 17 labels")
    settled(page)
    page.locator(".dvn-scroller").click(position={"x": 15, "y": 52})
    expect(page.get_by_test_id("stMultiSelect")).to_contain_text(names[-1])
    press(page, "Strike out")
    see(page, 'Struck out: "Zoë *Quill*"')
    assert project.dataset.labels == tuple(names[:-1])
