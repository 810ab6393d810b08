"""What is being viewed survives a change of page, a reload and a restart, and a link repeats it."""

from dataclasses import replace

import pandas as pd
import pytest
from driving import choose, downloaded_table, go, lasso, press, see, settled
from playwright.sync_api import expect
from support import crowd

from pll_core import Project
from pll_core.project import workspace


@pytest.fixture
def projects():
    made = {}
    for name in ("ash", "birch", "Ülme (old)"):
        dataset = crowd([0.8, 0.6, 0.5], n=60, spread=0.5)
        dataset = replace(dataset, features=dataset.features[:, :2])  # a map without UMAP
        made[name] = Project.create(workspace.home() / name, dataset, name=f"*{name}* job")
        made[name].run("majority")
    made["ash"].run("auto")
    made["birch"].decide({"i0": "c0", "i1": "c1"}, reviewer="r1")
    return made


def shows(page, label, value):
    expect(page.get_by_role("combobox", name=label)).to_have_value(value)


def cards(page):
    expect(page.locator(".pll-project")).to_have_count(3)
    settled(page)
    return page.locator(".pll-project b").all_inner_texts()


def test_every_project_reopens_from_its_card_and_the_last_used_comes_first(server, page, projects):
    page.goto(server.start().url)
    see(page, "2 of 60 items reviewed")
    for name in ("Ülme (old)", "ash", "birch"):
        press(page, "Open", cards(page).index(f"*{name}* job"))
        see(page, "Mean confidence")
        go(page, "Data")
        see(page, f"*{name}* job, kept in")
        press(page, "Open or start another project")
        assert cards(page)[0] == f"*{name}* job"
    server.kill()
    page.goto(server.start().url)
    assert cards(page) == ["*birch* job", "*ash* job", "*Ülme (old)* job"]
    for address, words in {
        "?project=gone": 'There is no project "gone"',
        "map?project=ash&item=nope": 'There is no item "nope"',
        "deliver?project=ash&run=9": 'This project has no run "9"',
    }.items():
        page.goto(f"{server.url}/{address}")
        see(page, words)


def test_the_run_changes_only_by_the_doing_of_its_tab(server, page, projects):
    project = projects["ash"]
    first = project.to_frame(run=1)["label"].tolist()
    assert first != project.to_frame(run=2)["label"].tolist()
    page.goto(f"{server.start().url}/explain?project=ash&run=1&item=i7")
    see(page, "Item i7")
    for title in ("Deliver", "Learn", "Data", "Annotators", "Map"):
        go(page, title)
    see(page, "Item i7")
    other = page.context.new_page()
    other.goto(f"{server.url}/disambiguate?project=ash")
    press(other, "Run")
    shows(other, "Result shown", "Run 3: Automatic")
    go(page, "Disambiguate")
    shows(page, "Result shown", "Run 1: Majority vote")
    project.add(pd.DataFrame({"item": ["new"], "annotator": ["w0"], "label": ["c0"]}))
    page.get_by_role("radio", name="Doubtful").click()
    see(page, "made on older data")
    page.get_by_role("radio", name="All").click()  # the browser still has the run's old title
    shows(page, "Result shown", "Run 1 (older data): Majority vote")
    assert downloaded_table(page)["label"].tolist() == first
    press(page, "Show run 4, on the present data")
    shows(page, "Result shown", "Run 4: Automatic")
    assert len(downloaded_table(page)) == 61


def test_controls_survive_pages_a_reload_a_restart_and_a_link(server, new_page, projects):
    page = new_page()
    page.goto(f"{server.start().url}/explain?project=ash&item=i7")
    choose(page, "Suppose that it is", "c3")
    go(page, "Map")
    choose(page, "Colour by", "One label's probability")
    choose(page, "Label", "c2")
    lasso(page, (0.02, 0.1), (0.98, 0.1), (0.98, 0.6), (0.02, 0.6))
    selected = page.get_by_text("items, least sure first").inner_text().split("\n")[0]
    link = page.url
    go(page, "Deliver")
    server.kill()
    server.start()
    page.reload()
    go(page, "Explain")
    go(page, "Map")
    stranger = new_page()
    stranger.goto(link)
    for each in (page, stranger):
        see(each, selected)
        shows(each, "Colour by", "One label's probability")
        expect(each.get_by_role("combobox", name="Label", exact=True)).to_have_value("c2")
    go(page, "Explain")
    see(page, "Item i7")
    shows(page, "Suppose that it is", "c3")
    press(page, "Next")
    settled(page)
    assert "supposed" not in page.url
    page.go_back()
    see(page, "Item i7")
    shows(page, "Suppose that it is", "c3")
