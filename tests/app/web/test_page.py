"""The page in real Chromium, against a real `luong serve` with the shipped models."""

import json
import subprocess
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, enter, settled, visiting
from tests.commands import environment, serving

ENGLISH, GERMAN = "The government has a problem.", "Die Regierung hat ein Problem."
LONG = (
    "The government said on Monday that it would not change the law before the next election, "
    "although many people in the country have asked for new rules and the opposition has already "
    "written a letter to the president."
)
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def client():
    with serving("--max-characters", 30_000) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    with visiting(browser, str(client.base_url)) as page:
        yield page


def translation(client, text, **fields):
    return client.post("/translate", json={"text": text} | fields).json()["translations"][0]


def marks(page, side, kind=""):
    return page.locator(f"#{side}-pane .marks span{kind}")


def point_at(page, side, word):
    """The mouse goes to the word in the text, which lies under the textarea."""
    mark = marks(page, side).get_by_text(word, exact=True)
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def posts(page):
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    return sent


def choose(page, side, language):
    page.select_option(f"#{side}-language", language)
    settled(page)


def chosen(page, side):
    return page.locator(f"#{side}-language option:checked")


def test_the_translation_follows_typing_after_a_pause(page):
    expect(chosen(page, "source")).to_have_text("Detect language")
    sent = posts(page)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.type(ENGLISH)
    page.clock.resume()
    expect(page.locator("#target")).to_have_value(GERMAN)
    assert [request.post_data_json["text"] for request in sent] == [ENGLISH]
    page.click("#clear")
    expect(page.locator("#target")).to_have_value("")
    page.locator("#examples button").first.click()
    expect(page.locator("#target")).not_to_have_value("")


def test_a_request_that_is_overtaken_is_aborted(page):
    page.route("**/translate", lambda _: None, times=1)  # Never answered.
    with page.expect_request("**/translate"):
        page.fill("#source", "The house is old.")
    with page.expect_event("requestfailed") as aborted:
        enter(page, ENGLISH)
    assert aborted.value.post_data_json["text"] == "The house is old."
    expect(page.locator("#target")).to_have_value(GERMAN)
    expect(page.locator("#problem")).to_be_hidden()


def test_languages_are_detected_chosen_and_swapped(page):
    enter(page, GERMAN)
    expect(chosen(page, "source")).to_have_text("German (detected)")
    expect(page.locator("#target")).to_have_value(ENGLISH)
    page.click("#swap")
    expect(page.locator("#source")).to_have_value(ENGLISH)
    expect(page.locator("#target")).to_have_value(GERMAN)
    expect(chosen(page, "source")).to_have_text("English")
    choose(page, "target", "en")
    expect(chosen(page, "source")).to_have_text("German")
    choose(page, "source", "")
    expect(chosen(page, "target")).to_have_text("German (auto)")
    enter(page, LONG)
    choose(page, "target", "en")
    expect(page.locator("#target")).to_have_value(LONG)
    expect(page.locator("#target")).not_to_be_editable()
    expect(page.locator("#status")).to_contain_text("already")


def test_pointing_at_a_word_after_emoji_lights_its_partners_on_both_sides(page):
    enter(page, "👩‍👩‍👧 😀 The government has 12 problems.")
    for side, other in (("source", "target"), ("target", "source")):
        point_at(page, side, "12")
        expect(marks(page, other, ".lit")).to_have_text(["12"])
        expect(page.locator(".word.lit")).to_have_text(["12", "12"])
        expect(page.locator("path.lit")).to_have_count(1)
    page.locator(".word.source", has_text="government").hover()
    expect(marks(page, "target", ".lit")).to_contain_text(["Regierung"])
    page.mouse.move(0, 0)
    expect(page.locator(".lit")).to_have_count(0)


