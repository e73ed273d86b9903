"""Editing on the page: only what changed is translated, and nothing that was typed is lost."""

import random
from pathlib import Path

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
    retype,
    select,
    settled,
    text_of,
    translation,
    visiting,
)


def texts(page):
    settled(page)
    return text_of(page, "source"), text_of(page, "target")


def corrected_mail(page):
    enter(page, MAIL)
    retype(page, "target", "12", "zwölf")
    return texts(page)


def choose(page, side, language):
    page.select_option(f"#{side}-language", language)
    settled(page)


def take_alternative(page, words):
    """Take the first alternative for the sentence that has some words of the source."""
    with page.expect_response(lambda reply: words in (reply.request.post_data or "")):
        select(page, "source", words)
    page.locator("#alternatives:not([inert]) button").first.click()
    return texts(page)[1]


def test_typing_in_the_source_keeps_every_correction(page):
    _, target = corrected_mail(page)
    for words in ("arrive.", "chairs.", "order of"):  # The last two are in the corrected sentence.
        select(page, "source", words)
        page.keyboard.press("ArrowRight")
        page.keyboard.type(" ")
        assert texts(page)[1].split() == target.split()
    retype(page, "source", "56", "78")
    assert "zwölf" in text_of(page, "target")
    assert "78" in text_of(page, "target")
    expect(page.locator("#status")).to_have_text("1 correction")


def test_a_correction_comes_back_with_its_sentence_and_is_offered_for_a_changed_one(page):
    before = corrected_mail(page)
    retype(page, "source", "chairs", "tables")
    assert "zwölf" not in text_of(page, "target")
    retype(page, "source", "tables", "chairs")
    assert texts(page) == before
    retype(page, "source", "chairs", "tables")
    expect(page.locator("#notes")).to_contain_text("is the first alternative")
    page.locator("#alternatives:not([inert]) button").first.click()
    assert texts(page)[1] == before[1]


def test_an_edit_sends_only_its_sentence_in_the_language_and_address_of_the_rest(page, client):
    text = f"Hey dude, can you help me? I love you, mum! {'Do you want to play? ' * 4}Thanks."
    enter(page, text)
    formality = translation(client, text)["formality"]
    sent = posts(page)
    retype(page, "source", "help", "hear")
    assert {(each["source"], each["target"], each["formality"]) for each in sent} == {
        ("en", "de", formality)
    }
    assert sent[-1]["text"].strip() == "Hey dude, can you hear me?"
    source, target = texts(page)
    assert target == translation(client, source, formality=formality)["text"]


@pytest.mark.parametrize("prefix", ["", "> "])
def test_an_edit_of_wrapped_mail_gives_what_the_whole_mail_gives(page, client, prefix):
    lines = [
        "I am sorry for the delay, but I do not want to cancel the",
        "order. Please send the 12 chairs to my new address in the",
        "city. We will not charge your card until the order has left",
        "our warehouse.",
    ]
    wrapped = "\n".join(prefix + line for line in lines)
    enter(page, f"{ENGLISH}\n\n{wrapped}\n\n{LONG}")
    sent = posts(page)
    retype(page, "source", "12", "34")
    assert sent[-1]["text"].rstrip() == wrapped.replace("12", "34")
    source, target = texts(page)
    assert target == translation(client, source, formality=sent[-1]["formality"])["text"]


def test_a_message_whose_branches_share_words_is_left_as_it_was_typed(page, client):
    text = "You have {n, plural, one {# new file} other {# new files}} here. It has 12 dogs."
    enter(page, text)
    retype(page, "source", "12", "34")
    source, target = texts(page)
    assert source == text.replace("12", "34")
    assert target == translation(client, source)["text"]
    point_at(page, "source", "34")
    assert marked(page, "lit", "target") == ["34"]


def test_a_text_that_becomes_another_language_is_detected_anew(page):
    enter(page, "Hello.\n\nThe dog sleeps.")
    select(page, "source", "The dog sleeps.")
    page.keyboard.insert_text(f"{GERMAN} Wir haben gestern ein neues Auto gekauft.")
    expect(chosen(page, "source")).to_have_text("German (detected)")
    expect(page.locator("#target")).to_contain_text(ENGLISH)


