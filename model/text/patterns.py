"""The named subpatterns from which the rules for protected spans are built.

Patterns are in the `regex` module's verbose syntax, so a literal space or `#` is written `[ ]` or
`[#]`. `(?&name)` stands for the subpattern of that name. It is expanded before compiling, so it
costs nothing when matching.

A repeat that can fail is bounded, or stops at the character that would begin the next attempt, so
that no text makes the scan quadratic. The bounds, such as 64 letters for a name, were set by
judgement to be longer than real spans are.
"""

from collections.abc import Mapping
from dataclasses import asdict

import regex

from model.text.conventions import SHARED_PATTERNS
from model.text.spans import EMBEDDED

SYMBOL = rf"[[\p{{S}}#%*@\\_{{}}§¶†‡•‣‰′″※]--[{EMBEDDED}´]]"
"""A character class of the signs that are copied: Unicode's symbols, and some punctuation."""

_REFERENCE = regex.compile(r"\(\?&(\w+)\)")


def expand(pattern: str, subpatterns: Mapping[str, str]) -> str:
    """Replace each `(?&name)` by that subpattern, as a group that captures nothing."""
    # The line break ends any comment on the subpattern's last line.
    return _REFERENCE.sub(
        lambda name: f"(?:{expand(subpatterns[name[1]], subpatterns)}\n)", pattern
    )


def _nested(opening: str, closing: str, depth: int) -> str:
    """Build a pattern for a pair of brackets with their content, nested up to `depth` deep."""
    inner = f"|{_nested(opening, closing, depth - 1)}" if depth > 1 else ""
    return f"{opening}(?:[^{opening}{closing}{EMBEDDED}]++{inner})*+{closing}"


def _between(opening: str, closing: str) -> str:
    """Build a pattern for anything between two delimiters that has no second opening one."""
    return f"{opening}(?:(?!{opening}|{closing})[^{EMBEDDED}])*+{closing}"


def _any_but(characters: str) -> str:
    """Build a character class of everything but `characters` and the embedded-content character."""
    return f"[^{characters}{EMBEDDED}]"


_CHARACTERS = {
    "embedded": EMBEDDED,
    "alphanumeric": r"[\p{Latin}\p{M}0-9]",
    "name_char": r"[\p{Latin}\p{M}0-9_]",
    "url_char": _any_but(r"""\s<>"“”„«»‹›()\[\]\p{Cc}\u3000-\u303f\uff00-\uff0f"""),
    "folder_char": _any_but(r"""\s\\/<>"“”„|?:\p{Cc}"""),
    "not_angle": _any_but("<>"),
    "not_square": _any_but(r"\[\]"),
    "not_square_or_space": _any_but(r"\s\[\]"),
    "not_backtick": _any_but("`"),
    "symbol": SYMBOL,
    "gap": r"[ \u00a0\u2009\u202f]",  # The spaces that can stand inside a quantity.
}

_BOUNDARIES = {
    # Nothing that the span could belong to comes before it: at most an opening bracket or quote.
    "alone": r"""(?<= (?<![^\s(\[{=,|]) ["'“„‘‚«»‹›*]{0,2} )""",
    "name_end": r"(?! (?&name_char) )",
    # The underscores of Markdown's emphasis: `_very important_`, but not `__init__`.
    "emphasised": r"""
        (?! (?<=__) (?&alphanumeric){1,64}+ _ ) [^\W_] (?: [^_\n] | (?<=\w) _ (?=[^\W_]) ){0,200}
    """,
    "opening_underscores": r"(?<!\w) _{1,3}+ (?= (?&emphasised) (?<!\s) _{1,3}+ (?!\w) )",
    "closing_underscores": r"""
        (?= _{1,3}+ (?!\w) ) (?<! [\s_] )
        (?<= (?<!\w) _{1,3} (?!_) (?&emphasised) ) _++
    """,
}

_ADDRESSES = {
    "address_rest": r"""
        (?: (?&url_char)
          | \( (?&url_char){0,200}+ \)          # Brackets come in pairs.
          | \[ (?&url_char){0,200}+ \]
        )+
        (?<![.,;:!?'‘’…*])                      # What ends a clause is no part of an address.
    """,
    "domain_label": r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}0-9-]{1,63}+",
    "folder_word": r"(?&folder_char){1,64}+",
    "common_folder": "app|bin|build|config|dev|dist|docs|etc|lib|opt|src|tests?|tmp|usr|var",
    "media_type": "application/ | (?:text|image)/ (?=html|plain|css|csv|xml|png|jpeg|gif|svg|webp)",
}

