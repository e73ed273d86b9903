"""What the page shows: highlights, links, attention, failures and its layout."""

import json
import re
import subprocess
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.app.web.texts import ENGLISH, GERMAN, LONG, MAIL
from tests.browser import (
    chosen,
    enter,
    hold,
    marked,
    point_at,
    posts,
    settled,
    text_of,
    translation,
    visiting,
)
from tests.commands import environment

PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}


def test_the_translation_follows_typing_after_a_pause(page):
    expect(chosen(page, "source")).to_have_text("Detect language")
    sent = posts(page)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.type(ENGLISH)
    page.clock.resume()
    expect(page.locator("#target")).to_have_text(GERMAN)
    assert [body["text"] for body in sent] == [ENGLISH]
    page.click("#clear")
    expect(page.locator("#target")).to_have_text("")
    page.locator("#examples button").first.click()
    expect(page.locator("#target")).not_to_have_text("")


def test_a_request_that_is_overtaken_is_aborted(page):
    hold(page)
    with page.expect_request("**/translate"):
        page.fill("#source", "The house is old.")
    with page.expect_event("requestfailed") as aborted:
        enter(page, ENGLISH)
    assert aborted.value.post_data_json["text"] == "The house is old."
    expect(page.locator("#target")).to_have_text(GERMAN)
    expect(page.locator("#problem")).to_be_hidden()


def test_pointing_at_a_word_after_emoji_lights_its_partners_on_both_sides(page):
    enter(page, "👩‍👩‍👧 😀 The government has 12 problems.")
    for side, other in (("source", "target"), ("target", "source")):
        point_at(page, side, "12")
        assert marked(page, "lit", other) == ["12"]
        expect(page.locator(".word.lit")).to_have_text(["12", "12"])
        expect(page.locator("path.lit")).to_have_count(1)
    page.locator(".word.source", has_text="government").hover()
    assert "Regierung" in marked(page, "lit", "target")
    page.mouse.move(0, 0)
    expect(page.locator(".lit")).to_have_count(0)
    assert marked(page, "lit", "target") == []


def test_the_word_under_the_pointer_is_lit_at_any_width(page):
    filler = " ".join(f"{ENGLISH[:-1]} with {number} dogs." for number in range(700, 880))
    enter(page, f"{MAIL}\n\n\t{'x' * 200}  {filler}\n")
    assert len(text_of(page, "source")) > 8_000
    for width in (390, 721, 1012, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        for word in ("12", "https://example.org/track?id=7", "34", "56", "790", "879"):
            for side, other in (("source", "target"), ("target", "source")):
                point_at(page, side, word)
                assert marked(page, "chosen", side) == [word], (width, side)
                assert marked(page, "lit", other) == [word], (width, side)


def test_a_long_result_makes_no_more_elements_than_a_short_one(page):
    """An element for each word is what takes a browser quadratic time to lay out."""
    count = "document.querySelectorAll('main *:not(#alternatives *)').length"
    enter(page, f"{ENGLISH} " * 2)
    few = page.evaluate(count)
    enter(page, f"{ENGLISH} " * 1_770)
    assert len(text_of(page, "source")) > 53_000
    expect(page.locator("#position")).to_have_text("Sentence 1770 of 1770")
    assert page.evaluate(count) == few
    enter(page, ENGLISH)
    enter(page, "Hund " * 600, "target")
    expect(page.locator("#links")).to_contain_text("not drawn")


def test_it_works_by_keyboard_alone(page):
    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    page.keyboard.type("12 dogs sleep. The government has 34 problems.")
    settled(page)
    expect(page.locator("#position")).to_have_text("Sentence 2 of 2")
    page.keyboard.press("Control+Home")
    expect(page.locator(".word.lit")).to_have_text(["12", "12"])
    assert marked(page, "lit", "target") == ["12"]
    tab_to("#next")
    page.keyboard.press("Enter")
    tab_to(".word")
    page.keyboard.press("ArrowRight")
    assert marked(page, "chosen", "source") == ["government"]
    assert "Regierung" in marked(page, "lit", "target")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".word.target.chosen")).to_be_focused()
    tab_to("[role=tab]")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("grid")).to_be_visible()
    tab_to("td")
    page.keyboard.press("End")
    expect(page.locator(".tip")).to_contain_text("⟨end⟩")


