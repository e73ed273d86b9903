"""Which words are taken for names, and which lines for addresses."""

import copy
import re
from dataclasses import replace

import pytest

from model.text.inflection import has_name
from model.text.tokens import tokenize
from model.text.vocabulary import SLOTS_PER_KIND
from tests.reading import sentences_of


def kept(text, model):
    """Return the words that must come through: the names, and those inside protected spans."""
    tokens = [token for sentence in sentences_of(text, model) for token in sentence.tokens]
    return " ".join(token.text for token in tokens if token.is_name or token.protected).split()


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Hi «Anna»,"),
        ("en", "Hi «Will», hello «Mary»!"),
        ("en", "Good morning, «Dawn»."),
        ("en", "Dear «Bill Gates»,"),
        ("en", "Dear Mr «Baker», ask Dr. «House»."),
        ("en", "Best regards,\n«Grace Young»"),
        ("en", "Best wishes\n«Grace Young»"),
        ("en", "Regards\n«Sue Park»"),
        ("en", "Thanks\n«Bill»\nThanks\nCancel"),
        ("en", "Hi «Mark» and «Sue», dear Friends and Colleagues!"),
        ("en", "Cc: «Bob Stone»\nTo: Customer Service"),
        ("de", "Ich habe «Elke» gesehen."),
        ("de", "Ich fahre nach «Essen», und sie fährt nach Hause."),
        ("en", "«Tom» saw «Penny» there."),
        ("en", "It is at «3pm EST», and it is VERY far."),
        ("de", "Ich wohne in «Essen», in der «Langen Straße 5», und komme aus München."),
        ("de", "Wir sprachen mit «Birgit»."),
        ("en", "My name is «Hope»."),
        ("en", "«Mark» said that «Kowalski» met «Rose» at «NASA»."),
        ("en", "«Anna's» dog is in «Łódź» with «Nguyễn Văn Đức»."),
        ("en", "She works at «Blue Sky Ltd» on «Church Street»."),
        ("en", "Press «q», and then («i») wait and («ii») go."),
        ("en", "Send it to «221B Baker Street, London NW1 6XE»."),
        ("en", "«12 Green Park Drive, Little Rock, AR 72201»"),
        ("en", "«10 Downing Street»\n«London SW1A 2AA»"),
        ("en", "Dear Customer, Hello World! Hi Team, ask Mr President."),
        ("en", "We flew from Munich to Germany on Monday."),
        ("en", "Open «Firefox». Press «Ctrl-C». Click Save. Ask the City Council about a dog."),
        ("en", "Morning Coffee\nThank You Card\nBest\nWorst\nThanks,\nSales Department"),
        ("de", "«Lange Straße 5, 45127 Essen»"),
        ("de", "«Anna Koch»\n«Am Markt 3»\n«45127 Essen»"),
        ("de", "«Unter den Linden 77, 10117 Berlin»"),
        ("de", "«Karl-Marx-Allee 3a»\r\n«60311 Frankfurt am Main»"),
        ("de", "Ich wohne in der «Hauptstr. 5» oder im «Amselweg 7» in «Gelsenkirchen»."),
        ("de", "Sehr geehrter Herr «Koch», liebe Frau «Weiß», hallo «Maria»!"),
        ("de", "«Brandt» sagte, «Peter Fischer» sei bei der «Schneider GmbH»."),
        ("de", "Viele Grüße\n«Ernst Vogel»"),
        ("de", "Ich schenke «Anna» Blumen, und er gab der Frau Blumen."),
        ("de", "Liebe Kunden, Herr Präsident, ich liebe Essen aus München."),
        ("de", "Er kam auf Platz «3», «12345» Zuschauer sahen Grillgemüse."),
        ("de", "Viele Grüße\nIhr Kundenservice"),
    ],
)
def test_names_and_nothing_else_must_come_through(models, language, marked):
    names = " ".join(re.findall("«(.*?)»", marked)).split()
    assert kept(re.sub("[«»]", "", marked), models[language]) == names


def test_the_fallback_has_one_slot_for_a_run_of_names_and_leaves_the_possessive(en_de):
    [sentence] = sentences_of("We met Anna Kowalski's dog.", en_de)
    fallback = sentence.fallback
    assert (sentence.names, sentence.slots) == (["Anna", "Kowalski"], {})
    assert [fallback.tokens[index].text for index in fallback.slots.values()] == ["Anna Kowalski"]


def test_without_a_table_only_what_the_target_has_too_or_a_title_shows_is_a_name(en_de):
    vocabulary = copy.copy(en_de.vocabulary)
    vocabulary.hinter = None
    text = "We sent Obama and Mr Zorblax to Hungary."
    assert kept(text, replace(en_de, vocabulary=vocabulary)) == ["Obama", "Zorblax"]


def test_names_alone_need_no_model(en_de):
    assert not any(sentence.has_words for sentence in sentences_of("Anna Kowalski", en_de))


def test_every_name_of_a_long_list_can_have_a_slot(en_de):
    parts = sentences_of("We met " + "Anna and Tom and " * SLOTS_PER_KIND + "you.", en_de)
    assert [len(part.fallback.slots) for part in parts] == [len(part.names) for part in parts]
    assert sum(len(part.names) for part in parts) == 2 * SLOTS_PER_KIND


@pytest.mark.parametrize(
    ("name", "there", "lost"),
    [
        ("Anna", ["Anna", "Annas", "Anna's", "Anna-Fan"], ["Annahme", "Hanna", "anna", "Anne"]),
        ("Korea", ["Nordkorea", "koreanisch"], ["Corea"]),
        ("Annas", ["Anna's"], ["Anna"]),
        ("US", ["US", "U.S."], ["us", "USB"]),
    ],
)
def test_a_name_is_recognised_in_its_forms(name, there, lost):
    assert [text for text in there + lost if has_name(tokenize(text), name)] == there


def test_a_double_name_is_one_span_of_the_fallback(models):
    [sentence] = sentences_of("Frau Meier-Schulze kommt.", models["de"])
    assert "-" in sentence.names
    assert [token.text for token in sentence.fallback.tokens if token.protected] == [
        "Meier-Schulze"
    ]