_PLACEHOLDERS = {
    "identifier": r"[A-Za-z_] [A-Za-z0-9_]{0,63}+",
    "braces": _nested(r"\{", r"\}", depth=8),
    "parentheses": _nested(r"\(", r"\)", depth=3),
    "printf_options": r"""
        [-+#0']{0,3}                                    # flags
        (?: \d{1,3} | \* )?                             # width
        (?: \. (?: \d{1,3} | \* ) )?                    # precision
        (?: hh | ll | [hlLzjtq] (?=[diuoxXfFeg]) )?     # length
    """,
    # The path or the file extension that a variable begins, as in `$HOME/bin` and `%s.txt`.
    "variable_tail": r"""
        (?= / [\w.-]{1,64}+ [/.] \w | / (?&common_folder) \b | / [\w-]{1,64}+ \. \w )
        (?&address_rest)
      | (?: \. [a-z] [a-z0-9]{0,4}+ )++ (?&name_end)
    """,
    # A block of a template language. It may have any sign inside, and may go on for many lines.
    "template_block": "|".join(
        _between(*delimiters)
        for delimiters in [("<%", "%>"), (r"<\?", r"\?>"), (r"\{%", r"%\}"), ("<!--", "-->")]
    ),
    # The start of a block that decides whether the words beside it are shown.
    "template_logic": r"""
        (?: \{% | <% | <\?php | \{\{ ) [-~]? \s{0,16}+
        (?: (?: if | unless | else | el(?:se?)?if | for(?:each)? | while | case | when
              | end (?: if | for | foreach | while | unless | case )?
            ) \b
          | (?<! \{\{ \s{0,16} ) \}
        )
      | \{\{ [#/^] \w
    """,
    # A letter that a backslash makes an escape of, and not the start of a name or a command.
    "escape_letter": r"""
        [nrt] (?! [a-z]{1,32}+ [{\[] | (?&tex_command_rest) (?!\p{L}) )
      | [abefvN] (?! \p{Ll} | \p{Lu} (?!\p{Ll}) | [\d_\\] | \.\w )
    """,
    "tex_command_rest": r"""
        (?<=n) (?: ewline | ewpage | oindent | eq | abla | u )
      | (?<=r) (?: ho | ightarrow )
      | (?<=t) (?: au | heta | imes | ext[a-z]{2,32}+ | ableofcontents )
    """,
    # A code for a style, once the tokeniser has cut it off from the word that showed it to be one.
    "style_token": r"(?: (?&style_code) | [§&^] [\da-fk-or] )++ \Z",
    "emoji_code": r": [A-Za-z0-9_+-]{1,64}+ :",
    # A placeholder that is filled in by its position among the others: `%s`, `{}`.
    "positional_placeholder": r"""
        % (?&printf_options) [diuoxXfFeEgGcspqrv@]
      | \{ (?: [:!] [^{}]{0,64}+ )? \}
      | % [ ] [dif] \b
      | ~ [\d,:@]{0,8}+ [ADFSadfs] \b
    """,
    # A placeholder whose type or name shows that a number fills it.
    "numeric_placeholder": r"""
        % (?: \d{1,2} \$ | \( \w{1,64}+ \) )? (?&printf_options) [diuf]     # %d
      | % [ ] [dif] | ~ [\d,:@]{0,8}+ [DdFf]                                # % d, ~D
      | \{ \w{0,64}+ : [,.\d]{0,8}+ [dfnN] \d? \}                           # {0:N2}
      | (?: %\( | [$#%]? \{ \{? [ ]? \$? | [$:] )                           # {count}, :days
        (?: count | n | num | number | total | amount | page
          | (?:page|second|minute|hour|day|week|month|year) s
          | \w{1,64} (?:_c|C) ount
          | num [_A-Z] \w{1,64}+
        )
        (?: \)s | , [ ]? number \} | [ ]? \}{0,2} )
    """,
}

