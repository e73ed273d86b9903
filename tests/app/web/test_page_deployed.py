"""The page and `/docs` as deployed: behind a proxy, with a key, and with a user's own models."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests import toy
from tests.browser import enter, proxying, settled, text_of, visiting
from tests.commands import environment, luong, serving

KEY = "s3cret'$key"
WINDOW = 1


@pytest.fixture(scope="module")
def plain():
    with serving("--models", toy.BUNDLE) as client:
        yield client


@pytest.fixture(scope="module")
def guarded():
    with (
        serving("--models", toy.BUNDLE, "--root-path", "/mt", "--api-key", KEY) as client,
        proxying(client, "/mt") as url,
    ):
        yield url


def give_key(page, key):
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type(f"{key}\n")


def try_translate(page):
    page.locator('[data-path="/translate"]').click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Hund")


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_the_policy_is_strict(plain, path):
    policy = plain.get(path).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert not re.search(r"unsafe|\*|http", policy)


def test_files_are_revalidated_and_no_others_are_served(plain):
    reply = plain.get("/web/main.js")
    assert reply.headers["content-type"].startswith("text/javascript")
    assert reply.headers["cache-control"] == "no-cache"
    again = plain.get("/web/main.js", headers={"If-None-Match": reply.headers["etag"]})
    assert again.status_code == 304
    for path in ("/web/index.html", "/web/..%2Fpage.py", "/swagger/__init__.py"):
        assert plain.get(path).status_code == 404


def test_behind_a_proxy_that_the_service_was_not_told_of(browser, plain):
    with proxying(plain, "/tools/mt") as url, visiting(browser, f"{url}/") as page:
        enter(page, "Old dog sleeps.")
        expect(page.locator("#target")).to_have_text("Schläft Hund alt.")
        expect(page.locator("#source-language option")).to_have_text(["English"])
        expect(page.locator("#swap")).to_be_disabled()
        page.get_by_role("link", name="API reference").click()
        try_translate(page)


@pytest.mark.parametrize("slash", ["", "/"])
def test_under_a_root_path_the_page_asks_for_the_key_once(browser, guarded, slash):
    with visiting(browser, guarded + slash, refusals=["401"]) as page:
        form = page.locator("#key-form")
        expect(form).to_be_visible()
        asking = form.evaluate("(form) => getComputedStyle(form).backgroundColor")
        give_key(page, "wrong")
        expect(page.get_by_role("alert")).to_contain_text("Wrong key")
        expect(page.get_by_label("API key")).to_have_attribute("aria-invalid", "true")
        expect(form).not_to_have_css("background-color", asking)
        give_key(page, KEY)
        enter(page, "Old dog sleeps.")
        page.reload()
        enter(page, "Old dog sleeps.")
        expect(page.locator("#key-form")).to_be_hidden()
        page.click("#request-tab")
        command = page.text_content("#curl")
        assert "s3cret" not in command
        variables = environment(API_KEY=KEY, no_proxy="*")
        reply = json.loads(subprocess.check_output(["sh", "-c", command], env=variables))
        assert reply["translations"][0]["text"] == text_of(page, "target")


def test_the_docs_can_be_tried_under_a_root_path_with_a_key(browser, guarded):
    with visiting(browser, f"{guarded}/docs") as page:
        page.locator("button.authorize").click()
        page.locator(".modal-ux input").fill(KEY)
        page.get_by_role("button", name="Apply credentials").click()
        page.locator(".modal-ux .btn-done").click()
        try_translate(page)


def test_local_attention_shows_its_window_and_centre(browser, tmp_path):
    trained = luong(
        *("train", "--source", "en", "--target", "de", "--recipe", toy.RECIPE, "--steps", 40),
        *("--train", toy.write_corpus(tmp_path / "toy.tsv"), "--out", tmp_path / "local"),
        *("--attention-type", "local-p", "--window", WINDOW, "--name", "local"),
    )
    assert trained.returncode == 0, trained.stderr
    with (
        serving("--models", toy.BUNDLE, tmp_path / "local") as client,
        visiting(browser, str(client.base_url)) as page,
    ):
        enter(page, "Old dog sees small red cat.")
        page.select_option("#model", "local")
        settled(page)
        with page.expect_response("**/align") as reply:
            page.click("#attention-tab")
        [attention] = reply.value.json()["translations"][0]["attention"]
        expect(page.locator("figcaption")).to_contain_text(f"D = {WINDOW}")
        rows = page.locator("tbody tr").all()
        for row, weights, center in zip(
            rows, attention["weights"], attention["centers"], strict=True
        ):
            inside = row.locator("td.window").evaluate_all(
                "(all) => all.map((e) => e.cellIndex - 1)"
            )
            assert {s for s, weight in enumerate(weights) if weight} <= set(inside)
            assert len(inside) <= 2 * WINDOW + 1
            cell, dot = (row.locator(part).first.bounding_box() for part in ("td", ".center"))
            drawn = (dot["x"] + dot["width"] / 2 - cell["x"]) / cell["width"] - 0.5
            assert drawn == pytest.approx(center, abs=0.1)