LINKED_WORDS = """() => {
  const origin = document.querySelector(".blocks").getBoundingClientRect();
  const at = (side, {x, y}) => [...document.querySelectorAll(`.word.${side}`)].findIndex((word) => {
    const box = word.getBoundingClientRect();
    return Math.abs(origin.x + x - box.x - box.width / 2) < box.width / 2 + 1
      && Math.abs(origin.y + y - box.y - box.height / 2) < box.height / 2 + 1;
  });
  return [...document.querySelectorAll(".blocks path")].map((path) =>
    `${at("source", path.getPointAtLength(0))}-${at("target", path.getPointAtLength(1e6))}`);
}"""


def test_each_curve_joins_its_words_at_any_width(page, client):
    enter(page, LONG)
    links = translation(client, LONG, alignment=True)["alignment"]["pharaoh"].split()
    for width in (1280, 800, 320):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate(
            "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }"
        )
        assert page.evaluate(LINKED_WORDS) == links


def test_links_show_whole_words_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    enter(page, "Wir haben die Geschwindigkeitsbegrenzung auf der Autobahn gestern nicht gesehen.")
    word = page.locator(".word", has_text="Geschwindigkeitsbegrenzung")
    lines, is_cut = word.evaluate(
        """(word) => {
          const range = new Range();
          range.selectNodeContents(word);
          return [range.getClientRects().length, word.scrollWidth > word.clientWidth];
        }"""
    )
    assert (lines, is_cut) == (1, False)
    box = word.bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] < 390


def test_the_markers_of_a_list_are_not_paged_as_sentences(page):
    enter(
        page, "- Open the door.\n- Close the window.\n\n---\n\n1. Sit down.\nb) Read the book.\n7"
    )
    for number, word in ((4, "book"), (3, "Sit"), (2, "window"), (1, "door")):
        expect(page.locator("#position")).to_have_text(f"Sentence {number} of 4")
        expect(page.locator(".word.source", has_text=word)).to_be_visible()
        page.click("#previous", force=True)


def test_attention_is_asked_for_when_opened_and_for_one_sentence_of_a_long_text(page, client):
    sent = posts(page)
    enter(page, "7\n" * 500 + " " * 10_000 + ENGLISH)
    assert [body.get("attention") for body in sent] == [None]
    page.click("#attention-tab")
    pair = {"source_text": ENGLISH, "target_text": GERMAN, "attention": True}
    [attention] = client.post("/align", json=pair).json()["translations"][0]["attention"]
    labels = [piece["text"] or "⟨end⟩" for piece in attention["source_pieces"]]
    expect(page.get_by_role("columnheader")).to_have_text(labels)
    weights = "(cells) => cells.map((cell) => Number(cell.style.getPropertyValue('--weight')))"
    assert page.locator("tbody td").evaluate_all(weights) == [
        weight for row in attention["weights"] for weight in row
    ]
    expect(page.locator(".window, .center")).to_have_count(0)


def test_the_attention_is_that_of_the_translation_that_is_shown(page):
    enter(page, "This is <b>very important. Read it</b> before you start.")
    expect(page.locator("#position")).to_have_text("Sentence 2 of 2")
    [shown] = marked(page, "current", "target")
    page.click("#attention-tab")
    expect(page.get_by_role("grid")).to_be_visible()
    *pieces, _end = page.get_by_role("rowheader").all_text_contents()
    assert re.sub(r"[\s·]", "", "".join(pieces)) == shown.replace(" ", "")


