"""Checks on each section of the table, so that a slip in a new language's entry is caught."""

import gettext

import pytest

from model.languages import language_of
from model.text.conventions import CONVENTIONS
from model.text.tokens import Kind, tokenize


@pytest.mark.parametrize("language", CONVENTIONS)
def test_a_languages_entry_is_well_formed(language):
    conventions = CONVENTIONS[language]
    for code in language, *conventions.lends_abbreviations_to.split():
        assert language_of(code) == code
    separators = {conventions.thousands_separator, conventions.decimal_separator}
    assert separators == {""} or [len(each) for each in separators] == [1, 1]
    assert len(conventions.quotes) in (0, 4)
    assert len(set(conventions.stops)) == len(conventions.stops) == 6
    hours = [*conventions.day_parts.values()]
    assert hours == sorted(hours)
    assert hours[:1] == ([0] if conventions.clock_word else [])
    if conventions.plural_forms:
        gettext.c2py(conventions.plural_forms.partition(" plural=")[2].removesuffix(";"))
    for abbreviation in conventions.abbreviations.split():
        assert abbreviation == abbreviation.lower()
        assert [token.kind for token in tokenize(abbreviation)] == [Kind.WORD], abbreviation
