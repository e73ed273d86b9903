"""Find the code of template languages, such as Jinja, Handlebars, ERB and PHP.

Code that writes something stands for a word. Any other ends a sentence, so that the words of a
branch or a loop cannot leave it.
"""

import re

from model.markup.syntax import Syntax
from model.markup.tree import Role, Tree
from model.text.spans import Span

# Code has no second opening in it, which keeps the search linear. Braces are also common in
# scripts, so code in braces has no end tag in it either.
_CODE = re.compile(
    rb"""
      <\? (?: php | = | \s ) .*? (?: \?> | \Z )
    | <% (?: (?! <% | %> ) . )*+ %>
    | \{\{\{ [^{}<]*+ \}\}\}
    | \{\{ (?!\{) (?: (?! \{\{ | \}\} | </[A-Za-z] ) . )*+ \}\}
    | \{% (?: (?! \{% | %\} | </s ) . )*+ %\}
    | \{\# \s (?: (?! \{\# | \#\} ) . )*+ \#\}
    """,
    re.VERBOSE | re.DOTALL,
)
_OPENINGS = (b"<?p", b"<?=", b"<?\t", b"<?\r", b"<?\n", b"<? ", b"<%", b"{{", b"{%", b"{#")
"""Looking for these is much quicker than the search, which tries every tag."""
_COMMENT = re.compile(rb"\{\#|\{\{~?!|\{\{-?\s*+/\*|<%(?:\#|--)")
_WRITES = re.compile(
    rb"""
      <[%?]= | <%-\s*+[\w.]++\s*+-?%> | <\?(?:php)? \s*+ (?: echo | print | _e | esc_\w+_e ) \b
    | \{% -? \s*+ (?: now | static | url | (?: t | trans | translate ) \s++ ["'] )
    | \{\{ [<%] \s*+ (?: ref | relref | param ) \b
    | \{\{ (?! [-~]?+ \s*+ (?: [\#/^<%] | (?: block|define|else|end|if|range|with ) \b ) )
    """,
    re.VERBOSE,
)


def mask_code(html: bytes | bytearray) -> bytes | bytearray:
    """Return HTML with letters for its template code, whose `<`, `>` and quotes mislead parsers."""
    if not any(opening in html for opening in _OPENINGS):
        return html
    masked = bytearray(html)
    for code in _CODE.finditer(html):
        masked[code.start() : code.end()] = b"x" * (code.end() - code.start())
    return masked


def add_code(tree: Tree, start: int, end: int) -> None:
    """Add the template code in a stretch of text to the current element."""
    for code in _CODE.finditer(tree.document, start, end):
        if _COMMENT.match(code[0]):
            tree.add(Role.HIDDEN, *code.span())
        elif _WRITES.match(code[0]):
            tree.add_word(*code.span())
        else:
            tree.add(Role.BLOCK, *code.span())


def add_value(tree: Tree, span: Span, syntax: Syntax, keeps_lines: bool = False) -> None:
    """Add an aside that has nothing in it but text and template code, such as an attribute."""
    tree.open_aside(span[0], syntax, keeps_lines)
    add_code(tree, *span)
    tree.close_aside(span[1])
