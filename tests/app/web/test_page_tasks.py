"""What the page is used for: finding doubts, checking, files, glossaries and memories."""

import json
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.app.web.texts import ENGLISH, GERMAN, MAIL
from tests.browser import (
    chosen,
    enter,
    hold,
    marked,
    point_at,
    retype,
    select,
    settled,
    text_of,
    translation,
    visiting,
)
from tests.commands import luong, serving

FRENCH = "Le produit est arrivé cassé, et je voudrais que vous me le remplaciez cette semaine."


def switch_to(page, task):
    page.locator("#modes").get_by_text(task).click()
    settled(page)


def write_glossary(page, text, direction="English to German"):
    page.click("#open-glossary")
    page.select_option("#glossary-direction", label=direction)
    page.fill("#terms", text)


def close_glossary(page):
    with page.expect_request("**/translate"):
        page.click("#close-glossary")
    settled(page)


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def test_doubts_are_marked_on_both_sides_and_one_key_goes_round_them(page):
    def with_doubts(route):
        """Which sentences a model doubts changes with its training, so set them here."""
        reply = route.fetch().json()
        [result] = reply["translations"]
        for sentence, confidence in zip(
            result["alignment"]["sentences"], (0.31, 0.9, 0.9), strict=True
        ):
            sentence["confidence"] = confidence
        source, target = (
            next([w["start"], w["end"]] for w in result["alignment"][side] if w["text"] == "34")
            for side in ("source_words", "target_words")
        )
        result["warnings"] = [{"kind": "placed", "source_span": source, "target_span": target}]
        route.fulfill(json=reply)

    page.route("**/translate", with_doubts, times=1)
    sentences = ["It has 12 😀 dogs.", ENGLISH, "They are 34 years old."]
    enter(page, " ".join(sentences))
    assert marked(page, "doubtful", "source") == [sentences[0], "They are ", " years old."]
    assert len(marked(page, "doubtful", "target")) == 3
    assert marked(page, "warned", "source") == marked(page, "warned", "target") == ["34"]
    for highlight, line in (("doubtful", "dotted"), ("warned", "wavy")):
        style = f"getComputedStyle(target, '::highlight({highlight})').textDecorationStyle"
        assert page.evaluate(style) == line

    page.keyboard.press("F8")
    expect(page.locator("#notes")).to_contain_text("(1 of 2). The chance")
    expect(page.locator("#notes")).to_contain_text("31%")
    page.keyboard.press("F8")
    expect(page.locator("#notes")).to_contain_text("wrong place")
    page.click("#previous")
    expect(page.locator("#notes")).to_contain_text("2 sentences to check")
    page.click("#next-doubt")
    expect(page.locator("#position")).to_have_text("Sentence 3 of 3")
    page.keyboard.press("Shift+F8")
    page.keyboard.press("F8")
    page.keyboard.type("etwa ")
    assert "etwa 34" in text_of(page, "target")


