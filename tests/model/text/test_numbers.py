import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.errors import RequestError
from model.options import Options
from model.text.document import read_sentences
from tests.reading import sentences_of


def localized(text, model):
    tokens = [token for sentence in sentences_of(text, model) for token in sentence.tokens]
    return "".join(" " * token.spaced + token.output for token in tokens).lstrip()


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("1,500.25", "1.500,25"),
        ("Total 1,500", "Total 1.500"),
        ("1,000,000 or 2031 or 1.50", "1.000.000 or 2031 or 1,50"),
        ("from $1,200.50 to -3.5%", "from $1.200,50 to -3,5%"),
        ("In Germany 3.5 million", "In Germany 3,5 million"),
        ("on Monday 2.5 fell, and Tom 1.5 miles", "on Monday 2,5 fell, and Tom 1,5 miles"),
        ("this version is 2.5 times as fast", "this version is 2,5 times as fast"),
        ("Unit Price 3.50, Rating: 4.5", "Unit Price 3,50, Rating: 4,5"),
        ("at 2.50 each, from 1.25 to 1.50 percent", "at 2,50 each, from 1,25 to 1,50 percent"),
        ("2.5 Million Came", "2,5 Million Came"),
        ("Berlin 1,500, Tabelle 1,200 Zeilen", "Berlin 1.500, Tabelle 1.200 Zeilen"),
        ("€1.5m, 1,500+ and 1,500kWp", "€1,5m, 1.500+ and 1.500kWp"),
        ("1.5–2.5 km, 10 000.5", "1,5–2,5 km, 10 000,5"),
    ],
)
def test_separators_change_both_ways(models, english, german):
    assert localized(english, models["en"]) == german
    assert localized(german, models["de"]) == english


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "at 17:30, 12:30:45.5 or 6.30 on 3.5.2024"),
        ("en", "version 2.1, v2.1, 1.2.3, Python 3.11, iOS 17.2, section 3.2, Fig. 1.5"),
        ("en", "Windows 8.1 has nginx 1.25, numpy>=1.26 and pandas == 2.1"),
        ("en", "Upgrade from 3.10 to 3.11. The current version is 2.1."),
        ("en", "Sections 3.1, 3.2 and 3.4 agree, as section 4.1 points out [12,134]"),
        ("en", "it left at 17.42, so work from 9.30 to 17.30 on 28.12 or in 12.2024"),
        ("en", "call 555.1234, 555.123.4567 or 10.0.0.1 at 52.5200, 13.4050"),
        ("en", "it is 3.5to, .5 or 1,00,000"),
        ("de", "Version 1.100, Nr. 123.456, Kundennummer 123.456.789, Az. 123.456/78"),
        ("de", "Abschnitt 3.100 und 3.200 oder 123.456-78"),
        ("en", "2.1 Getting started"),
        ("en", "take 1,2,3 or 12,34"),
        ("de", "am 3.5.2024 um 17.30 auf 192.168.100.200"),
    ],
)
def test_times_dates_versions_and_lists_stay(models, language, text):
    assert localized(text, models[language]) == text


@given(st.text("0123456789.,: %$-", max_size=20))
def test_nothing_but_separators_changes(en_de, text):
    [result] = en_de.translate([text], Options(numbers="localize"))
    assert re.sub("[.,]", ".", result.text) == re.sub("[.,]", ".", text)


def test_a_translation_has_the_localised_number(en_de):
    [result] = en_de.translate(["It costs 1,500.25 dollars."], Options())
    assert "1.500,25" in result.text


def test_a_language_with_unknown_separators_is_refused(en_de):
    with pytest.raises(RequestError, match="xx"):
        next(read_sentences("1.5", "en", en_de.vocabulary, target="xx", localize=True))