def test_a_weight_stands_beside_its_cell_and_the_page_does_not_jump(page):
    page.set_viewport_size({"width": 900, "height": 500})
    enter(page, LONG)
    expect(page.locator("#alternatives")).to_be_visible()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.locator("#attention-tab").scroll_into_view_if_needed()
    place = page.locator("#attention-tab").bounding_box()
    release = hold(page, "align")
    with page.expect_request("**/align"):
        page.click("#attention-tab")
    assert page.locator("#attention-tab").bounding_box() == place
    release()
    expect(page.get_by_role("grid")).to_be_visible()
    assert page.locator("#attention-tab").bounding_box() == place

    def assert_tip_is_beside(cell):
        tip = page.locator(".tip")
        weight = float(cell.evaluate("(cell) => cell.style.getPropertyValue('--weight')"))
        expect(tip).to_contain_text(f"{weight:.4f}")
        expect(tip).to_be_in_viewport(ratio=1)
        a, b = cell.bounding_box(), tip.bounding_box()
        assert abs(a["y"] - b["y"]) < 50
        assert b["x"] <= a["x"] + a["width"] / 2 <= b["x"] + b["width"]

    first = page.locator("tbody tr").nth(2).locator("td").nth(2)
    first.click()
    assert_tip_is_beside(first)
    for key in ("End", *["ArrowDown"] * 30):  # The map scrolls under the resting mouse.
        page.keyboard.press(key)
    page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }")
    assert_tip_is_beside(page.locator("td:focus"))


def test_a_refusal_is_shown_until_its_cause_is_gone(browser, client):
    with visiting(browser, str(client.base_url), refusals=["413"]) as page:
        enter(page, ENGLISH)
        enter(page, too_long := "Hund " * 12_001, "target")
        expect(page.locator("#problem")).to_contain_text("60,000 characters")
        assert text_of(page, "target") == too_long
        page.click("#restore")
        expect(page.locator("#target")).to_have_text(GERMAN)
        expect(page.locator("#problem")).to_be_hidden()


def test_a_failure_is_in_view_on_a_scrolled_phone_and_passes_by_itself(browser, client):
    with visiting(browser, str(client.base_url), refusals=["ERR_CONNECTION"], **PHONE) as page:
        enter(page, f"{MAIL} {LONG}")
        page.route("**/translate", lambda route: route.abort("connectionrefused"))
        page.keyboard.type(" 99")
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator("#problem")).to_contain_text("cannot be reached")
        expect(page.locator("#problem")).to_be_in_viewport(ratio=1)
        assert page.evaluate("scrollY") > 100
        expect(page.locator("#copy")).to_be_disabled()
        page.unroute("**/translate")
        expect(page.locator("#target")).to_contain_text("99")
        expect(page.locator("#problem")).to_be_hidden()


def test_a_request_that_hangs_is_given_up_and_made_again(page):
    page.clock.install()
    hold(page)
    with page.expect_request("**/translate"):
        page.fill("#source", ENGLISH)
    page.clock.fast_forward("00:31")
    expect(page.locator("#problem")).to_contain_text("did not answer in time")
    expect(page.locator("#target")).to_have_text(GERMAN)


def test_the_menus_fill_after_the_list_of_models_has_failed(browser, client):
    with visiting(browser, str(client.base_url), refusals=["503"]) as page:
        settled(page)
        page.route("**/models", lambda route: route.fulfill(status=503), times=1)
        page.reload()
        expect(page.locator("#problem")).to_contain_text("HTTP 503")
        expect(chosen(page, "source")).to_have_text("Detect language")
        expect(page.locator("#source-language option")).to_contain_text(["English", "German"])
        expect(page.locator("#problem")).to_be_hidden()


def test_a_request_that_did_not_get_through_can_be_tried_again(browser, client):
    with visiting(browser, str(client.base_url), refusals=["ERR_FAILED", "502"]) as page:
        settled(page)
        page.route("**/translate", lambda route: route.abort())
        enter(page, ENGLISH)
        expect(page.locator("#problem")).to_contain_text("cannot be reached")
        page.route("**/translate", lambda route: route.fulfill(status=502, body="<p>"))
        page.click("#retry")
        expect(page.locator("#problem")).to_contain_text("HTTP 502")
        page.unroute("**/translate")
        page.dispatch_event("#retry", "click")
        expect(page.locator("#target")).to_have_text(GERMAN)


