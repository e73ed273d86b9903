"""The rules for protected spans: text that is copied into a translation and not translated.

Where a token begins, the tokeniser tries the rules in their order here, and the first match wins.
`patterns.py` explains the syntax and defines each `(?&name)`. The examples are the rules' tests.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from model.text.patterns import SUBPATTERNS, expand
from model.text.spans import EMBEDDED


@dataclass(frozen=True)
class Rule:
    name: str
    pattern: str
    matches: Sequence[str]
    """Spans that this rule takes whole. If one needs a context, it is marked `⟨so⟩` within it."""
    rejects: Sequence[str]
    """Texts in which this rule takes no token."""
    is_number: bool = False
    """Whether the span has the grammar of a number. If not, it has that of a name."""


# These may begin like a word, a number or a placeholder, so they come first.
_ADDRESSES = (
    Rule(
        "url",
        r"""
        (?: [A-Za-z] [A-Za-z0-9+]{1,15}+ ://
          | [Ww]{3} \.
          | (?:mailto|tel|sms|urn|doi|data|geo|magnet|xmpp) : (?=[\w+?])
        )
        (?&address_rest)
        """,
        matches=["See ⟨https://example.org/a_(b)?c=1⟩.", "www.example.org", "tel:+4930123"],
        rejects=["tel: none", "Note:this"],
    ),
    Rule(
        "email",
        r"""
        (?&name_char) [\p{Latin}\p{M}0-9_.%+'-]{0,63}+
        @ (?&domain_label) (?: \. (?&domain_label) )*+
        (?: : (?&address_rest) )?
        """,
        matches=["müller+news@example.co.uk", "user@host", "git@host.org:a/b.git"],
        rejects=["meet @ noon"],
    ),
    Rule(
        "uuid",
        r"\p{AHex}{8} (?: - \p{AHex}{4} ){3} - \p{AHex}{12}",
        matches=["550e8400-e29b-41d4-a716-446655440000"],
        rejects=["550e8400-e29b-41d4"],
    ),
    Rule(
        "timestamp",
        r"\d{4} - \d\d - \d\d T [\d:.]{5,20} (?<=\d) Z?",
        matches=["2024-05-03T12:00:00Z", "at ⟨2024-05-03T12:00⟩."],
        rejects=["2024-05-03"],
    ),
    Rule(
        "ipv4_address",
        r"""
        (?: (?: 25[0-5] | 2[0-4]\d | 1\d\d | [1-9]?\d ) (?: \.(?=\d) | (?![.,]?\d) ) ){4}
        (?<!\.)
        """,
        matches=["192.168.100.200"],
        rejects=["1.000.000.000", "1.2.3.4.5", "3.5.2024"],
    ),
    Rule(
        "ipv6_or_mac_address",
        r"""
        (?= [\d:]{0,20} (?: [a-fA-F] | :: ) )       # A time of day has neither.
        (?: [0-9a-fA-F]{0,4}+ : ){2,7} [0-9a-fA-F]{1,4}+ (?!\w)
        """,
        matches=["fe80::1", "00:1A:2B:3C:4D:5E"],
        rejects=["12:30:45"],
    ),
    Rule(
        "version",
        r"""
        [vV]? \d{1,9}+ (?: \. \d{1,9}+ ){1,3}+
        (?: [-+] (?:alpha|beta|rc|dev|pre|build|SNAPSHOT) \d*+ (?: [.+-] \w++ )*+
          | \. [x*] (?!\w)
        )
        """,
        matches=["1.2.3-beta.1", "v2.0-rc1", "1.2.x"],
        rejects=["1.2.3", "a 2.5-litre engine"],
    ),
    Rule(
        "windows_path",
        r"""
        (?: [A-Za-z] : (?=[\\/])                                        # a drive
          | \\ (?=\\\w)                                                 # a server
          | (?&alone) \.{1,2} (?=\\)
          | % \w{1,64}+ % (?=\\)                                        # a variable
          | (?&name_char){1,64}+                                        # a name before no escape
            (?= \\ \w ) (?: (?! (?&style_code) | (?&escape) (?<! \\ \p{L}{2,64} ) | \\ \w++ \{ )
                          | (?= \\ \w{1,64}+ \. [a-z]{2,4} \b )
                        )
        )
        # A folder's name may have spaces, since a backslash shows where it ends.
        (?: \\{1,2} (?&folder_word) (?: (?<! [.,;] | \.[a-z]{2,4} ) [ ] (?&folder_word) ){0,3}
            (?=\\)
        )*+
        # The last name may have them only if it ends in an extension or in a well-known word.
        (?: \\ (?&folder_word)
            (?: (?<! [.,;] | \.\w{1,4} ) [ ] [\p{Lu}\d] [\w.-]{0,64} ){1,3}
            (?<= \.\w{1,4} | (?&folder_ending) ) (?!\w)
          | (?&address_rest)
        )
        """,
        matches=[r"C:\Program Files (x86)\App", r"\\server\share", r"in ⟨C:\Program Files⟩ now"],
        rejects=[r"one\ntwo", r"Go.\nStop", r"Warning\a:", r"red\033[0m", "A: yes"],
    ),
    Rule(
        "unix_path",
        r"(?&alone) (?: ~\w{0,32}+ | \.{1,2} )? / (?=[\w.*~${]) (?&address_rest)",
        matches=["/usr/local/bin", "~/.bashrc", "../a/b"],
        rejects=["yes / no", '"yes"/no'],
    ),
    Rule(
        "relative_path",
        r"""
        (?<![\w/-]) (?= \p{L} [\w-]{0,64}+ / )
        # Slashes also stand between words, so something else must show that this is a path.
        (?: (?= (?&common_folder) / | (?&media_type) )
          | (?= [\w/-]{1,128}?
                (?: _ | \w\w\.[a-z] | /\.\w | /[{*:<] | /(?!\S) | [a-z]\d | [a-z][A-Z] )
            )
        )
        [\w-]++ (?=/) (?&address_rest)
        """,
        matches=["src/app", "api/v2/users", "notes/todo.txt", "text/html"],
        rejects=["and/or", "he/she/they", "text/image"],
    ),
)

_PLACEHOLDERS = (
    Rule(
        "template_code",
        r"(?&template_block)",
        matches=["<%= a > b %>", "<?php echo $a->b; ?>", "{% if a == '}' %}", "<!-- <b> -->"],
        rejects=["a <% b", "Why <? Because"],
    ),
    Rule(
        "style_code",  # A terminal's or a game's code for a colour, which touches its words.
        r"""
        (?: (?: \x1b | \\ (?: 0?33 | e | x1[bB] | u001[bB] ) ) (?: \[ [\d;?]{0,32}+ [A-Za-z] | \(B )
          | § (?: [a-fk-or] | \d (?= § | (?! ff | Abs ) \p{L}{2} ) )
          | [&^] [\da-fk-or] (?= (?: & [\da-fk-or] ){0,4} \p{Lu} \p{Ll} )
        )++
        """,
        matches=["⟨\x1b[1;31m⟩The", r"red⟨\033[0m⟩", "⟨§a§l⟩The", "⟨§6⟩Gold", "⟨&a⟩The"],
        rejects=["§ 5", "§5a", "§12ff.", "Save &as"],
    ),
    Rule(
        "text_command",  # The start of a TeX command that has prose in its braces.
        r"""
        \\ (?: text(?:bf|it|sl|sc|rm|sf)? | emph | underline | (?:sub){0,2}section | chapter | title
             | caption | footnote
           ) \*? \{ (?= (?: [^{}\s]{1,64}+ [ ] [^{}]{1,500}+ | \p{L}{2,64}+ [.:!?]? ) \} )
        """,
        matches=[r"⟨\emph{⟩very red}", r"⟨\textbf{⟩not}"],
        rejects=[r"\emph{max_size}", r"\textbf{x}", r"\label{a b}"],
    ),
    Rule(
        "quoted_placeholder",  # Java's MessageFormat doubles its apostrophes.
        r"'' (?&braces) ''",
        matches=["''{0}''"],
        rejects=["'{0}'"],
    ),
    Rule(
        "mention",
        r"(?<!\w) (?: @ \w++ (?: [.-] \w++ )*+ ){1,2} (?: @ | / (?&address_rest) )?",
        matches=["@garden_bot", "@user@mastodon.social", "@types/node"],
        rejects=["meet @ noon"],
    ),
    Rule(
        "reddit_name",
        r"(?&alone) /? [ru] / \w{3,}+",
        matches=["r/python"],
        rejects=["r/w", "her/his"],
    ),
    Rule(
        "hashtag",
        r"[#] (?! \d++ (?!\w) ) \w++ (?: - \w++ )*+",
        matches=["#Frühling", "#ff0000"],
        rejects=["#1", "# Heading"],
    ),
    Rule(
        "brace_variable",  # ICU, Python, .NET, Java, Jinja, Ruby, shell
        r"[$#%@]? (?&braces) (?&variable_tail)?",
        matches=["{0:N2}", "{{ a | b }}", "${HOME}/bin", "{n, plural, other {# files}}"],
        rejects=["{never closed"],
    ),
    Rule(
        "percent_variable",
        r"""
        %
        (?: (?: \d{1,2} \$ | \( [\w .-]{1,64}+ \) | < \w{1,64}+ > | \[ \d \] )
            (?&printf_options) [A-Za-z@]                            # %1$s, %(name)s, %<n>d, %[1]d
          | [#] @ \w{1,64}+ @                                       # %#@files@
          | \d{1,2} (?: ! [a-z]{1,3} ! | % (?!\w) )                 # %1!s!, %1%
          | [A-Za-z_] \w{1,63}+ % (?![sd\d(])                       # %NAME%
          | [sdn] (?= \p{Lu} \p{Ll} )                               # the %s of %sName
          | (?<! \d (?&gap)? % ) [ ] \d{0,2} (?: \.\d )? l{0,2} [dif] (?! [\w'’] | \. [ ]? \w \. )
          | (?&printf_options) (?: @ | [A-Za-z] [A-Za-z0-9_]*+ )    # %.2f, %@, %PRODUCTNAME
          | \d++                                                    # %1
          | %
        )
        (?&variable_tail)?
        """,
        matches=["%s", "% d", "%1$s", "%(a)s", "%#@n@", "%1!s!", "%NAME%", "⟨%s⟩Name", "%s.txt"],
        rejects=["50% of it", "the % sign", "in % d. h. so"],
    ),
    Rule(
        "tilde_directive",  # Lisp and Scheme
        r"""
        ~ (?: [:@]{0,2} (?: [ADSFRPCads] (?&name_end) | [%&] )
            | \d [\d,]{0,6}+ [:@]{0,2} [ADSF] (?&name_end)
          )
        """,
        matches=["~D", "~a", "~:D", "~10,2F", "⟨~%⟩The", "file⟨~:P⟩"],
        rejects=["~5 km", "~anna"],
    ),
    Rule(
        "shell_variable",
        r"""
        \$ (?: t? (?&parentheses) | \$? (?&identifier) (?: \$ (?!\w) )? | [@?#*] (?!\w) )
        (?&variable_tail)?
        """,
        matches=["$HOME/bin", "$(date +%s)", "$t(key)", "$NAME$", "$?"],
        rejects=["$5", "in $ or €"],
    ),
    Rule(
        "tag",  # HTML, XML and BBCode
        r"""
        < /? [A-Za-z\d] [\w:.-]{0,64}+ (?: \s (?&not_angle){0,500}+ (?<!\s) | \s? / )? >
      | \[ / [a-z]{1,10}+ \]
      | \[ (?:[bius]|url|img|code|quote|color|size) (?: = (?&not_square_or_space){1,500}+ )? \]
        """,
        matches=['<a href="x">', "</b>", "<br/>", "[url=a.html]", "[/b]"],
        rejects=["a < b > c", "[sic]"],
    ),
    Rule(
        "template",
        r"""
        < [%?!] (?&not_angle){1,500}+ >
      | \[\[ (?&not_square){1,200}+ \]\]
      | \[ [%$#]? [A-Z\d_]{1,64}+ \]
        """,
        matches=["<!DOCTYPE html>", "[[Page]]", "[X12X]", "[0]"],
        rejects=["[see below]"],
    ),
    Rule(
        "entity",
        r"& (?: [A-Za-z] [\w.-]{1,64}+ | [#] \d{1,7}+ | [#] [xX] \p{AHex}{1,6}+ ) ;",
        matches=["&amp;", "&#39;", "&#x1F600;"],
        rejects=["salt & pepper;", "&File"],
    ),
    Rule(
        "escape",
        r"""
        \\ (?: u\p{AHex}{4} | U\p{AHex}{8} | x\p{AHex}{2} | [0-3][0-7]{2} | 0 (?!\d)
             | (?&escape_letter) | ["'\\]
             | [A-Za-z]++ (?: \*? (?: \[ (?&not_square){0,64}+ \] )? (?&braces)++ )?   # TeX
           )
        """,
        matches=[r"One⟨\n⟩Two", r"a⟨\a⟩:", r"\u00e9", r"\007", r"\alpha", r"\times", r"\ref{a}"],
        rejects=[r"yes \ no"],
    ),
    Rule(
        "emoji_codes",
        r"(?<!\w) (?&emoji_code)++",
        matches=[":red_apple:", ":smile::wave:"],
        rejects=["one:two:three"],
    ),
    Rule(
        "colon_variable",
        r"(?&alone) : [a-z_] \w++",
        matches=[":name"],
        rejects=["Note:this"],
    ),
    Rule(
        "backticks",
        r"""
        (?<!\w)
        (?: ``` (?&not_backtick)++ ``` | `` (?&not_backtick)++ `` | ` (?&not_backtick)++ ` )
        """,
        matches=["`git add .`", "``a``"],
        rejects=["it`s Tom`s"],
    ),
    Rule(
        "link_target",  # What follows the words of a Markdown link.
        r"\] \( (?&url_char){1,2000}+ \)",
        matches=["[red⟨](http://a.b)⟩"],
        rejects=["[red](or blue)"],
    ),
    Rule(
        "flag",
        r"""
        (?&alone)
        (?: -- [A-Za-z] \w*+ (?: - \w++ )*+
          | (?<! (?: (?&conjunction) | , ) [ ] (?= -\w{4} ) )       # not half of a compound
            - (?: [a-z] | [A-Z] (?&name_end) ) [A-Za-z0-9]*+ (?: - \w++ )*+ (?&name_end)
        )
        (?: = (?&address_rest) )?
        """,
        matches=["--dry-run", "-rf", "--out=a.txt"],
        rejects=["Import und -export", "well-known", "word--word"],
    ),
    Rule(
        "emoticon",
        r"""
        (?<![\w=:;])
        (?: [:;=] ['’]? -? [()DPpO/|*] | < /? 3++ | \^ [_.-]? \^ | -_- | ¯\\_\(ツ\)_/¯ )
        (?![\w/])
      | (?<=\p{L}) [:;] - \)
        """,
        matches=[":-)", "<3", "^_^", r"¯\_(ツ)_/¯", "thanks⟨;-)⟩"],
        rejects=["(as follows:)", "see :Page"],
    ),
    Rule(
        "answer_keys",  # What a program asks to be typed.
        r"""
        \[ [\p{Latin}?]{1,8}+ (?: [/|] [\p{Latin}?]{1,8}+ ){1,16}+ \]
      | \( [A-Za-z] (?: [/|] [A-Za-z?] ){1,16}+ \)
      | [YyJj] / [Nn] (?![\w/])
        """,
        matches=["[y/N]", "[yes|no]", "(Y/n/q)", "y/n"],
        rejects=["(yes/no)", "w/o"],
    ),
    Rule(
        "appended_mnemonic",  # An access key in a script that lacks the letter.
        r"\( [_&] [A-Z\d] \)",
        matches=["開く⟨(_O)⟩"],
        rejects=["(A)"],
    ),
    Rule(
        "list_label",
        r"(?<= (?: ^ | [\t\n\r] ) [ ]{0,16} ) \(? (?: [a-z] | [ivx]{2,4} ) \) (?!\S)",
        matches=["⟨(a)⟩ the end", "⟨iv)⟩ the end"],
        rejects=["file(s)", "see (a) above"],
    ),
)

# A number that no letter follows comes before the names, which would take `5km` for a code.
_WHOLE_NUMBER = Rule(
    "whole_number",
    r"(?: (?&telephone_number) | (?&quantity) ) (?! [\p{Latin}_] | \.[a-z] )",
    matches=["7,700,331.05", "10 000,50", "−5 °C", "US$ 5", "5km", "100 km/h", "+49 30 1234567"],
    rejects=["3f9c1a7e", "2024.csv", "3rd"],
    is_number=True,
)

_NAMES = (
    Rule(
        "qualified_name",
        r"(?&identifier) (?: (?: :: | -> ) (?&identifier) )++",
        matches=["std::vector", "a->b"],
        rejects=["this -> that"],
    ),
    Rule(
        "assignment",
        r"[A-Za-z_] [\w-]{0,63}+ = (?&address_rest)",
        matches=["key=value"],
        rejects=["time = money"],
    ),
    Rule(
        "host_and_port",
        r"[a-z]{2,64}+ : \d{2,5}+ (?![.,]?\d) (?: (?=/) (?&address_rest) )?",
        matches=["localhost:8000/docs"],
        rejects=["price:12.50", "step:1"],
    ),
    Rule(
        "key_and_value",
        r"[a-z]{2,32}+ : (?=\p{Latin}) (?&address_rest)",
        matches=["default:LTR", "xml:lang", "site:example.org"],
        rejects=["Note:this", "as follows: one"],
    ),
    Rule(
        "joined_initials",
        r"(?: [A-Z]{1,3} & [A-Z]{1,3} | (?<!/) [A-Z] (?: / [A-Z] ){1,8} (?!/) ) (?&name_end)",
        matches=["R&D", "AT&T", "N/A", "S/M/L"],
        rejects=["Tom&Jerry", "A/An"],
    ),
    Rule(
        "key_combination",
        r"""
        (?&identifier) (?: \+ (?&alphanumeric)++ )++
      | (?: (?: Ctrl | Strg | Alt | Shift | Cmd ) - ){1,3} (?: [A-Za-z] | F\d\d? ) (?&name_end)
        """,
        matches=["Ctrl+Alt+Del", "Ctrl-C"],
        rejects=["this + that", "Alt-Berlin"],
    ),
    Rule(
        "kebab_case_with_digit",
        r"(?: [a-z]{1,32}+ - ){1,4} [a-z]{1,32}+ \d (?&alphanumeric)*+ (?: - [a-z\d]++ )*+",
        matches=["my-app-v2"],
        rejects=["state-of-the-art", "mid-2012"],
    ),
    Rule(
        "dotted_name",  # A file, a domain, or a name in a program.
        r"""
        (?! (?&dotted_abbreviation) | (?&run_on) | (?&dotted_number) )
        (?: (?&name_char) [\p{Latin}\p{M}0-9_-]{0,63}+ \. ){1,8}
        [\p{Latin}_] (?&name_char)*+ (?: \. (?&name_char)++ )*+
        (?: : \d++ )?                                               # a port or a line
        (?: (?= / | [?#]\w ) (?&address_rest) )?                    # a path or a query
        (?&arguments)?
        """,
        matches=["report.pdf", "a.c", "example.org/red-house", "os.path.join(a, b)"],
        rejects=["e.g.", "Ph.D.", "Dr.Who", "the end.This is", "am 3.Mai"],
    ),
    Rule(
        "extension",
        r"""
        (?&alone) \*? (?: \. [A-Za-z] (?&name_char)*+ )++ (?: (?=/) (?&address_rest) )?
        (?&arguments)?
        """,
        matches=["*.py", ".gitignore", ".NET"],
        rejects=["wait...what"],
    ),
    Rule(
        "snake_case",
        r"""
        (?= (?&name_char){0,64}? (?: _ (?&alphanumeric) | (?&alphanumeric) _ ) )
        (?! (?&alphanumeric){1,64}+ (?&closing_underscores) )
        (?: (?! (?&closing_underscores) ) (?&name_char) )++ (?&arguments)?
        """,
        matches=["max_retry_count", "__init__", "get_user(id)", "_use ⟨a_b⟩_"],
        rejects=["Name: ___"],
    ),
    Rule(
        "camel_case",
        r"""
        (?= \p{Latin}{0,64}? (?: \p{Ll} \p{Lu} | \p{Lu}{3} \p{Ll}{2} ) )
        \p{Latin}++ (?&name_char)*+ (?: ['’] s (?&name_end) )? (?&arguments)?
        """,
        matches=["getUserName", "HTTPServer", "iPhone's"],
        rejects=["URLs"],
    ),
    Rule(
        "call",
        r"""
        (?&identifier)
        (?: \(\)
          | (?<! [A-Z] \w{0,64} ) \( \d [a-z]? \)       # a manual page
          | \[ 0? \]
          | < [A-Z] [\w, ]{0,40}+ >                     # a generic type
        )
        """,
        matches=["foo()", "cron(8)", "arr[0]", "List<T>"],
        rejects=["file(s)", "Article(2)"],
    ),
    Rule(
        "name_with_sign",
        r"\p{Latin}{1,64}+ (?: [®™℠] | \+\+ | (?<!\w\w) [#] ) (?&name_end)",
        matches=["Acme®", "C++", "C#"],
        rejects=["Order#"],
    ),
    Rule(
        "code",
        r"""
        (?: # Letters and then a digit.
            (?: \p{Latin}{1,64}+ | \p{Lu}{1,16}+ (?: - \p{Lu}{1,16}+ ){0,3} - )
            \d (?&alphanumeric)*+
          | # Digits and then letters that are no ending and no word.
            \d{1,64}+ (?! (?i: (?&digit_ending) ) (?&name_end) | \p{Lu} \p{Ll}{3} )
            (?= \p{Lu} | \p{Ll}{1,64}+ [\d\p{Lu}] | [a-z] (?&name_end) ) (?&alphanumeric)++
          | # A hash that happens to have no digit.
            (?= [a-f]{12} ) [a-f]++ (?&name_end)
        )
        # Further groups, as in v2.1 and ABC-123-XY.
        (?: [.,:] \d++ | - (?= [A-Z\d]++ (?!\p{Ll}) | [a-z]{1,16}+ \d ) (?&alphanumeric)++ )*+
        """,
        matches=["A380", "v2.1", "COVID-19", "ABC-123-XY", "12a", "3f9c1a7e", "deadbeefcafe"],
        rejects=["3rd", "the 1990s", "die 1990er", "10fach", "mid-2012"],
    ),
)

# What the names have left of the digits before letters, which are then translated.
_LEADING_NUMBER = Rule(
    "leading_number",
    r"(?&telephone_number) | (?&quantity)",
    matches=["⟨3⟩rd", "⟨1990⟩er", "⟨10⟩fach"],
    rejects=["A380", "3f9c1a7e"],
    is_number=True,
)

# Many of the spans above begin with a sign, so a sign by itself comes last.
_SIGNS = (
    Rule(
        "emoji",  # And other characters that are neither letters nor punctuation.
        r"""
        \p{Regional_Indicator}{1,2}         # \X would count back through a whole run of flags.
      | (?= [0-9#*] (?&keycap) | [\p{So}\p{No}\p{Nl}\p{Co}\p{Cn}\p{Cc}] ) \X
        """,
        matches=["👩🏽‍🚀", "🇩🇪", "1️⃣", "¾"],
        rejects=["é", "港"],
    ),
    Rule(
        "sign",
        r"""
        -{1,2} > | < -{1,2} | !==? | && | //++ | -{3,}+ | \.{4,}+ | [!?]{2,}+
      | (?&symbol) [\p{M}\u200d]*+
        """,
        matches=["-->", "!=", "?!", "....", "€", "§"],
        rejects=["wait...", "yes -- no", "salt & pepper", "Why?"],
    ),
)

RULES = (
    Rule("embedded_content", EMBEDDED, matches=[f"a⟨{EMBEDDED}⟩b"], rejects=["\ufffd"]),
    *_ADDRESSES,
    *_PLACEHOLDERS,
    _WHOLE_NUMBER,
    *_NAMES,
    _LEADING_NUMBER,
    *_SIGNS,
)

_DEFINITIONS = SUBPATTERNS | {rule.name: rule.pattern for rule in RULES}


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Compile a verbose pattern in which `(?&name)` stands for a rule or a subpattern."""
    return regex.compile(expand(pattern, _DEFINITIONS), regex.VERBOSE | regex.DOTALL | regex.V1)
