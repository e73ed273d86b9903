import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.errors import RequestError
from model.options import Options
from model.text.document import read_sentences


def localized(text, vocabulary, source="en", target="de"):
    sentences = read_sentences(text, source, vocabulary, target=target, localize=True)
    return "".join(" " * t.spaced + t.output for s in sentences for t in s.tokens).lstrip()


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("1,500.25", "1.500,25"),
        ("Total 1,500", "Total 1.500"),
        ("1,000,000 or 2031 or 1.50", "1.000.000 or 2031 or 1,50"),
        ("from $1,200.50 to -3.5%", "from $1.200,50 to -3,5%"),
        ("1.5–2.5 km, 10 000.5", "1,5–2,5 km, 10 000,5"),
    ],
)
def test_separators_change_both_ways(en_de, english, german):
    assert localized(english, en_de.vocabulary) == german
    assert localized(german, en_de.vocabulary, "de", "en") == english


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "at 17:30, 12:30:45.5 or 6.30 on 3.5.2024"),
        ("en", "version 2.1, v2.1, 1.2.3, Python 3.11, iOS 17.2, section 3.2, Fig. 1.5"),
        ("en", "2.1 Getting started"),
        ("en", "take 1,2,3 or 12,34"),
        ("de", "am 3.5.2024 um 17.30 auf 192.168.100.200"),
    ],
)
def test_times_dates_versions_and_lists_stay(en_de, language, text):
    assert localized(text, en_de.vocabulary, language, {"en": "de", "de": "en"}[language]) == text


@given(st.text("0123456789.,: %$-", max_size=20))
def test_nothing_but_separators_changes(en_de, text):
    [result] = en_de.translate([text], Options(numbers="localize"))
    assert re.sub("[.,]", ".", result.text) == re.sub("[.,]", ".", text)


def test_a_translation_has_the_localised_number(en_de):
    [result] = en_de.translate(["It costs 1,500.25 dollars."], Options(numbers="localize"))
    assert "1.500,25" in result.text


def test_a_language_with_unknown_separators_is_refused(en_de):
    with pytest.raises(RequestError, match="xx"):
        localized("1.5", en_de.vocabulary, target="xx")
