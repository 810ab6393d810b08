import json
import re
from urllib.parse import parse_qsl, urlsplit

from driving import press, see, settled
from playwright.sync_api import expect

from pll_core.ui.learn.course import PLACES


def link(page):
    settled(page)
    return dict(parse_qsl(urlsplit(page.url).query))


def test_a_lesson_opens_from_a_link_follows_its_sliders_and_is_shared(server, page, new_page):
    page.goto(f"{server.start().url}/learn?lesson=2&round=2&p=0.6&r=9")
    see(page, "The labels and the model in round 2")
    assert link(page) == {"lesson": "2", "round": "2", "p": "0.6"}
    expect(page.get_by_role("slider", name="Ambiguous items")).to_have_value("0.6")

    picture = page.get_by_role("img", name="decision boundary")
    before = picture.inner_html()
    page.get_by_role("slider", name="Round").press("ArrowRight")
    see(page, "The labels and the model in round 3")
    assert picture.inner_html() != before
    before = picture.inner_html()
    press(page, "Draw again")
    page.wait_for_url("**draw=2*")
    assert link(page) == {"lesson": "2", "round": "3", "p": "0.6", "draw": "2"}
    assert picture.inner_html() != before

    student = new_page()
    student.goto(page.url)
    expect(student.locator(".pll-board")).to_have_text(page.locator(".pll-board").text_content())
    assert student.get_by_role("img", name="decision boundary").inner_html() == picture.inner_html()

    page.get_by_role("radio", name="Partial labels").click()
    share = page.get_by_role("slider", name="Ambiguous items")
    expect(share).to_have_value("0.7")
    see(page, "56 of 80")
    assert link(page) == {"lesson": "1", "draw": "2", "2.1.round": "3", "2.1.p": "0.6"}

    shares = {"1": 70, "2": 60}
    for lesson, title, other in 3 * [("2", "2 · PLL-IF", "1"), ("1", "Partial labels", "2")]:
        page.get_by_role("radio", name=title).click()
        expect(page.get_by_role("slider", name="Round")).to_have_count(int(lesson) - 1)
        expect(share).to_have_value(f"{shares[lesson] / 100:g}")
        share.press("ArrowLeft")
        shares[lesson] -= 5
        page.wait_for_url(re.compile(f"[?&]p={shares[lesson] / 100:g}(&|$)"))
        assert link(page).get(f"{other}.1.p", "0.7") == f"{shares[other] / 100:g}"
    page.go_back()
    expect(share).to_have_value("0.6")


def test_a_clicker_gives_the_whole_lecture_and_its_handout_opens_offline(server, page, tmp_path):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(f"{server.start().url}/learn")
    see(page, "Who is in the yellow frame?")
    page.get_by_role("slider", name="Face").press("ArrowRight")
    page.wait_for_url("**face=3*")
    for place in PLACES:
        expect(page.locator(".pll-question")).to_be_in_viewport(ratio=1)
        page.keyboard.press("PageDown")
        expect(page.locator(".pll-board .pll-note")).to_be_in_viewport(ratio=1)
        assert link(page).items() >= place.link().items()
        formulas = page.locator(".katex-display")
        expect(formulas).to_have_count(len(place.slide.formulas))
        assert not any(formulas.evaluate_all("all => all.map(f => f.scrollWidth > f.clientWidth)"))
        assert page.locator(".katex-error").count() == 0
        page.keyboard.press("PageDown")
    assert link(page) == PLACES[-1].link() | {"reveal": "true", "0.1.face": "3"}

    page.get_by_role("slider", name="Votes to buy").press("ArrowRight")
    see(page, "After 120 more votes")
    page.get_by_role("button", name="Notes").click()
    see(page, "A vote is worth something only if")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Handout").click()
    for name in ("Jupyter notebook", "Handout for students"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert json.loads((tmp_path / "reviewed_labels.ipynb").read_bytes())["cells"]
    page.goto("about:blank")  # from where the fixture fails any request to another host
    page.set_content((tmp_path / "handout.html").read_text("utf-8"))
    for words in ("Face: 3", "Votes to buy: 120", "After 120 more votes"):
        expect(page.get_by_text(words)).to_be_visible()
    page.locator("#answers").evaluate("answers => answers.remove()")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1 + len(PLACES)


def test_a_teacher_chooses_some_slides_and_bookmarks_them(server, page, new_page):
    page.goto(f"{server.start().url}/learn?lesson=0&part=2&photos=4")
    expect(page.locator(".pll-album > *")).to_have_count(6)
    widths = page.locator(".pll-album > *").evaluate_all("all => all.map(f => f.clientWidth)")
    assert max(widths) - min(widths) <= 3
    page.get_by_role("button", name="Slide 0.2").click()
    for name, listed in ("6.2 Vote or model?", "6.2"), ("0.2 Add photos", "0.2-6.2"):
        page.get_by_text(name).click()
        page.wait_for_url(f"**slides={listed}*")

    later = new_page()
    later.goto(page.url)
    see(later, "To how many can the method put a face?")
    later.keyboard.press("PageDown")
    see(later, "From 4 photos")
    for key in ("PageUp", "PageUp", "PageDown", "PageDown"):  # none waits for the one before
        later.keyboard.press(key)
    see(later, "Slide 6.2")
    later.get_by_role("button", name="Handout").click()
    with later.expect_download() as download:
        later.get_by_role("button", name="Handout for students").click()
    handout = download.value.path().read_text("utf-8")
    assert re.findall(r'id="slide-(.*?)"', handout) == ["0.2", "6.2"]
