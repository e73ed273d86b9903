"""The memory within the pipeline: passages of a text, with their links, markup and numbers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.options import Options
from model.text.glossary import Glossary
from tests.memories import translate

PAIRS = [
    ("The door is open.", "Das Tor steht offen."),
    ("Stop. Think first.", "Erst denken, dann handeln!"),
    ("Stop.", "Halt."),
    ("The fine is 20 euros.", "Das Bußgeld: 20 Euro."),
    ("Read section 2.", "Abschnitt 2 lesen."),
    ("Best regards\nThe team", "Viele Grüße\nvom Team"),
    ("Can you help?", "Hilfst du mir?"),
    ("Terms and conditions", "AGB & Co"),
    ("Give <b>him</b> the <i>book</i>.", "Das <b>Buch</b> geht an <i>ihn</i>."),
    ("Copy {1} to {2}.", "Nach {2} soll {1} kopiert werden."),
]


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_whole_text_comes_back_as_approved(en_de, source, target):
    glossary = Glossary({"door": "Pforte"})
    result = translate(en_de, PAIRS, f" {source}\n", glossary, formality="formal")
    assert (result.text, result.origin) == (f" {target}\n", "memory")
    assert (result.confidence, result.warnings) == (1, [])


def test_sentences_within_a_text_come_back_the_longest_entry_first(en_de):
    text = "We have a dog. Stop. Think first. Stop.\n- The door is open."
    result = translate(en_de, PAIRS, text)
    [dog] = en_de.translate(["We have a dog."], Options())
    assert result.text == f"{dog.text} Erst denken, dann handeln! Halt.\n- Das Tor steht offen."
    assert result.origin == "mixed"
    origins = [sentence.origin for sentence in result.sentences]
    assert origins == ["model", "memory", "memory", "copy", "memory"]


@pytest.mark.parametrize(
    ("text", "numbers", "translation"),
    [
        ("The fine is 1,500.25 euros.", None, "Das Bußgeld: 1.500,25 Euro."),
        ("The fine is 1,500.25 euros.", "keep", "Das Bußgeld: 1,500.25 Euro."),
        ("Stop. The fine is -2.5 euros.", None, "Halt. Das Bußgeld: -2,5 Euro."),
        ("Read section 3.10.", None, "Abschnitt 3.10 lesen."),
    ],
)
def test_a_new_number_is_written_as_the_request_asks(en_de, text, numbers, translation):
    assert translate(en_de, PAIRS, text, numbers=numbers).text == translation


def test_links_come_by_forced_decoding_and_change_nothing_else(en_de):
    text = "We have a dog. The door is open."
    plain = translate(en_de, PAIRS, text)
    result = translate(en_de, PAIRS, text, alignment=True, attention=True, n_best=2)
    assert (result.text, result.score, result.origin) == (plain.text, plain.score, plain.origin)
    sources, targets = result.alignment.source_words, result.alignment.target_words
    links = {
        (sources[x.source_index].text, result.text[slice(t.start, t.end)])
        for x in result.alignment.links
        for t in [targets[x.target_index]]
    }
    assert links >= {("door", "Tor"), ("open", "offen")}
    assert "".join(piece.text for piece in result.attention[1].target_pieces) == "DasTorstehtoffen."
    assert all(other.text.endswith("Das Tor steht offen.") for other in result.alternatives)


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("<p>The <b>door</b> is open.</p>", "<p>Das <b>Tor</b> steht offen.</p>"),
        ("Terms and conditions", "AGB &amp; Co"),
        ("<h1>Terms and\n  conditions</h1>", "<h1>AGB\n  &amp; Co</h1>"),
        ("Give <b>him</b> the <i>book</i>.", "Das <b>Buch</b> geht an <i>ihn</i>."),
        (  # The entry's tags are where no link would put them, and they win.
            '<p>Give <a href="x">him</a> the <u>book</u>.</p>',
            '<p>Das <a href="x">Buch</a> geht an <u>ihn</u>.</p>',
        ),
        (
            "<p>Copy <code>a</code> to <code>b</code>.</p>",
            "<p>Nach <code>b</code> soll <code>a</code> kopiert werden.</p>",
        ),
    ],
)
def test_markup_goes_onto_the_approved_translation(en_de, text, translation):
    result = translate(en_de, PAIRS, text, format="html")
    assert (result.text, result.origin) == (translation, "memory")


@pytest.mark.parametrize(
    ("entry", "text", "translation"),
    [
        (("_Open file", "Akte auf_machen"), "_Open file", "Akte auf_machen"),
        (("_Open file", "Akte auf_machen"), "Open file", "Akte aufmachen"),
        (("_Open file", "Akte auf_machen"), "Open &file", "Akte au&fmachen"),
        (
            ("Print 2 pages...", "2 Blatt drucken …"),
            "P&rint 1,500 pages...",
            "1.500 Blatt d&rucken …",
        ),
    ],
)
def test_a_label_keeps_the_approved_mnemonic_or_else_gets_its_own(en_de, entry, text, translation):
    assert translate(en_de, [entry], text).text == translation


def test_a_wrapped_mail_keeps_its_lines_around_approved_sentences(en_de):
    entry = (
        "We will not charge your card until the order has left our warehouse.",
        " ".join(["Wort"] * 14),
    )
    mail = "> We will not charge your card until the\n> order has left our warehouse.\n\n"
    result = translate(en_de, [entry, *PAIRS], mail + "Best regards\nThe team")
    quoted, signature = result.text.split("\n\n")
    assert [line[:6] for line in quoted.splitlines()] == ["> Wort"] * 2
    assert quoted.replace("\n> ", " ") == f"> {entry[1]}"
    assert signature == "Viele Grüße\nvom Team"


@pytest.mark.parametrize(
    "entry",
    [
        ("I am sorry for the delay, but I do not\nwant to cancel the order.", "Ich\nwill\nnicht."),
        ("no files | one file | {n} files", "nichts | eins | {n}"),
        ("{n, plural, one {# file} other {# files}} left", "Noch {n, plural, other {# Akten}}"),
    ],
)
def test_an_entry_with_a_layout_of_its_own_comes_back_with_that(en_de, entry):
    assert translate(en_de, [entry], entry[0]).text == entry[1]


def test_an_entry_does_not_join_the_blocks_of_a_document(en_de):
    result = translate(en_de, PAIRS, "<p>Stop.</p><p>Think first.</p>", format="html")
    assert result.text.startswith("<p>Halt.</p><p>")


def test_the_model_keeps_to_the_memorys_form_of_address(en_de):
    text = "Can you help? Dear Sir, please send us your invoice."
    assert "Ihre" in translate(en_de, PAIRS[:1], text).text
    assert "Ihre" not in translate(en_de, PAIRS, text).text


@pytest.mark.parametrize("format", ["text", "html", "markdown"])
def test_an_entry_too_long_for_the_network_comes_back_with_links(en_de, format):
    source = " ".join(f"The dog has {n} bones in the garden." for n in range(70))
    target = "  ".join(f"Der Hund hat {n} Knochen im Garten." for n in range(70))
    result = translate(en_de, [(source, target)], source, alignment=True, format=format)
    assert (result.text, result.origin) == (target, "memory")
    assert len(result.alignment.sentences) == 70


def test_the_requests_glossary_lies_over_the_served_one(en_de):
    served = Glossary({"dog": "Köter", "cat": "Mieze"})
    text = "The dog sees the cat."
    assert {"Köter", "Mieze"} <= set(translate(en_de, [], text, served).text[:-1].split())
    both = translate(en_de, [], text, served, glossary=Glossary({"dog": "Wauwau"}))
    assert {"Wauwau", "Mieze"} <= set(both.text[:-1].split())


PARTS = [
    *(source for source, _ in PAIRS),
    " ",
    "\n",
    "- ",
    "<b>",
    "</b>",
    "<img>",
    "5",
    "😀",
    "Yes",
]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(PARTS), max_size=6).map("".join),
    st.sampled_from(["text", "html", "markdown"]),
)
def test_words_index_the_texts_whatever_the_memory_has_of_them(en_de, text, format):
    result = translate(en_de, PAIRS, text, alignment=True, format=format)
    assert result.text == translate(en_de, PAIRS, text, format=format).text
    assert result.text.count("<img>") == text.count("<img>")
    alignment = result.alignment
    for whole, words in (text, alignment.source_words), (result.text, alignment.target_words):
        assert all(whole[word.start : word.end] == word.text for word in words)


@pytest.mark.parametrize("alignment", [False, True])
@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("The <b>door</b> is open.", "Das <b>Tor</b> steht offen."),
        (
            'Stop. The fine is <a href="%s">30</a> euros.',
            'Halt. Das Bußgeld: <a href="%s">30</a> Euro.',
        ),
        ("Give him the <u>book</u>.", "Das <u>Buch</u> geht an ihn."),
    ],
)
def test_plain_text_may_have_tags_that_its_entry_lacks(en_de, text, translation, alignment):
    pairs = [*PAIRS, ("Give him the book.", "Das Buch geht an ihn.")]
    result = translate(en_de, pairs, text, alignment=alignment)
    assert (result.text, result.origin) == (translation, "memory")


@pytest.mark.parametrize("text", ["Terms <b>and</b> conditions", "The <b>door</b> is open!"])
def test_plain_text_with_tags_is_never_escaped_and_keeps_its_tags(en_de, text):
    result = translate(en_de, PAIRS, text)
    assert result.text == translate(en_de, [], text).text
