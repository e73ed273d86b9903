import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from model.text.case import TrueCaser
from model.text.tokens import Kind, tokenize
from tests.spans import SPANS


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


@pytest.mark.parametrize("span", SPANS)
def test_each_kind_of_span_is_protected_whole(span):
    for frame in ["{}", "See {}.", "({})", "„{}“, so", "a {}, b", "use {} now or then"]:
        assert [token.text for token in tokenize(frame.format(span)) if token.protected] == [span]


@pytest.mark.parametrize(
    "text",
    [
        "the 3rd, THE 3RD, in the 1990s, die 80er, 10fach, am 3.Mai",
        "5 million, a 40-year-old, mid-2012, 5 t-shirts, 5 in 9, 5 a day, 5 p.m., No.5",
        "and/or, he/she/they, input/output, file(s), well-known, Import und -export",
        '"red"-based, “Welt”-Partei, "yes"/"no"',
        "EU, URLs, U.S.-based, e.g., z.B., i.d.R., Ph.D., Dr.Who, LehrerInnen",
        "the end.The start, Ende.Es geht, wait...what, word--word, Note:this",
    ],
)
def test_only_the_digits_of_what_needs_translating_are_protected(text):
    assert [t.text for t in tokenize(text) if t.protected] == regex.findall(r"\d+", text)


@given(st.lists(st.sampled_from([*SPANS, "\ufffc", "\u0301", "\u200d", "a", " "])))
def test_embedded_content_is_a_token_of_its_own_wherever_it_stands(parts):
    for text in "\ufffc".join(parts), "\ufffc".join("".join(parts)[:40]), "".join(parts):
        found = [(t.text, t.protected) for t in tokenize(text) if "\ufffc" in t.text]
        assert found == [("\ufffc", True)] * text.count("\ufffc")


def test_the_model_sees_a_plain_form_and_offsets_index_what_was_sent():
    text = "win\u00addow cafe\u0301 it’s"
    assert [(t.form, t.start, t.end) for t in tokenize(text)] == [
        ("window", 0, 7),
        ("café", 8, 13),
        ("it's", 14, 18),
    ]


def test_a_run_of_marks_that_no_language_has_is_not_sorted():
    """Sorting them, as NFC does, takes quadratic time."""
    short, long = ("x" + "\u0301\u0316" * count for count in (15, 99_999))
    assert tokenize(short)[0].form == "x" + "\u0316" * 15 + "\u0301" * 15
    assert tokenize(long)[0].form == long


def test_a_clause_without_spaces_is_not_learned_as_a_word():
    caser = TrueCaser.learn([tokenize("a 東京 私は明日学校に行きます コンピューター")])
    assert sorted(caser.forms) == ["コンピューター", "東京"]
