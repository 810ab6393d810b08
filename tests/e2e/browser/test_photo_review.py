"""A day on the face sample: by photo and by person, with a colleague, a reload and a restart."""

import re
from urllib.parse import parse_qs, urlsplit

from driving import go, review_as, see, try_sample
from photo_support import MISSED, PHOTO
from playwright.sync_api import expect

from pll_core import Project
from pll_core.data.outcomes import NONE, NOT_A_FACE
from pll_core.project import workspace

NEW = "*Zoë* <b>Ash</b>"


def in_address(page, name):
    return parse_qs(urlsplit(page.evaluate("location.href")).query).get(name, [None])[0]


def shows(page, photo):
    expect(page.locator(".photos:not(.saving)")).to_have_attribute("data-photo", photo)


def tags(page):
    return page.locator(".tag b").all_text_contents()


def boxes(page):
    return page.locator(".box").evaluate_all("(all) => all.map((box) => box.dataset.item)")


def keys(page, *pressed, then):
    for key in pressed:
        page.keyboard.press(key)
    expect(page.locator(".photos:not(.saving) .notes")).to_contain_text(then)


def find(page, words, photo):
    page.get_by_role("textbox", name="Find a photo").fill(words)
    page.keyboard.press("Enter")
    shows(page, photo)


def by_photo(page, server, project):
    settled = project.review.settled
    shows(page, first := page.locator(".photos[data-photo$=jpg]").get_attribute("data-photo"))
    confirmed = dict(zip(boxes(page), tags(page), strict=True))
    keys(page, "Enter", "s", then="skipped")  # the second key waits for the next photo
    assert settled() == {i: n.replace("Nobody named", NONE) for i, n in confirmed.items()}
    see(page, "1 of 59 photos done")
    keys(page, "u", then="Taken back")
    page.keyboard.press("u")
    shows(page, first)
    assert (settled(), in_address(page, "photo")) == ({}, first)

    find(page, "acacia", "scene-12.jpg")
    (left, middle, right), names = boxes(page), tags(page)
    page.locator(".box").first.click()
    keys(page, "w", "2", then="2 faces named")
    assert settled() == {left: names[2], right: names[0]}
    keys(page, "2", then="Pia Pine is on more than one face")
    keys(page, "Enter", then="Confirm again")
    assert middle not in settled()
    page.keyboard.type(f"fo{NEW}\n")  # two decisions on one face, without waiting
    keys(page, then=f'named "{NEW}"')
    assert (settled()[left], tags(page)[0]) == (NEW, NEW)
    keys(page, "u", then="Taken back")
    assert settled()[left] == NOT_A_FACE

    project.decide({middle: "Ada Alder"}, reviewer="ben")
    page.keyboard.press("ArrowRight")
    # The page may have learned of that meanwhile. Then the two differ openly.
    keys(page, "n", then=re.compile("ben said|Other reviewers gave"))
    assert project.review.log.state.verdicts[middle].opinions["ben"] == "Ada Alder"
    assert settled().get(middle) != NONE

    find(page, "scene-04", PHOTO)
    whole = page.locator(".frame").bounding_box()
    page.keyboard.press("e")
    expect(page.locator(".enlarged .selected")).to_be_in_viewport(ratio=0.9)
    page.locator(".enlarged").evaluate("(stage) => stage.scrollTo(60, 60)")
    page.keyboard.press("d")
    frame = page.locator(".frame").bounding_box()
    assert frame["width"] > 1.9 * whole["width"]
    x, y, w, h = (side * frame["width"] / 720 for side in MISSED)
    page.mouse.move(frame["x"] + x, frame["y"] + y)
    page.mouse.down()
    page.mouse.move(frame["x"] + x + w, frame["y"] + y + h, steps=2)
    page.mouse.up()
    page.keyboard.type("obirch br\n")
    keys(page, then='named "Bram Birch"')
    drawn = boxes(page)[0]
    expect(page).to_have_url(re.compile("run=2"))
    row = project.to_frame().set_index("item").loc[drawn]
    assert row[["label", "decided_by"]].tolist() == ["Bram Birch", "ana"]
    assert max(abs(row[["x", "y", "w", "h"]] - list(MISSED))) <= 2

    server.kill()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("n")
    assert tags(page)[1] == "Nobody named"  # at once, with no server
    see(page, "Not saved yet")
    server.start()
    keys(page, then='marked "nobody named"')
    assert settled()[boxes(page)[1]] == NONE
    keys(page, "ArrowLeft", "Delete", then="Taken back: a drawn box")
    assert drawn not in [*boxes(page), *project.dataset.items]
    page.get_by_role("textbox", name="Find a photo").fill("")
    page.get_by_text("Without faces").click()
    shows(page, "scene-20.jpg")