def test_alternatives_combine_with_corrections_and_with_each_other(page):
    _, corrected = corrected_mail(page)
    once = take_alternative(page, "small house")
    twice = take_alternative(page, "The price")
    first, _, last = zip(*(text.split("\n\n") for text in (corrected, once, twice)), strict=True)
    assert last[0] != last[1] == last[2]
    assert first[0] == first[1] != first[2]
    assert "zwölf" in twice
    expect(page.locator("#status")).to_have_text("3 corrections")


def test_an_alternative_keeps_the_lines_of_a_wrapped_sentence(page):
    enter(page, "> We will not charge your card until the\n> order has left our warehouse.")
    before = text_of(page, "target")
    page.locator("#alternatives:not([inert]) button").first.click()
    _, after = texts(page)
    assert after != before
    assert [line[:2] for line in after.split("\n")] == ["> ", "> "]


def test_clear_swap_and_restore_can_be_undone_and_redone(page):
    before = corrected_mail(page)
    for button in ("#clear", "#swap", "#restore"):
        page.click(button)
        after = texts(page)
        assert "zwölf" not in after[1]
        page.keyboard.press("ControlOrMeta+z")
        assert texts(page) == before
        expect(chosen(page, "source")).to_have_text("English (detected)")
        page.keyboard.press("ControlOrMeta+Shift+z")
        assert texts(page) == after
        page.click("#undo")
        assert texts(page) == before


def test_the_work_outlasts_a_visit_to_the_reference_and_a_reload(page):
    before = corrected_mail(page)
    page.get_by_role("link", name="API reference").click()
    page.wait_for_url("**/docs")
    page.go_back()
    assert texts(page) == before
    page.click("#clear")
    page.reload()
    assert texts(page) == ("", "")
    page.keyboard.press("ControlOrMeta+z")
    assert texts(page) == before
    point_at(page, "target", "zwölf")
    assert marked(page, "chosen", "target") == ["zwölf"]


def test_a_swap_while_it_translates_waits_for_the_translation(page):
    enter(page, "The house is old.")
    release = hold(page)
    with page.expect_request("**/translate"):
        page.fill("#source", ENGLISH)
    page.click("#swap")
    expect(chosen(page, "source")).to_have_text("English (detected)")
    expect(page.locator("#copy")).to_be_disabled()
    release()
    expect(chosen(page, "source")).to_have_text("German")
    assert texts(page) == (GERMAN, ENGLISH)
    expect(page.locator("#copy")).to_be_enabled()


def test_two_swaps_give_back_the_texts_with_their_corrections(page):
    before = corrected_mail(page)
    page.dblclick("#swap")
    assert texts(page) == before
    expect(chosen(page, "source")).to_contain_text("English")


def test_the_menus_name_the_languages_of_the_texts(page):
    choose(page, "source", "en")
    before = corrected_mail(page)
    choose(page, "target", "en")
    expect(chosen(page, "source")).to_have_text("English (detected)")
    assert texts(page) == (MAIL, MAIL)
    expect(page.locator("#target")).not_to_be_editable()
    expect(page.locator("#status")).to_contain_text("already")
    choose(page, "target", "de")
    assert texts(page) == before
    enter(page, GERMAN)
    choose(page, "source", "de")
    expect(chosen(page, "target")).to_have_text("English")
    assert texts(page) == (GERMAN, ENGLISH)


@pytest.mark.parametrize(
    ("index", "with_space"), [(0, False), (0, True), (1, False), (1, True)], ids=str
)
def test_a_sentence_that_is_retyped_slowly_stays_with_its_source(page, index, with_space):
    enter(page, "It has 12 dogs. They are 34 years old.")
    first, second = text_of(page, "target").split(". ")
    space = " " * with_space
    old, new, number = [
        (f"{first}.{space}", f"12 Hunde.{space}", "12"),
        (f"{space}{second}", f"{space}34 Jahre.", "34"),
    ][index]
    select(page, "target", old)
    for key in ("Backspace", *new):
        page.keyboard.press(key)
        settled(page)  # As after any pause, the service is asked.
    expect(page.locator("#position")).to_have_text(f"Sentence {index + 1} of 2")
    expect(page.locator(".word.target")).to_have_text([*new.strip(" .").split(), "."])
    expect(page.locator(".word.source", has_text=number)).to_be_visible()
    expect(page.locator("#status")).to_have_text("1 correction")