def test_every_kind_of_warning_has_a_reason(page, client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    kinds = schemas["ResultWarning"]["properties"]["kind"]["enum"]
    reasons = page.evaluate(
        """async (kinds) => {
          const { reasonsFor } = await import("./web/reasons.js");
          const part = { text: "word" };
          return kinds.flatMap((kind) => reasonsFor({ source: part, target: part,
            analysis: { warnings: [{ kind, source: [0, 4], target: [0, 4] }] } }));
        }""",
        kinds,
    )
    assert len(set(reasons)) == len(kinds)
    assert "undefined" not in str(reasons)


def test_a_language_that_no_model_reads_is_said_to_be_so(page):
    enter(page, FRENCH)
    assert text_of(page, "target") == FRENCH
    expect(chosen(page, "source")).to_have_text("Unknown language")
    expect(page.locator("#notes")).to_contain_text("No model here reads this language")
    expect(page.locator("#swap")).to_be_disabled()
    enter(page, ENGLISH)
    assert text_of(page, "target") == GERMAN


def test_a_check_shows_the_links_and_what_is_missing_or_differs(page):
    missing = "My sister plays the piano in the garden every morning."
    source = f"{ENGLISH} The house has 12 windows. {missing} The dog sleeps."
    given = f"{GERMAN} Das Haus hat 13 Fenster. Der Hund schläft."
    enter(page, source)
    own = text_of(page, "target")
    switch_to(page, "Check")
    assert (text_of(page, "source"), text_of(page, "target")) == (source, "")
    enter(page, given, "target")
    assert text_of(page, "target") == given
    assert {"12", "piano"} <= set(" ".join(marked(page, "warned", "source")).split())
    assert "13" in marked(page, "warned", "target")
    select(page, "source", "piano")
    expect(page.locator("#notes")).to_contain_text("missing from the translation")
    point_at(page, "source", "dog")
    assert marked(page, "lit", "target") == ["Hund"]

    enter(page, ENGLISH)
    assert text_of(page, "target") == given
    enter(page, GERMAN, "target")
    expect(page.locator("#notes")).to_contain_text("No fault")
    switch_to(page, "Translate")
    assert (text_of(page, "source"), text_of(page, "target")) == (source, own)


def test_formality_applies_where_the_model_knows_it(page, client):
    text = "Can you help me?"
    expect(page.locator("#formality")).to_be_hidden()
    enter(page, text)
    for formality in ("formal", "informal"):
        page.select_option("#formality", formality)
        settled(page)
        assert text_of(page, "target") == translation(client, text, formality=formality)["text"]
    enter(page, GERMAN)  # Its model would refuse the field.
    assert text_of(page, "target") == ENGLISH
    expect(page.locator("#formality")).to_be_hidden()


def test_a_glossary_applies_in_its_direction_and_is_kept_in_the_browser(page):
    enter(page, ENGLISH)
    write_glossary(page, "government = Obrigkeit\r\n\nproblem\tSchlamassel\t\nRegierung=x\ndoor =")
    expect(page.locator("#terms-status")).to_contain_text("Line 5 is left out")
    close_glossary(page)
    assert {"Obrigkeit", "Schlamassel."} <= set(text_of(page, "target").split())
    expect(page.locator("#open-glossary")).to_have_text("Glossary (3)")

    other = page.context.new_page()
    other.goto(page.url)
    enter(other, GERMAN)
    assert text_of(other, "target") == ENGLISH
    enter(other, ENGLISH)
    assert "Obrigkeit" in text_of(other, "target")


def test_corrections_are_saved_as_a_memory_that_the_service_and_training_read(
    page, browser, tmp_path
):
    enter(page, MAIL)
    expect(page.locator("#save-tmx")).to_be_hidden()
    retype(page, "target", "12", "12 <schönen> & guten")
    retype(page, "target", "56", "alle 56")
    download = downloaded(page, page.locator("#save-tmx"))
    assert download.suggested_filename == "corrections.en-de.tmx"
    download.save_as(memory := tmp_path / download.suggested_filename)
    sources = [unit.findtext("tuv/seg") for unit in ElementTree.parse(memory).iter("tu")]
    assert sources == [MAIL[: MAIL.index(" The price")], MAIL[MAIL.index("Please") :]]
    read = luong("corpus", memory, "--source", "en", "--target", "de")
    assert read.returncode == 0, read.stderr
    assert "alle 56" in read.stdout.decode()

    with serving("--memory", memory) as client, visiting(browser, str(client.base_url)) as again:
        enter(again, MAIL)
        assert text_of(again, "target") == text_of(page, "target")
        assert marked(again, "memory", "source") == sources
        expect(again.locator("#notes")).to_contain_text("From the translation memory")


def drop(page, name, text):
    page.evaluate(
        """([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], name));
          source.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, text],
    )
    return page.locator("#file-list > li", has_text=name)


def test_a_dropped_file_shows_its_progress_and_is_downloaded(page):
    enter(page, ENGLISH)
    write_glossary(page, "government = Obrigkeit")
    close_glossary(page)
    release = hold(page, "translate/file")
    with page.expect_request("**/translate/file"):
        row = drop(page, "<b>ü.txt", f"{ENGLISH}\n\n{MAIL}\n\n{FRENCH}\n")
    expect(row.get_by_role("progressbar")).to_be_visible()
    page.evaluate(
        """() => {
          const bar = document.querySelector("progress");
          new MutationObserver(() => (window.share = bar.value)).observe(bar, { attributes: true });
        }"""
    )
    release()
    download = downloaded(page, row.get_by_role("button", name="Download"))
    assert page.evaluate("share") == 1
    assert download.suggested_filename.endswith("ü.de.txt")
    assert download.path().read_text().startswith("Die Obrigkeit")
    expect(row).to_contain_text("English to German")
    row.get_by_text("to check").click()
    expect(row.get_by_text(FRENCH).first).to_be_visible()
    switch_to(page, "Translate")
    assert text_of(page, "source") == ENGLISH


def test_a_file_that_fails_says_why_and_the_others_are_done(browser, client):
    with visiting(browser, str(client.base_url), refusals=["415", "422"]) as page:
        switch_to(page, "Files")
        expect(page.locator("#suffixes")).to_contain_text(".docx")
        files = {"scan.pdf": b"%PDF-1.7", "note.txt": ENGLISH.encode()}
        page.set_input_files(
            "#file", [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()]
        )
        failed, done = page.locator("#file-list > li").all()
        assert downloaded(page, done.get_by_text("Download")).path().read_text() == GERMAN
        expect(failed.get_by_role("status")).to_contain_text("PDF")
        failed.get_by_text("Remove").click()
        expect(page.locator("#file-list > li")).to_have_count(1)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"type": "data", "base64": "YQ=="}, "connection was lost"),
        ({"type": "error", "status": 503, "detail": "it is stopping"}, "it is stopping"),
    ],
    ids=["cut", "error"],
)
def test_a_file_whose_stream_breaks_is_not_offered_and_can_be_tried_again(page, last, message):
    page.route(
        "**/translate/file", lambda route: route.fulfill(body=json.dumps(last) + "\n"), times=1
    )
    row = drop(page, "note.txt", ENGLISH)
    expect(row).to_contain_text(message)
    expect(row.get_by_text("Download")).to_have_count(0)
    row.get_by_text("Try again").click()
    assert downloaded(page, row.get_by_text("Download")).path().read_text() == GERMAN
