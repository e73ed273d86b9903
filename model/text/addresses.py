"""Protect postal addresses, whose words are names even if they are `Lange Straße` and `Essen`."""

import regex

from model.text.lexicon import Lexicon
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token, merge_spans

_ADDRESS = compile_pattern(
    r"""
    (?<![\w-]) (?= [\p{Lu}\d] )
    (?: (?: (?&street_and_number) | (?&possible_street_and_number) )
        (?: \.? ,? [ ] (?&postcode_and_town)
          | (?= \.? ,? [ ]? \r?\n (?&postcode_and_town) )           # The town has its own line.
        )
      | (?&street_and_number)
      | (?<= \w \.? ,? [ ]? \r?\n ) (?&postcode_and_town) (?= [ ]? (?: [\r\n] | \Z ) )
    )
    (?!\w)
    """
)
_SURE_STREET = compile_pattern("(?&street_and_number)")
_POSTCODE_AND_TOWN = compile_pattern("(?&postcode_and_town)")
_TOWN = regex.compile(r"(?<=\d{4} )\p{L}+")
_LOOKAHEAD = 100
"""How many characters of the next line may be a postcode and a town. Set by judgement."""


def protect_addresses(text: str, line: list[Token], lexicon: Lexicon) -> list[Token]:
    """Return a line's tokens with one protected span for each address, or line of an address."""
    if not any(token.protected for token in line):  # Every address has a number.
        return line
    found = _ADDRESS.finditer(text, line[0].start, line[-1].end + _LOOKAHEAD)
    spans = (address.span() for address in found if _is_credible(address[0], lexicon))
    return merge_spans(text, line, spans, Kind.VERBATIM)


def is_town_line(line: str) -> bool:
    """Return whether a line has only a postcode and a town, as the last of an address does."""
    return bool(_POSTCODE_AND_TOWN.fullmatch(line))


def _is_credible(address: str, lexicon: Lexicon) -> bool:
    """Return whether it has a sure street, or else a town that is no noun like `Zuschauer`."""
    town = _TOWN.search(address)
    if not town or _SURE_STREET.match(address) or lexicon.is_in_target(town[0]):
        return True
    return not any(each.islower() for each in lexicon.translations(town[0]))
