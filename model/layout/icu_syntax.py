"""Find the `plural`, `select` and `selectordinal` arguments of an ICU message, with their branches.

Other arguments, such as `{name}` and `{n, number}`, are left in the text, where they are protected.
"""

import re
import sys
from dataclasses import dataclass, field

import regex

from model.errors import SizeError
from model.text.spans import Span

MAX_DEPTH = 32
"""How many choices may lead to one sentence. Set by judgement: real messages have up to five."""

TAG = r"< (?P<closing>/)? (?P<tag> \w [\w:.-]*+ ) (?: \s [^<>]{0,2000}+ | / )? >"
LITERAL = rf"""
    (?: '' | ' [{{}}#]{{1,8}}+ ' | &[#] \w{{1,8}}+ ; | ``` [^`]++ ``` | ` [^`\n]++ ` | {TAG} )
"""
"""A verbose pattern for text in which a brace or a `#` is not ICU's: quoted, code or a tag."""

_HEAD = r"""
    \{ \s*+ (?P<name> [\w.]++ ) \s*+ , \s*+ (?P<type> plural | selectordinal | select ) \s*+ ,
    (?: \s*+ (?P<offset> offset: \s*+ \d++ ) )?
"""
_ANY_HEAD = regex.compile(_HEAD, regex.VERBOSE)
_TOKEN = regex.compile(rf"{LITERAL} | (?P<head> {_HEAD} ) | (?P<sign> [{{}}#] )", regex.VERBOSE)
# Not `regex`, which would search all the rest of the text for the brace each time that these fail.
_KEY = re.compile(r"\s*+(?P<key>=?[\w.-]++)\s*+\{")
_END = re.compile(r"\s*+\}")


@dataclass(frozen=True, slots=True)
class Count:
    """A `#`, which stands for the number of the plural argument that it is in."""

    at: int
    selector: "Selector"


@dataclass(frozen=True, slots=True)
class Branch:
    key: str
    opening: Span
    """The syntax from the argument's start, or the end of the branch before, up to the content."""
    content: "list[Node]"


@dataclass(eq=False, slots=True)
class Selector:
    """An argument that chooses one of its branches."""

    name: str
    type: str
    offset: str | None
    start: int
    end: int = 0
    closing: int = 0
    """Where the last branch's content ends."""
    branches: list[Branch] = field(default_factory=list)
    question: str = ""
    """Selectors with the same question take the same branch. It is interned, to compare quickly."""

    @property
    def counts(self) -> bool:
        """Whether `#` stands for its number."""
        return self.type != "select"


Node = Span | Count | Selector


class _MalformedError(Exception):
    def __init__(self, at: int) -> None:
        self.at = at


def find_selectors(text: str) -> list[Selector]:
    """Return the outermost selectors. One that is not well formed is left to be protected."""
    selectors: list[Selector] = []
    if not _ANY_HEAD.search(text):
        return selectors
    at = 0
    while token := _TOKEN.search(text, at):
        at = token.end()
        if token["head"]:
            try:
                selectors.append(_read_selector(text, token, depth=1))
                at = selectors[-1].end
            except _MalformedError as error:
                at = error.at
    return selectors


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise SizeError("text", MAX_DEPTH, "ICU plural or select arguments in a sentence")


def _read_selector(text: str, head: regex.Match[str], depth: int) -> Selector:
    check_depth(depth)
    selector = Selector(head["name"], head["type"], head["offset"], head.start())
    syntax_start, at = head.span()
    while key := _KEY.match(text, at):
        content, selector.closing = _read_content(text, key.end(), selector, depth)
        selector.branches.append(Branch(key["key"], (syntax_start, key.end()), content))
        syntax_start, at = selector.closing, selector.closing + 1
    end = _END.match(text, at)
    if not (end and selector.branches):
        raise _MalformedError(at)
    selector.end = end.end()
    keys = (branch.key for branch in selector.branches)
    selector.question = sys.intern(repr((selector.name, selector.type, selector.offset, *keys)))
    return selector


def _read_content(text: str, start: int, parent: Selector, depth: int) -> tuple[list[Node], int]:
    """Return a branch's nodes, and the offset of the brace that closes it."""
    nodes: list[Node] = []
    at, open_braces = start, 0
    while token := _TOKEN.search(text, at):
        at, sign = token.end(), token["sign"]
        if token["head"]:
            selector = _read_selector(text, token, depth + 1)
            nodes += (start, selector.start), selector
            start = at = selector.end
        elif sign == "#" and parent.counts and not open_braces:
            nodes += (start, token.start()), Count(token.start(), parent)
            start = at
        elif sign == "}" and not open_braces:
            return [*nodes, (start, token.start())], token.start()
        else:
            open_braces += (sign == "{") - (sign == "}")
    raise _MalformedError(len(text))