def test_the_marks_wrap_as_the_text_does(page):
    enter(page, f"{LONG}\n\n\t{'x' * 200}  😀 {LONG}\n")
    for side in ("source", "target"):
        field = page.locator(f"#{side}")
        assert page.text_content(f"#{side}-pane .marks") == field.input_value()
        assert field.evaluate("(field) => field.scrollHeight - field.clientHeight") <= 1
    point_at(page, "source", "😀")
    page.mouse.down()
    page.mouse.up()
    around_caret = "({value, selectionStart: at}) => value.slice(at - 2, at + 2)"
    assert "😀" in page.locator("#source").evaluate(around_caret)


def test_it_works_by_keyboard_alone(page):
    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    page.keyboard.type("12 dogs sleep. The government has 34 problems.")
    settled(page)
    expect(page.locator("#position")).to_have_text("Sentence 2 of 2")
    page.keyboard.press("Control+Home")
    expect(marks(page, "target", ".lit")).to_have_text(["12"])
    tab_to("#next")
    page.keyboard.press("Enter")
    tab_to(".word")
    page.keyboard.press("ArrowRight")
    expect(marks(page, "source", ".chosen")).to_have_text(["government"])
    expect(marks(page, "target", ".lit")).to_contain_text(["Regierung"])
    page.keyboard.press("ArrowDown")
    expect(page.locator(".word.target.chosen")).to_be_focused()
    tab_to("[role=tab]")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("grid")).to_be_visible()
    tab_to("td")
    page.keyboard.press("End")
    expect(page.locator("#attention .caption")).to_contain_text("⟨end⟩")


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


def test_attention_is_asked_for_when_opened_and_for_one_sentence_of_a_long_text(page, client):
    sent = posts(page)
    enter(page, "7\n" * 500 + " " * 10_000 + ENGLISH)
    assert [request.post_data_json.get("attention") for request in sent] == [None]
    page.click("#attention-tab")
    [attention] = translation(client, ENGLISH, attention=True)["attention"]
    labels = [piece["text"] or "⟨end⟩" for piece in attention["source_pieces"]]
    expect(page.get_by_role("columnheader")).to_have_text(labels)
    weights = "(cells) => cells.map((cell) => Number(cell.style.getPropertyValue('--weight')))"
    assert page.locator("tbody td").evaluate_all(weights) == [
        weight for row in attention["weights"] for weight in row
    ]
    expect(page.locator(".window, .center")).to_have_count(0)
    page.click("#previous")
    expect(page.locator("#attention")).to_contain_text("no attention")


def test_an_alternative_can_be_picked_and_the_best_restored(page, client):
    text = f"{ENGLISH} We would like to buy a small house."
    enter(page, text)
    result = translation(client, text, n_best=4)
    expect(page.locator("#alternatives button")).to_have_count(len(result["alternatives"]))
    for index, alternative in enumerate(result["alternatives"]):
        page.locator("#alternatives button").nth(index).click()
        settled(page)
        expect(page.locator("#target")).to_have_value(alternative["text"])
        words = "".join(marks(page, "target").all_text_contents())
        assert words == alternative["text"].replace(" ", "")
    page.click("#restore")
    expect(page.locator("#target")).to_have_value(result["text"])
    expect(page.locator("#restore")).to_be_hidden()


def test_a_correction_is_aligned_again_in_a_text_too_long_to_align_whole(page):
    enter(page, f"{ENGLISH}\n" * 100 + "It has 12 dogs.\nThey are 34 years old.")
    lines = page.input_value("#target").split("\n")
    lines[100] = "😀 12 Hunde besitzt sie."
    sent = posts(page)
    enter(page, "\n".join(lines), "target")
    [body] = (request.post_data_json for request in sent)
    assert (body["source_text"], body["target_text"]) == ("It has 12 dogs.", lines[100])
    expect(page.locator(".word.target")).to_have_text(["😀", "12", "Hunde", "besitzt", "sie", "."])
    for number in ("12", "34"):
        point_at(page, "source", number)
        expect(marks(page, "target", ".lit")).to_have_text([number])
        expect(marks(page, "target", ".lit")).to_be_in_viewport()
    page.click("#attention-tab")
    expect(page.get_by_role("rowheader", name="12")).to_be_visible()
    assert sent[-1].post_data_json["target_text"] == lines[100]


