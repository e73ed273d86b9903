import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from model.text.case import TrueCaser
from model.text.sentences import split_lines, split_sentences
from model.text.tokens import tokenize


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
        ("en", "Home |> |Red shoes |→ |Sale |· |Help |/ |About"),
        ("en", "Go to |My Settings |> |Privacy. |If a > b or A > B, take a Visa / Passport."),
        ("de", "Öffnen Sie |Datei |› |Speichern."),
        ("en", "Subject: |RE: |Your invoice\n|Note: it is late"),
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
        ("en", "I work at Yahoo. |Smith has an MBA. Jones too. |Yum. |Call me. |Smith left."),
        ("en", "Yahoo! Mail is down. |Yum! |That is good."),
        ("en", "{% if a %}|Go.|{% else %}|Stay|{% endif %}|Bye.|\\n"),
        ("en", "<?php\n  echo 'a. B';\n?> is code.\n|So is this."),
        ("de", "Er liebt mich. |Tom weiß das. |Es sind ca. 5 Leute."),
        ("en", "私は来る。|「あなたは？」|はい。"),
    ],
)
def test_sentences(en_de, language, marked):
    text = marked.replace("|", "")
    found = sentences_of(text, language, en_de.vocabulary)
    assert [text[s[0].start : s[-1].end] for s in found] == [s.strip() for s in marked.split("|")]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "Voir chap. Deux."),
        ("it", "Ai sensi dell'art. Primo."),
        ("cs", "Viz napr. Praha."),  # Czech borrows the Slovak list.
        ("xx", "Ask Gov. Smith."),  # An unlisted language gets the English one.
    ],
)
def test_other_languages_have_abbreviations_too(language, text):
    assert len([*split_sentences(tokenize(text), language, TrueCaser([]))]) == 1
