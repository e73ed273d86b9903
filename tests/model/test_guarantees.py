"""What holds of every translation and every alternative, whatever the model."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby

import pytest
import regex
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from model.bundle import Bundle
from model.decoding.runtimes.torchscript import eager_runtime
from model.network.network import Network
from model.options import Options
from model.text.glossary import Glossary
from model.text.tokens import tokenize
from model.translator import Translator
from tests import toy
from tests.spans import SPANS

WORDS = ["the", "dog", "and", "sleeps", "Haus", "nicht", "Red", "OPEN"]
PAIRS = ["({})", "[{}]", '"{}"', "“{}”", "„{}“"]


@pytest.fixture(scope="module")
def de_en():
    return Translator.load(Bundle.open("de-en"))


@pytest.fixture(scope="module")
def untrained(en_de):
    """Random weights, made large so that it writes all sorts of pieces."""
    torch.manual_seed(0)
    network = Network(toy.architecture(vocabulary_size=len(en_de.vocabulary))).eval()
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=1.5)
    return replace(en_de, runtime=eager_runtime(network))


@pytest.fixture(scope="module", params=["en_de", "de_en", "toy_translator", "untrained"])
def translator(request):
    return request.getfixturevalue(request.param)


def texts_of(translator, source, **options):
    [result] = translator.translate([source], Options(beam_size=3, n_best=3, **options))
    return [result.text, *(alternative.text for alternative in result.alternatives)]


def translate(translator, source, **options):
    return translator.translate([source], Options(**options))[0].text


def phrases(*extras, pairs=PAIRS):
    """Words and `extras`, with punctuation, and well nested in quotes and brackets."""
    word = st.sampled_from(WORDS)
    return st.recursive(
        st.tuples(word, st.one_of(word, *extras), st.sampled_from(["", "", ",", "."])).map(
            lambda parts: "{} {}{}".format(*parts)
        ),
        lambda inner: (
            st.lists(inner, min_size=2, max_size=3).map(" ".join)
            | st.builds(str.format, st.sampled_from(pairs), inner)
        ),
        max_leaves=5,
    )


def signs(text):
    return Counter(regex.findall(r"[\p{N}\p{S}#%*@\\_{}]", text))


@settings(max_examples=30)
@given(phrases(st.sampled_from(SPANS), st.sampled_from(SPANS), st.just("\ufffc")))
def test_protected_spans_come_out_once_and_no_digit_or_sign_is_invented(translator, source):
    spans = Counter(token.text for token in tokenize(source) if token.protected)
    for text in texts_of(translator, source):
        assert signs(text) == signs(source)
        assert all(text.count(span) >= count for span, count in spans.items())


@settings(max_examples=25)
@given(phrases(st.just("42")))
def test_quotes_and_brackets_stay_as_they_were_paired(translator, source):
    def marks(text):
        return re.sub("[“”„]", "«", "".join(re.findall(r'[][()"“”„]', text)))

    for text in texts_of(translator, source):
        assert marks(text) == marks(source)


@settings(max_examples=25)
@given(
    phrases(
        st.sampled_from(["%d", "<br>", "<i>42</i>", '<a href="%s">dog</a>', "<u>dog</u>"]),
        pairs=["<b>{}</b>", '<a href="/x">{}</a>', "<1>{}</1>", "({})"],
    )
)
def test_tags_in_plain_text_keep_their_order_and_so_do_placeholders(translator, source):
    for text in texts_of(translator, source):
        for pattern in ("<[^>]*>", "%[sd]"):
            assert re.findall(pattern, text) == re.findall(pattern, source)


def test_a_word_between_tags_is_translated(en_de):
    assert translate(en_de, "<i>Save</i>") == "<i>Speichern</i>"


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*WORDS, "Plums", "MENU", "/"]), min_size=1, unique=True))
def test_words_never_come_back_empty_or_looping(translator, words):
    source = " ".join(words)
    for text in texts_of(translator, source):
        written = regex.findall(r"\p{L}[\p{L}\p{M}']*", text.casefold())
        assert written or source == "/"
        assert all(len([*run]) < 3 for _, run in groupby(written))
        assert len(text.split()) <= 3 * len(words) + 3


@settings(max_examples=15)
@given(phrases(st.sampled_from(["bench", "BENCH", "bench press", "benchmark", "house"])))
def test_each_match_of_a_glossary_yields_its_term_once(translator, source):
    glossary = Glossary({"bench": "Werkbank", "bench press": "Drücken im Liegen", "house": "Hütte"})
    presses = source.count("bench press")
    for text in texts_of(translator, source, glossary=glossary):
        assert text.lower().count("drücken im liegen") == presses
        assert text.lower().count("hütte") == source.count("house")
        benches = len(re.findall(r"(?i)\bbench\b", source)) - presses
        assert len(re.findall(r"(?i)\bwerkbank\b", text)) == benches


@settings(max_examples=25)
@given(st.text(max_size=20) | phrases(st.sampled_from(SPANS)).map(str.upper))
def test_offsets_index_the_translation_after_every_repair(translator, source):
    [result] = translator.translate([source], Options(2, alignment=True, attention=True))
    words = result.alignment.target_words
    assert all(result.text[word.start : word.end] == word.text for word in words)
    assert regex.sub(r"[\s\p{Cf}]", "", result.text) == regex.sub(
        r"[\s\p{Cf}]", "", "".join(word.text for word in words)
    )
    for attention in result.attention:
        assert len(attention.target_pieces) == len(attention.weights)
    assert result.text == translate(translator, source, beam_size=2)


@pytest.mark.parametrize(
    ("source", "spans"),
    [
        ("The boat ⛵ passed the café 👩🏽‍🚀 near 港.", ["⛵", "👩🏽‍🚀", "港"]),
        (
            "Read https://example.org/red-house?size=big&n=2 or write to help@example.org.",
            ["https://example.org/red-house?size=big&n=2", "help@example.org"],
        ),
        (
            "Give {{item.name}} to %1$s before {day} or [X31X].",
            ["{{item.name}}", "%1$s", "{day}", "[X31X]"],
        ),
        ("Order QX0044471 costs 7700331 dollars.", ["QX0044471", "7700331"]),
        (
            "Thanks @garden_bot for #springtime :red_apple:",
            ["@garden_bot", "#springtime", ":red_apple:"],
        ),
        ("It costs £9, 15% more, at Привет мир.", ["£9", "15%", "Привет мир"]),
        (" and ".join(f"{{v{n}}}" for n in range(40)), [f"{{v{n}}}" for n in range(40)]),
    ],
)
def test_spans_that_other_systems_damage(translator, source, spans):
    for text in texts_of(translator, source):
        assert [text.count(span) for span in spans] == [1] * len(spans)


@pytest.mark.parametrize("model", ["en_de", "untrained"])
@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("Hi Anna,", ["Anna"]),
        ("I live in Łódź with Mr Baker.", ["Łódź", "Baker"]),
        ("The fine is 1,500 euros.", ["1.500"]),
        ("In Germany 3.5 million people watched.", ["3,5"]),
        ("The tour starts at 7 pm.", ["7 Uhr abends"]),
        ("The tour starts at 7 am.", ["7 Uhr morgens"]),
        ("It weighs 3.5to in all.", ["3.5to"]),
        ("IT SUPPORT", ["IT"]),
        ("i. Open the door [y/N]", ["i. ", "[y/N]"]),
        (
            "\\033[1mThe file\\033[0m is \x1b[31mempty\a:",
            ["\\033[1m", "\\033[0m", "\x1b[31m", "\a"],
        ),
        ("Warning\\a: % d or ~D in ''{0}''", ["\\a", "% d", "~D", "''{0}''"]),
        ("Dear <%= user.name %>, see <?php\n$a->b;\n?>", ["<%= user.name %>", "<?php\n$a->b;\n?>"]),
    ],
)
def test_names_numbers_and_codes_come_through(request, model, source, parts):
    for text in texts_of(request.getfixturevalue(model), source):
        assert [part for part in parts if part not in text] == []


def test_an_address_comes_through(de_en):
    address = "Lange Straße 5, 45127 Essen"
    assert translate(de_en, address) == address
    assert address in translate(de_en, f"Ich wohne in {address}.")


@pytest.mark.parametrize(
    ("source", "plain", "code"),
    [
        ("The ﬁle is open.", "The file is open.", ""),
        ("Pr&int the page", "Print the page", "&"),
        ("Save &as...", "Save as...", "&"),
        ("§aThe door is open.", "The door is open.", "§a"),
        ("§6§lThe door is open.", "The door is open.", "§6§l"),
        ("&aThe door is open.", "The door is open.", "&a"),
        ("\x1b[1mThe door is open.", "The door is open.", "\x1b[1m"),
        ("\\nThe door is open.", "The door is open.", "\\n"),
        ("i. Open the door.", "Open the door.", "i. "),
        ("Where is it؟", "Where is it?", ""),
    ],
)
def test_a_code_or_a_shape_changes_no_word(en_de, source, plain, code):
    text = translate(en_de, source)
    assert code in text
    assert text.replace(code, "", 1) == translate(en_de, plain)


CODES = ["§a", "\x1b[1m", "\\n", "_", "&", "''", "\\emph{", "}", "{% if a %}", "<b>", "</b>", "%s"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*CODES, *WORDS, "Anna", "Łódź", "7 pm", *" " * 8, *".,"])))
def test_no_sign_is_lost_however_codes_and_words_touch(en_de, parts):
    source = "".join(parts)
    [result] = en_de.translate([source], Options(beam_size=1, alignment=True, attention=True))
    assert signs(result.text) == signs(source)
    assert result.text.count("Ł") == source.count("Ł")
    words = result.alignment.target_words
    assert all(result.text[word.start : word.end] == word.text for word in words)


@pytest.mark.parametrize("source", ["Plums", "MENU / HOME / MENU"])
def test_short_input_does_not_run_on(translator, source):
    for text in texts_of(translator, source):
        most_words = 3 * len(re.findall(r"\w+", source)) + 3
        assert len(re.findall(r"\w+", text)) <= most_words
        assert 0 < len(text.split()) <= most_words + source.count("/")  # Marks are kept.
        assert not re.search(r"(?i)\b(\w+)(\W+\1){2}\b", text)


@pytest.mark.parametrize("source", ["4", "17", "2031", "", "   ", "...", "*", "“5” %s", "£9 -->"])
def test_text_without_words_is_returned_as_it_is(translator, source):
    assert texts_of(translator, source) == [source]


@pytest.mark.parametrize("model", ["en_de", "untrained"])
def test_capitals_and_titles_translate_as_the_ordinary_form(request, model):
    translator, source = request.getfixturevalue(model), "The children are playing outside."
    ordinary = translate(translator, source)
    assert translate(translator, source.upper()) == ordinary.upper()
    assert translate(translator, source.title()) == ordinary


def test_sentences_are_translated_one_by_one(translator):
    sentences = ["A man runs.", "A dog barks.", "A girl sings."]
    # Unasked, formality is the one thing that the sentences of a text share.
    formal = {"formality": "formal", "formality_optional": True}
    apart = [translate(translator, sentence, **formal) for sentence in sentences]
    assert translate(translator, " ".join(sentences), **formal) == " ".join(apart)


def test_text_gains_no_entity(translator):
    for text in texts_of(translator, "It's salt & pepper."):
        assert not re.search(r"&#?\w+;", text)
