"""Using the app as a person does."""

from urllib.parse import quote

import pandas as pd
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect


def settled(page):
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def see(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def press(page, name, nth=0):
    settled(page)
    page.get_by_role("button", name=name).nth(nth).click()


def review_as(page, server, name):
    """Make this a browser that has been given its reviewer's name before."""
    page.context.add_cookies([{"name": "pll-reviewer", "value": quote(name), "url": server.url}])


def go(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    page.wait_for_timeout(300)
    settled(page)


def tab(page, title):
    settled(page)
    page.get_by_role("tab", name=title).click()
    settled(page)


def pick_from(page, box, option, *, typed=False):
    """A list closes when the page scrolls or shifts, so it may have to be opened again."""
    for tries_left in reversed(range(8)):
        settled(page)
        box.click()
        if typed:
            box.fill(option)
        try:
            return page.get_by_role("option", name=option).first.click(timeout=5000)
        except PlaywrightTimeoutError:
            if not tries_left:
                raise


def choose(page, label, option):
    field = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True))
    pick_from(page, field.get_by_role("combobox"), option)
    settled(page)


def start_an_endless_run(page):
    choose(page, "Method", "neural network")
    press(page, "Settings")
    page.get_by_label("Epochs", exact=True).fill("100000")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    press(page, "Run")
    see(page, "of 100000")


def upload(page, *paths):
    settled(page)
    page.locator("input[type=file]").set_input_files(paths)
    see(page, "Check what was read")


def start_over(page):
    """The check page has a field for files too, so wait until it has gone."""
    press(page, "Start over")
    see(page, "Or drop in your own data")
    expect(page.get_by_text("Check what was read")).to_have_count(0)


def download(page, name="Download CSV"):
    with page.expect_download() as event:
        press(page, name)
    return event.value.path()


def downloaded_table(page):
    return pd.read_csv(download(page), dtype=str, keep_default_na=False)


def lasso(page, *corners):
    """Draw around these corners, given as shares of the map's width and height."""
    settled(page)
    box = page.locator(".surface").bounding_box()
    path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
    page.mouse.move(*path[0])
    page.mouse.down()
    for corner in path[1:]:
        page.mouse.move(*corner, steps=2)
    page.mouse.up()


def try_sample(page, name):
    """By name, since on a busy machine the cards' buttons appear in any order."""
    page.locator(f".st-key-sample-{name}").get_by_role("button").click()
