import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from model.text.case import TrueCaser
from model.text.sentences import split_sentences
from model.text.tokens import Kind, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The dog sleeps.", "The|dog|sleeps|."),
        ('"Don\'t," she said...', '"|Don\'t|,|"|she|said|...'),
        ("a 40-year-old came 3rd", "a|40|-|year|-|old|came|3|rd"),
        ("„Straße“ (neu)", "„|Straße|“|(|neu|)"),
        ("1, 2,5 and 12:30.", "1|,|2,5|and|12:30|."),
        ("私は3時に来る。", "私は|3|時に来る|。"),
    ],
)
def test_punctuation_is_a_word_of_its_own(text, tokens):
    assert [token.text for token in tokenize(text)] == tokens.split("|")


@pytest.mark.parametrize("frame", ["{}", "See {}.", "({})", "„{}“, so", "a {}, b", "見る{}。"])
@pytest.mark.parametrize(
    ("span", "kind"),
    [
        ("https://example.org/red-house?size=big&n=2", Kind.VERBATIM),
        ("https://example.org/wiki/Jaguar_(car)", Kind.VERBATIM),
        ("http://[::1]:8000/docs#top", Kind.VERBATIM),
        ("www.example.org/bücher", Kind.VERBATIM),
        ("müller+news@example.co.uk", Kind.VERBATIM),
        ("QX0044471", Kind.VERBATIM),
        ("👩🏽‍🚀", Kind.VERBATIM),
        ("🇩🇪", Kind.VERBATIM),
        ("¾", Kind.VERBATIM),
        ("7,700,331.05", Kind.NUMBER),
        ("10\u202f000,50", Kind.NUMBER),
        ("٢٠٣١", Kind.NUMBER),
    ],
)
def test_a_protected_span_is_one_token(frame, span, kind):
    protected = [token for token in tokenize(frame.format(span)) if token.protected]
    assert [(token.text, token.kind) for token in protected] == [(span, kind)]


def test_the_model_sees_a_plain_form_and_offsets_index_what_was_sent():
    text = "win\u00addow cafe\u0301 it’s"
    assert [(t.form, t.start, t.end) for t in tokenize(text)] == [
        ("window", 0, 7),
        ("café", 8, 13),
        ("it's", 14, 18),
    ]


@given(st.text() | st.text("aB1 .,:/@'()\u00a0\u00ad\u200d\u0301\n\t👍w"))
def test_sentences_hold_every_visible_character_once(text):
    tokens = [token for sentence in split_sentences(text, "en") for token in sentence]
    end = 0
    for token in tokens:
        assert token.start >= end
        assert token.text == text[token.start : token.end] != ""
        assert regex.fullmatch(r"[\s\p{Cf}]*", text[end : token.start])
        assert token.protected or not regex.search(r"\d", token.text)
        end = token.end
    assert regex.fullmatch(r"[\s\p{Cf}]*", text[end:])


@pytest.mark.parametrize(
    ("language", "text", "sentences"),
    [
        ("en", "Dr. Smith ran. He won!  Did he?", ["Dr. Smith ran.", "He won!", "Did he?"]),
        ("en", "one\ntwo\r\nthree\tfour", ["one", "two", "three", "four"]),
        (
            "en",
            "😀 Go. See https://a.example/?Q=A.B!C now.",
            ["😀 Go.", "See https://a.example/?Q=A.B!C now."],
        ),
        ("de", "Er kam am 3. Mai. Sie ging.", ["Er kam am 3. Mai.", "Sie ging."]),
        ("en", "Plan\u00a0A\u00a0. Next", ["Plan\u00a0A\u00a0.", "Next"]),
    ],
)
def test_sentences(language, text, sentences):
    assert [text[s[0].start : s[-1].end] for s in split_sentences(text, language)] == sentences


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("The end", "the"),
        ('"The end', "the"),
        ("London calls", "London"),
        ("Zebra", "Zebra"),
        ("THE end", "THE"),
    ],
)
def test_true_case_comes_from_the_middle_of_sentences(text, form):
    caser = TrueCaser.learn(map(tokenize, ["The cat saw the dog in London.", "The end. The end."]))
    tokens = tokenize(text)
    caser.apply(tokens)
    assert next(token.form for token in tokens if token.kind is Kind.WORD) == form