def test_any_run_of_edits_leaves_the_words_where_they_are(page):
    """Seeded edits of every kind, against a stand-in that links nothing and splits at spaces."""
    wrong = page.evaluate(
        r"""async () => {
          const { bitextOf, revise } = await import("./web/bitext.js");
          const find = (text, pattern) => [...text.matchAll(pattern)].map(
            ({ 0: text, index }) => ({ text, start: index, end: index + text.length }));
          const aligned = (source, target) => ({
            source_words: find(source, /\S+/g), target_words: find(target, /\S+/g), links: [] });
          const text = " aa b.  cc d.\n\naa b. e. ";
          const sentences = find(text, /\S[^.]*\./g).map(
            ({ start, end }) => ({ source_span: [start, end], target_span: [start, end] }));
          let seed = 1;
          const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
          for (let run = 0; run < 2000; run++) {
            let bitext = bitextOf(text, { text, alignment: { ...aligned(text, text), sentences } });
            for (let edit = 0; edit < 4; edit++) {
              const at = random(bitext.target.length + 1);
              const target = bitext.target.slice(0, at) + ["", "a", " ", " b. "][random(4)]
                + bitext.target.slice(at + [0, 1, 2, 30][random(4)]);
              const revision = revise(bitext, target);
              bitext = revision.apply(aligned(revision.source, revision.target));
              for (const side of ["source", "target"]) {
                const words = bitext.sentences.flatMap(({ [side]: { start, words } }) =>
                  words.map((word) => bitext[side].slice(start + word.start, start + word.end)));
                if (words.join("") !== bitext[side].replace(/\s/g, "")) return [target, words];
              }
            }
          }
        }"""
    )
    assert wrong is None


def test_a_translation_can_be_emptied_and_written_anew(page):
    enter(page, "It has 12 dogs.")
    enter(page, "", "target")
    expect(page.locator(".word.target")).to_have_count(0)
    enter(page, "12 Hunde", "target")
    expect(page.locator(".word.target")).to_have_text(["12", "Hunde"])


def test_a_refusal_is_shown_and_a_correction_survives_it(browser, client):
    with visiting(browser, str(client.base_url), refusals=["413"]) as page:
        enter(page, " " * 30_000 + "a")
        expect(page.locator("#problem")).to_contain_text("30,000 characters")
        enter(page, ENGLISH)
        expect(page.locator("#problem")).to_be_hidden()
        enter(page, "Hund " * 600, "target")
        expect(page.locator("#problem")).to_contain_text("512")
        expect(page.locator("#target")).to_have_value("Hund " * 600)


def test_a_request_that_did_not_get_through_can_be_tried_again(browser, client):
    with visiting(browser, str(client.base_url), refusals=["ERR_FAILED", "502"]) as page:
        page.route("**/translate", lambda route: route.abort(), times=1)
        enter(page, ENGLISH)
        expect(page.locator("#problem")).to_contain_text("cannot be reached")
        page.route("**/translate", lambda route: route.fulfill(status=502, body="<p>"), times=1)
        page.click("#retry")
        expect(page.locator("#problem")).to_contain_text("HTTP 502")
        page.click("#retry")
        expect(page.locator("#target")).to_have_value(GERMAN)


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
        expect(marks(page, "target", ".lit")).to_contain_text(["https"])
        page.tap("#previous")
        for tab, content in (("links", ".blocks"), ("attention", "table"), ("request", "pre")):
            page.tap(f"#{tab}-tab")
            expect(page.locator(content)).to_be_visible()
            too_wide = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id)"
            assert page.locator("html, .card, .languages").evaluate_all(too_wide) == []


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
