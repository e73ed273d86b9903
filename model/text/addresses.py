"""Protect postal addresses, whose words are names even if they are `Lange Straße` and `Essen`."""

from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token, merge_spans

_ADDRESS = compile_pattern(
    r"""
    (?<![\w-])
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
_LOOKAHEAD = 100
"""How many characters of the next line may be a postcode and a town. Set by judgement."""


def protect_addresses(text: str, line: list[Token]) -> list[Token]:
    """Return a line's tokens with one protected span for each address, or line of an address."""
    if not any(token.protected for token in line):  # Every address has a number.
        return line
    found = _ADDRESS.finditer(text, line[0].start, line[-1].end + _LOOKAHEAD)
    return merge_spans(text, line, (address.span() for address in found), Kind.VERBATIM)
