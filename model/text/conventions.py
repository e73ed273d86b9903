"""How each language writes numbers, quotes, abbreviations and titles, from `conventions.toml`.

A model needs no entry there to work. To add a language, add its section to that one file.
"""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path


@dataclass(frozen=True)
class Conventions:
    """The conventions that apply only to text in one language."""

    thousands_separator: str = ""
    decimal_separator: str = ""
    """Without the two separators, numbers cannot be localised from or into the language."""
    quotes: str = ""
    """The opening and the closing double quotation mark, and then the single ones."""
    stops: str = ".?!,;:"
    """Its full stop, question mark, exclamation mark, comma, semicolon and colon."""
    plural_forms: str = ""
    """The `Plural-Forms` header of a PO file."""
    title_case: bool = False
    """Whether a title capitalises all of its major words."""
    dotted_ordinals: bool = False
    """Whether a full stop after a number makes it an ordinal, as in `3. Mai`."""
    ordinal_suffixes: Mapping[str, str] = field(default_factory=dict)
    """Each suffix, with a pattern for the end of the numbers that take it. The first match wins."""
    clock_word: str = ""
    """The word after a time of day. Without it, times are not rewritten from or into a language."""
    day_parts: Mapping[str, int] = field(default_factory=dict)
    """Each word that says which half of the day a time is in, with the hour at which it begins."""
    twelve_hour_clock: bool = False
    """Whether such a word takes the place of `clock_word`, as `pm` does, and does not follow it."""
    abbreviations: str = ""
    """The words that a full stop may follow inside a sentence, in lower case."""
    lends_abbreviations_to: str = ""
    """The languages that use these abbreviations too."""
    elided_article: str = ""
    """An article that is joined to an abbreviation without hiding it, as in `dell'art.`"""


@dataclass(frozen=True)
class SharedWords:
    """Word lists that are pooled from all languages, and apply to text in any of them."""

    minor_words: frozenset[str]
    """The words that a title leaves in lower case."""
    never_last: frozenset[str]
    """Words that end no sentence and no label, so that a line which ends in one was wrapped."""
    minor_verbs: frozenset[str]
    """Verbs that a title should capitalise, but that writers often leave in lower case."""
    polite_pronouns: frozenset[str]
    """Pronouns whose capital changes their meaning, and so is never taken for a title's."""
    capitalised_pronouns: frozenset[str]
    """Pronouns that always have a capital. They are likely to begin a sentence."""
    acronyms: frozenset[str]
    """Acronyms that spell a common word, and would otherwise be taken for it."""
    determiners: frozenset[str]
    """Articles and possessives. A noun follows them, and seldom a name."""
    verbs_with_two_objects: frozenset[str]
    """Verbs after which a pronoun may stand before a noun, as in `GIVE US TIME`."""
    personal_titles: frozenset[str]
    """Words that stand before a person's name."""
    street_endings: frozenset[str]
    """Endings that make a street's name of a word that no list has."""
    possible_street_endings: frozenset[str]
    """Endings that do so only before a house number."""
    name_endings: frozenset[str]
    """Endings that make a town or a surname of a word that no list has."""
    verbs_of_persons: frozenset[str]
    """Verbs whose subject is a person, so that `Bill said` has no bill in it."""
    legal_forms: frozenset[str]
    """Words that end a company's name."""
    linking_words: frozenset[str]
    """Words that join the numbers of a list or a range."""
    abbreviations_before_numbers: frozenset[str]
    """Ordinary words that are abbreviations when a number follows, as in `No. 5`."""
    abbreviations_of_number: frozenset[str]
    """Those of them that mean `number`, and that the model knows as such only by their capital."""
    ambiguous_months: frozenset[str]
    """Months that are other words without their capital."""
    abbreviations_never_last: frozenset[str]
    """Abbreviations that end no sentence. `e.g.` is listed as `eg`."""
    abbreviation_endings: frozenset[str]
    """Endings that make any word an abbreviation, as in `Hauptstr.`"""
    exclaimed_names: frozenset[str]
    """Names that are written with `!`, which then ends a sentence no more than an abbreviation."""


