import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from model.text.case import Case, TrueCaser
from model.text.sentences import split_lines, split_sentences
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


def sentences_of(text, language, vocabulary):
    cases = vocabulary.cases[language]
    return [found for line in split_lines(text) for found in split_sentences(line, language, cases)]


@given(st.text() | st.text("aB1 .,:/@'()\u00a0\u00ad\u200d\u0301\n\t👍w"))
def test_sentences_hold_every_visible_character_once(en_de, text):
    tokens = [t for sentence in sentences_of(text, "en", en_de.vocabulary) for t in sentence]
    end = 0
    for token in tokens:
        assert token.start >= end
        assert token.text == text[token.start : token.end] != ""
        assert regex.fullmatch(r"[\s\p{Cf}]*", text[end : token.start])
        assert token.protected or not regex.search(r"\d", token.text)
        end = token.end
    assert regex.fullmatch(r"[\s\p{Cf}]*", text[end:])


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Smith ran. |He won!  |Did he?"),
        ("en", "DR. SMITH RAN. |HE WON."),
        ("en", "one\n|two\r\n|three\t|four"),
        ("en", r"One|\n|Two"),
        ("en", "😀 Go. |See https://a.example/?Q=A.B!C now."),
        ("en", "Plan\u00a0A\u00a0. |Next"),
        ("en", 'He said, "Go. |Run now." |"Why?" she asked. |(It is late.) |Fine.'),
        ("en", "See Fig. 3, e.g. The Hague, approx. 5 km from St. Louis, by J. K. Rowling."),
        ("en", "No. 5 is max. size, incl. VAT. |I said no. |He left the U.S. |We stayed."),
        ("en", "The U.S. Army came on Dec. 6 at 5 p.m. |It is plan B. |We go in room 5. |Go."),
        ("en", "Wait... what? |Wait... |What?! |fine. |see you. |bye"),
        ("en", "It was the end.|The rest is silence."),
        ("de", "Er kam am 3. Mai. |Sie ging 2012. |Er zählte bis 3. |Dann kam sie zum 3. Mal."),
        ("de", "Im 19. Jahrhundert war der 1. FC Köln am 3. 5. 2020 bei Ludwig XIV. zu Gast."),
        ("de", "Obst, z. B. Äpfel, d. h. Kernobst, inkl. MwSt. und zzgl. Versand usw. |Das geht."),
        ("de", "AM 3. MAI KAM Z. B. DR. MÜLLER. |ER GING."),
        ("de", "Sie wohnt in der Hauptstr. 5 und hat ca. 5 Mio. Euro."),
        ("en", "私は来る。|「あなたは？」|はい。"),
    ],
)
def test_sentences(en_de, language, marked):
    text = marked.replace("|", "")
    found = sentences_of(text, language, en_de.vocabulary)
    assert [text[s[0].start : s[-1].end] for s in found] == [s.strip() for s in marked.split("|")]


@pytest.mark.parametrize(
    ("language", "text", "ordinary", "case"),
    [
        ("en", "THE EU IS IN EUROPE", "the EU is in Europe", Case.UPPER),
        ("de", "DIE STRASSE ZUM BAHNHOFSVORPLATZ", "die Straße zum Bahnhofsvorplatz", Case.UPPER),
        ("en", "Save File", "save file", Case.TITLE),
        ("en", "Storm Hits New York in the Night", "storm hits New York in the night", Case.TITLE),
        ("de", "Der Hund Schläft Im Garten", "der Hund schläft im Garten", Case.TITLE),
        ("en", "Do NOT tell the WHO or the US", "do not tell the WHO or the US", Case.ORDINARY),
        ("en", "We saw the White House", "we saw the White House", Case.ORDINARY),
        ("de", "Haben Sie Ihre Kinder", "haben Sie Ihre Kinder", Case.ORDINARY),
        ("de", "datei zur raumbuchung", "Datei zur Raumbuchung", Case.ORDINARY),
        ("de", "Schick die datei", "schick die Datei", Case.ORDINARY),
        ("de", "wir leben und fragen", "wir leben und fragen", Case.ORDINARY),
        ("de", "Wir sind sesshaft", "wir sind sesshaft", Case.ORDINARY),
        ("en", "i ate an apple in germany", "I ate an apple in Germany", Case.ORDINARY),
        ("en", "red, i.e. hot", "red , i . e . hot", Case.ORDINARY),
        ("en", "We ask Tom to type germany", "we ask Tom to type germany", Case.ORDINARY),
    ],
)
def test_the_model_sees_ordinary_case(en_de, language, text, ordinary, case):
    tokens, vocabulary = tokenize(text), en_de.vocabulary
    assert vocabulary.cases[language].recase(tokens, vocabulary.is_piece) == case
    assert " ".join(token.form for token in tokens) == ordinary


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


def test_a_word_keeps_a_second_form_only_if_that_is_common():
    lines = ["in March"] * 30 + ["we march"] * 3 + ["in Rome"] * 30 + ["in rome"] * 2
    caser = TrueCaser.learn(map(tokenize, lines))
    assert (caser.forms, caser.second_forms) == (["March", "Rome"], {"march"})
    tokens = tokenize("march on rome")
    caser.recase(tokens, is_name=lambda word: False)
    assert [token.form for token in tokens] == ["march", "on", "Rome"]
