"""Find the front matter of a Markdown file, in YAML or TOML, and the values that readers see."""

import re

from model.markup import syntax
from model.markup.templates import add_value
from model.markup.tree import Tree

# Without a key on its first line, it is a paragraph or a heading between two rules.
_FRONT_MATTER = re.compile(
    rb"""(?:\xef\xbb\xbf)?
         (?: --- [ \t]*+ [\r\n] (?= (?: \s*+ \#[^\r\n]*+ )*+ \s*+ ["'\w][^:\r\n]*+ :\s )
                 .*? [\r\n] (?: --- | \.\.\. ) [ \t]*+ (?= [\r\n] | \Z )
           | \+\+\+ [ \t]*+ [\r\n] .*? [\r\n] \+\+\+ [ \t]*+ (?= [\r\n] | \Z )
         )?""",
    re.VERBOSE | re.DOTALL,
)
_KEYS = rb"abstract|description|excerpt|linkTitle|sidebar_label|subtitle|summary|tagline|title"
"""What Jekyll, Hugo, Docusaurus, MkDocs and Pandoc show. Other values may be names or settings."""
_LATER_LINES = rb"(?: (?>\r\n?|\n) [ \t]++ [^\s\#] %b )*+"
_PLAIN_LINE = rb"(?: [ \t]*+ (?: [^\s:\#] | :(?=\S) | (?<=\S)\# ) )*+"
_VALUE = re.compile(
    rb"""(?<=[\r\n]) (?i:%b) [ \t]*+
         (?: [:=] [ \t]*+ "(?P<double> (?: [^"\\] | \\. )*+ )"
           | : [ \t]++
             (?: '(?P<single> (?: [^'] | '' )*+ )'
               | (?P<style> [>|] ) [-+]? [ \t]*+
                 (?P<block> (?: (?: [ \t]*+ (?>\r\n?|\n) )++ [ \t] [^\r\n]*+ )++ )
               | (?! (?: null | true | false ) \s ) (?P<bare> [\w\x80-\xff] %b %b )
                 (?! [ \t]*+ [\r\n] \s*+ (?<=[ \t]) [^\#] )
             )
         )
         (?= [ \t]*+ [\r\n\#] )"""
    % (_KEYS, _PLAIN_LINE, _LATER_LINES % _PLAIN_LINE),
    re.VERBOSE | re.DOTALL,
)
_SYNTAXES = {
    "double": syntax.STRING,
    "single": syntax.SINGLE_QUOTED_STRING,
    "block": syntax.BLOCK_STRING,
    "bare": syntax.BARE_STRING,
}


def read_front_matter(tree: Tree) -> int:
    """Have the front matter's title and description translated. Return where the body begins."""
    front_matter = _FRONT_MATTER.match(tree.document)
    assert front_matter, "all of it is optional"
    for value in _VALUE.finditer(tree.document, *front_matter.span()):
        kind = value.lastgroup or ""
        add_value(tree, value.span(kind), _SYNTAXES[kind], keeps_lines=value["style"] == b"|")
    return front_matter.end()