def tiles(page):
    return page.locator(".tile").evaluate_all("(all) => all.map((tile) => tile.dataset.item)")


def by_person(page, project):
    settled = project.review.settled
    page.get_by_text("By person").click()
    page.get_by_role("searchbox").press_sequentially("damso")
    expect(page.locator(".entry")).to_have_count(1)
    page.locator(".entry").click()
    expect(page.locator(".person h2")).to_have_text("Dara Damson")
    wrong, *right = tiles(page)
    page.get_by_role("checkbox", name=wrong).click()
    page.get_by_role("button", name="Reject 1").click()
    keys(page, then="1 face sent to review")
    project.decide({right[0]: "Cleo Cedar"}, reviewer="ben")
    page.get_by_role("button", name=f"Confirm all {len(right)}").click()
    keys(page, then='ben said "Cleo Cedar"')
    labels = [settled()[item] for item in (wrong, *right)]
    assert labels == [NONE, "Cleo Cedar", *["Dara Damson"] * (len(right) - 1)]

    page.locator(".tabs").get_by_text("Unnamed").click()
    page.locator(".entry").filter(has_text="looks like Emil Elm").click()
    expect(page.locator(".person .alike")).to_contain_text("Emil Elm")
    other, *same = tiles(page)
    page.get_by_role("checkbox", name=other).click()
    page.reload()
    page.get_by_role("button", name=f"Name {len(same)} as Emil Elm").click()
    expect(page.locator(".person h2")).to_have_text("Emil Elm")
    assert [settled().get(item) for item in (other, *same)] == [None, *["Emil Elm"] * len(same)]
    face = page.locator(f".tile[data-item='{same[0]}']")
    expect(face.locator("img")).not_to_have_js_property("naturalWidth", 0)
    face.get_by_role("link", name="Photo").click()
    shows(page, project.dataset.parents[project.dataset.positions[same[0]]])
    assert "Emil Elm" in tags(page)


def overtaken(page, project):
    find(page, "scene-37", "scene-37.jpg")
    expect(page.locator(".notes")).not_to_contain_text("learning")  # so it asks for no news
    last = boxes(page)[-1]
    project.decide({last: "Ada Alder"}, reviewer="ben")
    keys(page, "Enter", then='ben said "Ada Alder"')
    expect(page.locator(".box.selected")).to_have_attribute("data-item", last)
    find(page, "scene-22", "scene-22.jpg")
    expect(page.locator(".notes")).not_to_contain_text("ben said")


def audited(page, project):
    page.get_by_role("radio", name="Audit").click()
    page.get_by_role("button", name="Start an audit").click()
    item = page.locator(".card[data-item^=face]").get_attribute("data-item")
    dataset = project.dataset
    see(page, dataset.photo_by_id[dataset.parents[dataset.positions[item]]].caption)
    expect(page.get_by_alt_text("Its photo")).to_have_js_property("naturalWidth", 720)


def test_naming_the_faces_of_the_sample(server, page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    review_as(page, server.start(), "ana")
    page.goto(server.url)
    try_sample(page, "scenes")
    see(page, "Mean confidence")
    go(page, "Review")
    project = Project.open(workspace.home() / in_address(page, "project"))
    by_photo(page, server, project)
    by_person(page, project)
    overtaken(page, project)
    audited(page, project)
    assert errors == []
