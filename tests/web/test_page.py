"""The page, in a real browser: `METAKBQA_BROWSER`, or a Chromium or Chrome on the PATH."""

import os
import shutil
import threading
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import CITY, DESK, TOKEN, UNKNOWN, running, write_shop

import metakbqa
from benchmarks.speed_server import served

WAIT = 90_000  # milliseconds, which only keep a broken test from hanging
expect.set_options(timeout=WAIT)


@pytest.fixture(scope="module")
def browser():
    named = os.environ.get("METAKBQA_BROWSER")
    names = [named] if named else ["chromium", "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if named else pytest.skip)(f"found no {' or '.join(names)}")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, on markup that ran, and on a request to another host."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(WAIT)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with running(folder / "run", write_shop(folder)) as client:
        yield client


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.press("Enter")


def ask(page, question):
    page.get_by_role("combobox", name="Question").fill(question)
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{question} · metakbqa")


def assert_sound(page):
    """No label has become an element, and nothing is wider than the window."""
    assert page.locator("main :is(b, i, img, script)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_correction_holds_after_the_server_is_killed(page, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    shop, answer = write_shop(tmp_path), page.locator("[aria-label=Answer] .single")
    with served("--kb", shop) as first:
        assert f"lessons are kept in {tmp_path / 'data'}" in first.said
        page.goto(f"http://127.0.0.1:{first.port}/")
        ask(page, question := "Which product has the highest price?")
        expect(answer).to_contain_text(DESK)
        expect(page.locator(".reading")).to_contain_text("Take all products")
        expect(page.locator(".words")).to_contain_text("price→price")
        expect(page.locator(".steps li").first).to_contain_text(f"All(products){DESK}, =Chair, Lamp")
        expect(page.locator(".picture .node").first).to_have_text(DESK)
        page.get_by_text("SPARQL").press("Enter")
        expect(page.locator("pre")).to_contain_text("SELECT")
        assert_sound(page)

        press(page, "That’s wrong")
        page.get_by_label("Edit the program").fill("All(products) Lowest(prize)")
        press(page, "Run it")
        expect(page.get_by_role("alert")).to_contain_text("did you mean 'price'")
        page.keyboard.type("price")  # over the word at fault, which is selected
        press(page, "Run it")
        press(page, "Teach this program")
        expect(page.get_by_text("Saved as lesson 1")).to_be_visible()
        first.process.kill()
        expect(page.locator("#banner")).to_contain_text("cannot be reached")

    with served("--kb", shop, port=first.port) as second:
        assert second.said == first.said
        page.reload()
        expect(page.get_by_role("combobox", name="Question")).to_have_value(question)
        expect(answer).to_contain_text("Lamp")
        page.get_by_role("link", name="Taught by lesson 1").press("Enter")
        press(page, "Remove")
        press(page, "Remove for everyone")
        expect(page.get_by_text("There are no lessons yet")).to_be_visible()
        page.go_back()
        expect(answer).to_contain_text(DESK)


def test_a_decline_is_taught_by_a_reading_or_an_answer_on_a_phone(page, api):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(f"{api.url}/#/?{urlencode({'q': f'<i>{UNKNOWN}</i>'})}")
    expect(page.locator(".asked")).to_have_text(f"<i>{UNKNOWN}</i>")
    expect(page.locator(".asked mark", has_text="wampum")).to_be_visible()
    expect(page.locator(".reading")).to_contain_text("Its best reading")
    press(page, "Teach it")
    chosen = page.locator(".choices strong").first.inner_text()
    assert_sound(page)
    press(page, "This is right")
    expect(page.locator(".single")).to_contain_text(chosen)

    press(page, "That’s wrong")
    page.get_by_role("combobox", name="Give the answer").fill("Nobody")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The KB has no 'Nobody'")
    page.get_by_role("combobox", name="Give the answer").fill("<script>alert(1)</script>")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Taught by lesson 2")).to_be_visible()
    expect(page.locator(".single")).to_contain_text("<script>alert(1)</script>")
    page.get_by_role("link", name="Lessons").click()
    expect(page.locator(".choices strong")).to_have_text([f"<i>{UNKNOWN}</i>"] * 2)
    assert_sound(page)


def test_names_complete_by_keyboard_and_examples_answer(page, api):
    page.goto(api.url)
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("What is the city of ada b")
    expect(page.get_by_role("option")).to_have_text(["Ada Byroncustomers"])
    for key in ("ArrowDown", "Enter", "?", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_title(f"{CITY} · metakbqa")
    expect(page.locator(".single")).to_contain_text("Leeds")
    page.go_back()
    page.locator(".examples a").first.press("Enter")
    expect(page.get_by_role("region", name="Answer", exact=True)).to_be_visible()


def test_the_table_sorts_pages_charts_and_downloads(page, api):
    def show(program):
        page.goto(f"{api.url}/#/program?{urlencode({'p': program})}")

    show("All(orders) Show(quantity) Show(id)")
    press(page, "quantity ↕")
    press(page, "Next")
    expect(page.locator(".rows td:first-child")).to_have_text([str(number) for number in range(13, 25)])
    expect(page.locator(".pager")).to_contain_text("13–24 of 30 rows")

    show("All(products) Show(name) Show(serial)")
    expect(page.locator(".rows tbody tr").first).to_have_text(f"{DESK}9,007,199,254,740,993")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert Path(download.value.path()).read_text("utf-8-sig").splitlines()[2] == "'=Chair,7"

    show("All(customers) Per(-customer, count)")
    expect(page.locator(".chart figcaption")).to_have_text("count orders by customers")
    long, short = (bar.bounding_box()["width"] for bar in page.locator(".bar").all())
    assert long / short == pytest.approx(2, abs=0.05)


def test_the_graph_and_its_entities_can_be_browsed(page, api):
    page.goto(f"{api.url}/#/graph")
    expect(page.locator(".types h2")).to_have_text(["orders", "products", "customers"])
    page.get_by_role("combobox").fill("byron")
    page.get_by_role("option").click()
    expect(page.locator(".facts").first).to_contain_text("<script>alert(1)</script>")
    assert_sound(page)
    page.goto(f"{api.url}/#/entity?id=orders")
    page.get_by_role("link", name="all 30").click()
    expect(page.locator(".pager")).to_contain_text("of 30 rows")


def test_a_shared_link_waits_for_the_token_and_the_import(page, api, monkeypatch):
    api.wait_for("ready")
    go, load = threading.Event(), metakbqa.load
    monkeypatch.setattr("metakbqa.answering.run.load", lambda *given: go.wait(WAIT / 1000) and load(*given))
    with running(api.service.path, None, read_only=True, token=TOKEN) as guarded:
        page.goto(f"{guarded.url}/#/?{urlencode({'q': CITY})}")
        page.get_by_label("Enter the token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That token was refused.")
        page.get_by_label("Enter the token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Importing shop.sqlite")).to_be_visible()
        go.set()
        expect(page.locator(".single")).to_contain_text("Leeds")
        expect(page.locator(".actions button")).to_have_text(["Download CSV", "Copy link"])
