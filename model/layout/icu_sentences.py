"""Find the sentence around each ICU selector: the text that is to move into its branches.

Too much text is only repeated, and too little gives fragments, so a doubtful stop ends nothing.
What must not be repeated stays outside: a list marker, a block's tags, a tag without its partner.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import regex

from model.layout.icu_syntax import TAG, Selector
from model.layout.lines import LINE_START, SENTENCE_END
from model.text.spans import Span

_BOUNDARY = regex.compile(
    rf"""
    (?<= {SENTENCE_END} ) (?<! \b \p{{L}} \. ) \s++ (?! \p{{Ll}} )
  | \r?\n [ ]*+ (?! \p{{Ll}} ) | [\t\u2029] | \| (?! [^{{}}\n]{{0,64}}+ \}} )
  | (?<= </ [\w:.-]{{1,64}} > ) (?: \r?\n \s*+ )? (?= <\w )
  | </? (?i: p | div | li | [uod]l | h[1-6] | t[dhr] | table | [bh]r )
    (?: [\s/] [^<>]{{0,2000}}+ )? >
  | <!\[CDATA\[ | \]\]> | <!-- | --> | ``` .*+ | ~~~ .*+
    """,
    regex.VERBOSE,
)
_TAG = regex.compile(TAG, regex.VERBOSE)
_ENDS_IN_STOP = regex.compile(rf"(?r){SENTENCE_END}\Z", regex.VERBOSE)


def sentences_around(text: str, selectors: Sequence[Selector]) -> Iterator[Span]:
    """Yield the span of each sentence that has a selector."""
    masked = _mask(text, selectors)
    closed = {tag["tag"] for tag in _TAG.finditer(masked) if tag["closing"]}
    starts = [selector.start for selector in selectors]

    def has_selector(span: Span) -> bool:
        return bisect_left(starts, span[0]) < bisect_left(starts, span[1])

    boundaries = [boundary.span() for boundary in _BOUNDARY.finditer(masked)]
    for sentence in filter(has_selector, _between(boundaries, (0, len(text)))):
        pairs, unpaired = _pair_tags(masked, sentence, closed)
        for part in filter(has_selector, _between(unpaired, sentence)):
            yield _trim(masked, part, pairs)


def _mask(text: str, selectors: Sequence[Selector]) -> str:
    """Write each selector as one long word, with a stop if its last branch ends in one."""
    parts: list[str] = []
    read = 0
    for selector in selectors:
        stop = "." if _ENDS_IN_STOP.match(text, selector.start, selector.closing) else ""
        parts += text[read : selector.start], stop.rjust(selector.end - selector.start, "X")
        read = selector.end
    return "".join(parts) + text[read:]


def _between(cuts: Sequence[Span], span: Span) -> Iterator[Span]:
    start, end = span
    for cut in cuts:
        yield start, cut[0]
        start = cut[1]
    yield start, end


def _pair_tags(text: str, span: Span, closed: set[str]) -> tuple[dict[Span, Span], list[Span]]:
    """Return the end tag of each start tag in `span`, and the tags whose partner is elsewhere."""
    pairs: dict[Span, Span] = {}
    unpaired: list[Span] = []
    stack: list[regex.Match[str]] = []
    for tag in _TAG.finditer(text, *span):
        if not tag["closing"]:
            if tag["tag"] in closed and not tag[0].endswith("/>"):
                stack.append(tag)
        elif stack and stack[-1]["tag"] == tag["tag"]:
            pairs[stack.pop().span()] = tag.span()
        else:
            unpaired.append(tag.span())
    return pairs, sorted(unpaired + [tag.span() for tag in stack])


def _trim(text: str, span: Span, pairs: dict[Span, Span]) -> Span:
    """Leave out the spaces, the line's prefix, and the tags that enclose all the rest."""
    start, end = span
    while True:
        lead = LINE_START.match(text, start, end)
        start = lead.end() if lead else start
        while text[end - 1].isspace():
            end -= 1
        opening = _TAG.match(text, start, end)
        closing = pairs.get(opening.span()) if opening else None
        if not (opening and closing and closing[1] == end):
            return start, end
        start, end = opening.end(), closing[0]