def test_a_long_translation_that_is_pasted_back_is_aligned(page):
    enter(page, " ".join(f"The man bought {n} books in the old town." for n in range(100, 175)))
    target = text_of(page, "target")
    assert len(target) > 2_900
    edited = f"Nun: {target.replace('137', 'genau 137')} Ende"
    enter(page, edited, "target")
    expect(page.locator("#problem")).to_be_hidden()
    assert text_of(page, "target") == edited
    expect(page.locator("#status")).to_have_text("3 corrections")
    for number in ("100", "137", "174"):
        point_at(page, "source", number)
        assert marked(page, "lit", "target") == [number]


def test_wrapped_mail_that_is_pasted_back_keeps_its_sentences(page):
    enter(
        page,
        "> Please send the 12 chairs to my new address in the\n> city. We will not charge your "
        "card until the order has\n> left our warehouse.\n\n- Open the door.\n- Close 34 windows.",
    )
    edited = text_of(page, "target").replace("12", "zwölf").replace("34", "alle 34")
    enter(page, edited, "target")
    assert text_of(page, "target") == edited
    expect(page.locator("#status")).to_have_text("2 corrections")
    expect(page.locator("#position")).to_contain_text("of 4")
    page.reload()
    assert texts(page)[1] == edited


def test_one_of_many_equal_sentences_keeps_its_own_correction(page):
    enter(page, f"{ENGLISH}\n" * 30)
    lines = text_of(page, "target").split("\n")
    lines[20] = "😀 Ein Problem hat sie."
    sent = posts(page)
    enter(page, "\n".join(lines), "target")
    assert [(each["source_text"], each["target_text"]) for each in sent] == [
        ([ENGLISH], [lines[20]])
    ]
    page.select_option("#formality", "informal")
    assert texts(page)[1].split("\n") == lines


def test_a_translation_can_be_emptied_and_written_anew(page):
    enter(page, "It has 12 dogs.")
    enter(page, "", "target")
    expect(page.locator(".word.target")).to_have_count(0)
    enter(page, "12 Hunde", "target")
    expect(page.locator(".word.target")).to_have_text(["12", "Hunde"])


def test_any_run_of_edits_keeps_the_texts_the_words_and_the_corrections(page):
    script = Path(__file__).with_name("random_edits.js")
    page.route(f"**/{script.name}", lambda route: route.fulfill(path=script))
    run = f"async () => (await import('./{script.name}')).firstFault(300)"
    assert page.evaluate(run) is None


def test_the_box_takes_keys_as_a_textarea_does(page):
    keys = random.Random(0).choices(
        [
            *("a", "b", " ", "Enter", "Enter", "Backspace", "Backspace", "Delete", "Home", "End"),
            *("ArrowLeft", "ArrowRight", "Shift+ArrowLeft", "Control+Backspace", "Control+End"),
            *("Control+a", "😀", "x\ny\n"),
        ],
        k=150,
    )

    def states(tab, read):
        for key in keys:
            (tab.keyboard.insert_text if key[0] in "😀x" else tab.keyboard.press)(key)
            yield key, read()

    plain = page.context.new_page()
    plain.set_content("<textarea cols=80 rows=40></textarea>")
    plain.focus("textarea")
    expected = list(states(plain, lambda: plain.evaluate("document.activeElement.value")))
    page.bring_to_front()
    typed = states(page, lambda: page.evaluate("document.activeElement.textContent"))
    assert list(typed) == expected


def test_an_input_method_can_compose_in_the_box(page):
    enter(page, "The dog sleeps.")
    select(page, "source", "dog")
    session = page.context.new_cdp_session(page)
    for text in ("c", "ca"):
        session.send(
            "Input.imeSetComposition",
            {"text": text, "selectionStart": len(text), "selectionEnd": len(text)},
        )
        settled(page)
    session.send("Input.insertText", {"text": "cat"})
    source, target = texts(page)
    assert source == "The cat sleeps."
    assert "Katze" in target


def test_what_is_pasted_is_plain_text_with_plain_line_breaks(browser, client):
    with visiting(browser, str(client.base_url), permissions=["clipboard-write"]) as page:
        page.evaluate(
            """() => navigator.clipboard.write([new ClipboardItem({
              "text/html": "<b>The dog</b><img src=x>",
              "text/plain": "The dog\\r\\n\\tsleeps.\\r\\n",
            })])"""
        )
        page.keyboard.press("ControlOrMeta+v")
        page.keyboard.type("It is old.")
        assert texts(page)[0] == "The dog\n\tsleeps.\nIt is old."
        expect(page.locator("#source :not(br)")).to_have_count(0)
