import pytest

from model.text.case import TrueCaser
from model.text.casing import Case, normalise_case
from model.text.lexicon import Lexicon
from model.text.tokens import Kind, tokenize


@pytest.mark.parametrize(
    ("language", "text", "ordinary", "case"),
    [
        ("en", "THE EU IS IN EUROPE", "the EU is in Europe", Case.UPPER),
        ("en", "IT SUPPORT", "IT support", Case.UPPER),
        ("en", "CALL THE IT TEAM", "call the IT team", Case.UPPER),
        ("en", "US ARMY", "US army", Case.UPPER),
        ("en", "THE LED IS ON", "the LED is on", Case.UPPER),
        ("en", "IT IS LATE", "it is late", Case.UPPER),
        ("en", "IT WORKS", "it works", Case.UPPER),
        ("en", "GIVE US TIME", "give us time", Case.UPPER),
        ("en", "WHO IS THERE", "who is there", Case.UPPER),
        ("de", "KAFFEE MIT ZUCKER", "Kaffee mit Zucker", Case.UPPER),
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
    lexicon = Lexicon.of(vocabulary, language, "de")
    assert normalise_case(tokens, lexicon, vocabulary.is_piece) == case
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
    normalise_case(tokens, Lexicon(caser), is_name=lambda word: False)
    assert [token.form for token in tokens] == ["march", "on", "Rome"]
