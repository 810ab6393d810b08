"""The page on which an upload is checked and corrected, in real Chromium."""

import os

from driving import choose, go, pick_from, press, see, settled, start_over, tab, upload
from playwright.sync_api import expect
from support import ROOT

TWO_QUESTIONS = "item,who,label,answer,site\na,p,ash,big,n\na,q,oak,big,n\nb,p,oak,small,s\n"
# Holds the loading of any upload until it is cancelled.
SLOW_LOADING = """
import time
from pll_core.features.encoders import embed

def embedded(dataset, chosen, progress):
    while True:
        progress(0.1, "Loading slowly")
        time.sleep(0.05)

embed.embedded = embedded
"""


def add_files(page, *paths):
    settled(page)
    before = page.url
    page.locator("input[type=file]").set_input_files(paths)
    page.wait_for_url(lambda url: url != before)


def use_as(page, number, purpose):
    pick_from(page, page.get_by_role("combobox", name="Use as").nth(number), purpose)


def test_choices_survive_a_reload_and_no_file_is_lost(server, page, write):
    page.goto(server.start().url)
    upload(page, write("votes.csv", TWO_QUESTIONS), write("z.zip", b"PK\x03\x04 broken"))
    choose(page, "Question", "answer")
    see(page, "the zip file is damaged")
    use_as(page, 1, "Leave out")
    choose(page, "Role of site", "Group")
    see(page, "group: site")
    page.reload()
    see(page, "label: answer")
    see(page, "group: site")

    add_files(page, write("later/votes.csv", "item,who,label,answer,site\nc,p,elm,big,n\n"))
    see(page, 'Two different files are called "votes.csv"')
    see(page, "4 read, 4 used")


def test_a_rival_is_chosen_by_its_card_and_remembered_for_the_next_batch(server, page, write):
    page.goto(server.start().url)
    upload(page, write("votes.csv", "item,red,blue\na,2,\nb,,3\nc,1,1\n"))
    see(page, "A column per label")
    see(page, "3 items, 2 annotators, 4 answers")
    expect(page.get_by_text("--layout")).to_have_count(0)
    press(page, "Read it this way")
    see(page, "The votes, as read")
    page.reload()
    see(page, "red: 1, blue: 1")
    press(page, "Find the labels")
    page.wait_for_url(lambda url: "upload=" not in url)
    see(page, "Download")
    go(page, "Data")
    tab(page, "Add data")
    upload(page, write("more.csv", "item,red,blue\nd,2,\ne,,3\n"))
    see(page, "2 new answers, 2 new items")


def test_corrections_take_effect_or_say_why_not(server, page, write):
    export = "HITId,WorkerId,Input.team,Answer.a,Answer.b\nh,w,red,ash,oak/NA\n"
    page.goto(server.start().url)
    upload(page, write("batch.csv", export))
    choose(page, "Role of Answer.b", "Labels")
    see(page, "w: oak/NA")
    choose(page, "Role of Input.team", "Annotator")
    choose(page, "Between labels", "Slash")
    see(page, "red: NA | oak")
    pick_from(page, page.get_by_role("combobox", name="Marks for no answer"), "NA")
    see(page, "red: oak")
    page.keyboard.press("Escape")
    choose(page, "Role of Input.team", "Labels")
    see(page, "holds no answers")


def test_every_column_is_in_sight_and_votes_set_aside_become_metadata(server, page, write):
    header = ",".join(["item", *(f"rater_{n}" for n in range(1, 10))])
    rows = "".join(f"\ni{n}" + f",{n % 3}" * 9 for n in range(6))
    page.goto(server.start().url)
    upload(page, write("votes.csv", header + rows))
    see(page, "54 read, 54 used")
    first, last = (page.get_by_role("combobox", name=f"Role of {n}") for n in ("item", "rater_9"))
    beside = page.get_by_text("The votes, as read").bounding_box()
    assert first.bounding_box()["x"] <= last.bounding_box()["x"] < beside["x"] - 100
    choose(page, "Role of rater_9", "No role")
    see(page, "48 read, 48 used")
    see(page, "metadata: rater_9")
    page.reload()
    see(page, "metadata: rater_9")
    expect(page.get_by_text("features: rater_9")).to_have_count(0)


def test_sheets_become_annotators_until_that_is_undone(server, page):
    page.goto(server.start().url)
    upload(page, ROOT / "tests" / "fixtures" / "readings" / "xlsx-sheet-per-rater" / "votes.xlsx")
    see(page, "annotator: (file name)")
    page.get_by_text("Each file is one annotator", exact=True).click()
    see(page, "Read them all as one job")


def test_a_cancelled_first_run_leads_back_to_the_upload(server, page, write):
    slow = write("slow/sitecustomize.py", SLOW_LOADING).parent
    page.goto(server.start(PYTHONPATH=os.pathsep.join([str(slow), str(ROOT)])).url)
    upload(page, write("votes.csv", TWO_QUESTIONS))
    choose(page, "Question", "answer")
    press(page, "Find the labels")
    see(page, "Loading slowly")
    page.get_by_role("button", name="Cancel").click()
    see(page, "The run was cancelled")
    page.reload()
    press(page, "Back to the upload")
    see(page, "label: answer")
    start_over(page)
    upload(page, write("numbers.csv", "item,length,width\na,1.5,2.5\n"))
    expect(page.get_by_role("alert").filter(has_text="no labels")).to_contain_text("“Labels”")
    expect(page.get_by_text("--column")).to_have_count(0)
