"""The pages in real Chromium."""

import re

from driving import (
    choose,
    downloaded_table,
    go,
    pick_from,
    press,
    see,
    start_an_endless_run,
    start_over,
    try_sample,
    upload,
)
from playwright.sync_api import expect
from support import SAMPLES, case

from pll_core import Project, disambiguate, load


def test_from_an_upload_to_a_downloaded_csv(server, page):
    points = SAMPLES / "points" / "candidates.csv"
    page.goto(server.start().url)
    upload(page, points, points.with_name("truth.csv"))
    see(page, "180 read, 180 used")
    page.reload()
    press(page, "Find the labels")
    see(page, "Accuracy")
    assert downloaded_table(page)["label"].tolist() == disambiguate(load(points)).labels

    choose(page, "Method", "PLL-IF with an SVM")
    press(page, "Run")
    page.wait_for_url(re.compile("run=2"))
    page.reload()
    assert (
        downloaded_table(page)["label"].tolist() == disambiguate(load(points), "pll-if-svm").labels
    )
    go(page, "Explain")
    see(page, "Label impact")
    go(page, "Map")
    see(page, "own feature values")
    expect(page.locator(".legend .name")).to_have_text(["east", "north", "south", "west"])


def test_a_long_run_survives_a_reload_and_can_be_cancelled(server, page):
    page.goto(server.start().url)
    try_sample(page, "points")
    see(page, "Mean confidence")
    start_an_endless_run(page)
    page.reload()
    see(page, "of 100000")
    page.get_by_role("button", name="Cancel").click()
    see(page, "The run was cancelled")
    see(page, "Mean confidence")


def test_a_poor_annotator_can_be_excluded(server, page):
    page.goto(server.start().url)
    try_sample(page, "digits")
    see(page, "Changed against the vote")
    go(page, "Annotators")
    see(page, re.compile("This person (gives nearly the same|agrees .* chance)"))
    press(page, "Exclude and run again")
    see(page, re.compile(r'leaves out "sim-1[12]"\. That changed \d+ labels? against run 1'))


def test_a_group_and_a_selection_are_each_excluded_with_one_run(server, page, tmp_path):
    project = Project.create(tmp_path / "job", case("copying-annotators"))
    project.run()
    page.goto(f"{server.start(project.folder).url}/annotators")
    see(page, 'Group 1, "w4", "w5", "w6", answer alike')
    press(page, "Exclude group 1 and run again")
    see(page, 'leaves out "w4", "w5", "w6". That changed')
    for name in ("w0", "w2"):
        pick_from(page, page.get_by_test_id("stMultiSelect").get_by_role("combobox"), name)
        page.keyboard.press("Escape")
    see(page, "Exclude 2 selected")
    page.reload()
    press(page, "Exclude 2 selected and run again")
    see(page, 'leaves out "w4", "w5", "w6", "w0", "w2". That changed')
    assert project.runs["excluded"].map(len).tolist() == [0, 3, 5]


def test_questions_errors_and_corrections_on_the_data_page(server, page, write):
    page.goto(server.start().url)
    upload(page, write("bad.csv", "item,candidates\na,ash,oak\n"))
    see(page, "bad.csv, line 2: 3 fields")
    expect(page.get_by_role("button", name="Find the labels")).to_be_disabled()
    start_over(page)
    upload(page, write("two.csv", "item,who,label,answer\na,p,ash,big\na,q,oak,big\n"))
    see(page, "holds several questions")
    choose(page, "Question", "answer")
    see(page, "label: answer")
    choose(page, "Role of who", "Annotator")
    see(page, "annotator: who")