_NAMES = {
    "dotted_abbreviation": r"""
        (?: \p{L} \. ){1,8}+ \p{L} (?&name_end) (?<! [a-z] \. [ch] (?!\.) )     # e.g, but not a.c
      | \p{L}{1,2} (?: \. \p{L}{1,2} ){1,8}+ \. (?<! \. [a-z]{2} \. )           # Ph.D.
      | (?i: (?&glued_abbreviation) ) \. (?!uk|com|org) \p{L}                   # Dr.med
    """,
    # Two sentences with no space between them.
    "run_on": r"""
        \p{L}{2,64}+ \. (?: \p{Lu} \p{Ll}{1,2} | (?&run_on_opener) ) (?! [\w(] | \.\w )
    """,
    # A number or a date with full stops, alone or before a noun: `3.5.2024`, `3.Mai`.
    "dotted_number": r"""
        \d{1,64}+ (?: \. \d{1,64}+ ){0,16}+ (?: \. \p{Lu} \p{Ll} | (?! \.? [\p{L}_-] ) )
    """,
    "arguments": r"""\( [\w$%&*=.,'" -]{0,80}+ \) | \[ [\w$'"-]{0,40}+ \]""",
}

_NUMBERS = {
    "currency_sign": r"(?:US|AU|CA|NZ|HK|[ACRS])? \$ | \p{Sc}",
    "currency_code": "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|INR|BRL|BTC",
    "unit": r"""
        [kcmdµμn]?m[²³23]? | [kmµμ]?g | [mcdh]?[lL] | [mµμn]?s | h | t | ha | min | sec
      | mph | kph | rpm | mpg | lbs? | oz | ft | yd
      | [kKMGTP]i?[Bb](?:it|ps)? | bps
      | [kMGT]?(?:Hz|Wh?|V|J|Ω) | m[AVW]h? | Ah | k?cal | [hkM]?Pa | m?bar | psi | Nm | dBm?
      | px | pt | r?em | dpi | ppi | ppm | fps | mm?ol
    """,
    "digits": r"""
        \d{1,3} (?: (?&gap) \d{3} (?!\d) )++ (?: [.,] \d++ )?                       # 10 000,50
      | \d++ (?: [.,:] \d++ | ['’] \d{3} )*+ (?: [eE] [-+]? \d{1,3} (?!\w) )?       # 1,500.25
    """,
    "number_sign": r"(?<![\w.,%)\]-]) [-−+±~≈<>≤≥]",
    "number_prefix": r"""
        (?: (?&currency_sign) | (?&currency_code) | §§? | № ) (?&gap)? [-−]?
      | [#]
      | (?&alone) \.
    """,
    "sign_suffix": r"""
        (?&gap)?
        (?: % (?! % | [sd@] (?&name_end) | \d\$ | [({] )    # but not the start of a placeholder
          | ‰
          | ° (?: (?&gap)? [CF] (?&name_end) )?
          | (?&currency_sign) (?![\w{(])                    # but not the start of a variable
        )
        (?! (?<= (?&gap) % ) [\w.] \w | (?<= (?&gap) % ) \w )   # `5 %n` is two spans.
    """,
    "unit_suffix": r"""
        (?! (?<=\d0) s )                                    # `1990s` is no number of seconds.
        (?&gap)? (?: (?&unit) | (?&currency_code) ) (?: / (?&unit) )?
        (?! [\w'’] | \. \p{L} | (?<= (?&gap) \w ) - )       # `5 t-shirts` has no tonnes.
    """,
    "telephone_number": r"""
        (?: \+ \d{1,3} (?: [ ]? \( \d{1,4} \) )? | \( \d{3} \) (?= [ ] \d{3} - ) )
        (?: [ -] \d{2,8}+ ){2,5} (?!\w)
    """,
    "keycap": r"\ufe0f? \u20e3",  # What makes an emoji of a digit.
    "quantity": r"""
        (?! [0-9] (?&keycap) )
        (?&number_sign)? (?&number_prefix)?
        (?&digits) (?: [x×] (?&digits) )*+                  # 1920x1080
        (?: [.,] [-–] (?!\w) )?                             # 5,-
        (?: (?: bn | mn | [kKMBx] | [ap]m ) (?&name_end) )? # 5bn, 10k, 5pm
        (?: (?&sign_suffix) | (?&unit_suffix) )?
        (?! (?<=\p{L}) \w )
    """,
}

SUBPATTERNS = (
    asdict(SHARED_PATTERNS)
    | _CHARACTERS
    | _BOUNDARIES
    | _ADDRESSES
    | _PLACEHOLDERS
    | _NAMES
    | _NUMBERS
)