@dataclass(frozen=True)
class SharedPatterns:
    """Regular expressions whose alternatives are pooled from all languages.

    They apply to text in any language. The tokeniser, for one, is not told the language.
    """

    before_ordinal: str
    """A word that shows the number after it to be an ordinal, as in `zum 3. Mal`."""
    after_ordinal: str
    """A word that shows the number before it to be an ordinal and no list marker: `1. Mai`."""
    number_label: str
    """A word after which `3.2` is a label and no quantity, such as `section`."""
    value_label: str
    """A word after which it is a quantity, even if the word has a capital."""
    version_word: str
    """A word that makes `3.2` a version anywhere later in its sentence."""
    measure: str
    """A word that shows the `3.2` before it to be a quantity, whatever precedes that."""
    before_time: str
    """A word that shows the `6.30` after it to be a time of day, or `24.12` a date."""
    after_time: str
    """What shows the `6.30` before it to be a time of day."""
    digit_ending: str
    """An ending that digits take and that is translated, as in `3rd` and `1990er`."""
    folder_ending: str
    """The last word of a Windows folder whose name has spaces, as in `Program Files`."""
    glued_abbreviation: str
    """An abbreviation that is often written with no space after it, as in `Dr.Who`."""
    run_on_opener: str
    """A word that begins a sentence even with no space before it, as in `the end.This`."""
    inclusive_word: str
    """A word with a sign before its feminine ending, as in `Lehrer*innen`."""
    code_word: str
    """A word beside which `user.Name` is code, and not two sentences that lack a space."""
    greeting: str
    """Words after which a capitalised word that stands alone is a name: `Hi Dawn,`"""
    salutation: str
    """Words after which it may also be a noun: `Dear Customer,`"""
    sign_off: str
    """Words that end the line before a signature."""
    possible_sign_off: str
    """Words that do so if a comma follows them, and may otherwise be an item of a list."""
    person_field: str
    """The label of a line that often names a person, such as a mail's `Cc`."""
    subject_field: str
    """The label of a mail's subject, or a prefix such as `Re`."""
    before_name: str
    """Words by which somebody gives a name."""
    before_town: str
    """Words after which `Essen` is a town, if the target language knows it as a name."""
    role: str
    """A word that can take the place of a name after a title or a greeting: `Mr President`."""
    street: str
    """The name of a street that is nothing else, even with no house number."""
    street_and_number: str
    """The first line of an address that needs no postcode to be recognised."""
    possible_street_and_number: str
    """One that does need it, such as `Am Markt 3`."""
    postcode_and_town: str
    """What follows the street in an address."""
    conjunction: str
    """A word after which a hyphen stands for half a compound, as in `Import und -export`."""
    enclitic: str
    """What other tokenisers split off the end of a word, such as `'s`."""
    proclitic: str
    """What they split off its start, such as `l'`."""


def _load() -> tuple[dict[str, Conventions], SharedWords, SharedPatterns]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    words: dict[str, list[str]] = defaultdict(list)
    patterns: dict[str, list[str]] = defaultdict(list)
    for section in table.values():
        for key, pool in ("words", words), ("patterns", patterns):
            for name, entries in section.pop(key, {}).items():
                pool[name] += entries.split()
    return (
        {language: Conventions(**section) for language, section in table.items()},
        SharedWords(**{name: frozenset(entries) for name, entries in words.items()}),
        SharedPatterns(**{name: "|".join(entries) for name, entries in patterns.items()}),
    )


CONVENTIONS, SHARED_WORDS, SHARED_PATTERNS = _load()
_UNLISTED = Conventions()


def conventions_of(language: str) -> Conventions:
    """Return a language's conventions, which are all empty if the table does not list it."""
    return CONVENTIONS.get(language, _UNLISTED)


@lru_cache(maxsize=32)
def abbreviations_of(language: str) -> frozenset[str]:
    """Return a language's own abbreviations and those that it borrows, or else the English ones."""
    lists = [
        conventions.abbreviations
        for code, conventions in CONVENTIONS.items()
        if code == language or language in conventions.lends_abbreviations_to.split()
    ]
    return frozenset(" ".join(lists).split() or CONVENTIONS["en"].abbreviations.split())