@pytest.mark.parametrize(
    ("text", "clipboard"),
    [
        ('It\'s "$HOME" `id` \\n !! <b>bold</b> 😀\n\x7f\u202e\tJSON', True),
        ("It's a dog.", False),
    ],
    ids=["quotes", "no clipboard"],
)
def test_the_copied_command_makes_the_same_request(page, text, clipboard):
    if not clipboard:  # As over plain http.
        page.evaluate("delete Navigator.prototype.clipboard")
    with page.expect_response("**/translate") as reply:
        enter(page, text)
    assert reply.value.request.post_data_json["text"] == text
    expected = reply.value.json()
    del expected["translations"][0]["source_confidence"]  # The command names the language.
    page.click("#request-tab")
    page.click("#copy-curl")
    expect(page.locator("#copy-curl")).to_have_text("Copied")
    elsewhere = page.context.new_page()
    elsewhere.set_content("<textarea></textarea>")
    elsewhere.locator("textarea").press("ControlOrMeta+V")
    command = elsewhere.input_value("textarea").encode()
    printed = subprocess.check_output(["sh"], input=command, env=environment(no_proxy="*"))
    assert json.loads(printed) == expected


def test_the_command_takes_more_than_fits_in_an_argument(page, client):
    body = {"text": "It's $HOME." + "\x1f" * 25_000 + "\nJSON\n"}
    command = page.evaluate(
        "async (body) => (await import('./web/curl.js')).asCurl({path: 'translate', body}, {})",
        body,
    )
    printed = subprocess.check_output(["sh"], input=command.encode(), env=environment(no_proxy="*"))
    assert json.loads(printed)["translations"] == [translation(client, **body)]


def test_markup_in_the_text_stays_text(page):
    enter(page, '<img src="x"> <script>alert(1)</script> The dog sleeps.')
    page.click("#attention-tab")
    expect(page.get_by_role("grid")).to_be_visible()
    expect(page.locator("main :is(img, script)")).to_have_count(0)


def test_nothing_sticks_out_on_a_phone(browser, client):
    with visiting(browser, str(client.base_url), **PHONE) as page:
        enter(page, f"{LONG} See https://example.org/{'a' * 200}.")
        page.locator(".word.source", has_text="https").tap()
        assert marked(page, "lit", "target")[0].startswith("https")
        page.tap("#previous")
        for tab, content in (("links", ".blocks"), ("attention", "table"), ("request", "pre")):
            page.tap(f"#{tab}-tab")
            expect(page.locator(content)).to_be_visible()
            too_wide = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id)"
            assert page.locator("html, .card, .languages, footer").evaluate_all(too_wide) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(browser, client, scheme):
    def luminance(name):
        colour = page.evaluate(
            """(name) => {
              document.body.style.color = `var(--${name})`;
              return getComputedStyle(document.body).color.match(/\\d+/g).map((n) => n / 255);
            }""",
            name,
        )
        linear = (c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour)
        return sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    with visiting(browser, str(client.base_url), color_scheme=scheme) as page:
        assert (luminance("page") < 0.5) == (scheme == "dark")
        for pair in (
            *((ink, paper) for ink in ("muted", "accent") for paper in ("page", "card", "tint")),
            ("ink", "chosen"),
            ("on-accent", "accent"),
            ("warning", "warning-tint"),
            ("doubt", "doubt-tint"),
        ):
            darker, lighter = sorted(map(luminance, pair))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


@pytest.mark.parametrize(("scheme", "paper"), [("light", "255, 255, 255"), ("dark", "21, 23, 28")])
def test_the_drawing_follows_the_scheme_under_its_policy(browser, client, scheme, paper):
    text = f"WWW 😀👩‍👩‍👧 日本語 שלום {LONG}"
    url = client.build_request("GET", "/alignment.svg", params={"text": text}).url
    # The browser asks for a favicon.
    with visiting(browser, str(url), color_scheme=scheme, refusals=["404"]) as page:
        expect(page.locator(".paper")).to_have_css("fill", f"rgb({paper})")
        rows = page.locator("text[x]").evaluate_all(
            "(all) => all.map((t) => [t.getAttribute('y'), t.getBBox().x, t.getBBox().width])"
        )
    for (y, x, width), (next_y, next_x, _) in pairwise(rows):
        assert y != next_y or x + width < next_x
