"""Find the lines of text in an SRT or WebVTT file, and what stands around the words of each."""

import html
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import regex

from model.errors import DataError, SizeError
from model.files.tagged import SizeCheck, Tag, TaggedText
from model.text.spans import Span

MAX_LINES = 100_000
"""Of a whole file. A film has about 7,000, with the numbers, the times and the blank lines."""
MAX_CUE_LINES = 40_000
"""Of those that are a cue's text. Each takes up to 2 KB, and a million characters fill 30,000."""
MAX_CUE_CHARACTERS = 5_000
"""Of one cue's text, with its tags. Set by judgement, far above what a screen can show."""

TAG = r"(?: </?[A-Za-z] [^<>\r\n]{0,500} > | <\d [\d:.]{0,20} > | \{\\ [^{}\r\n]{0,500} \} )"
"""A verbose pattern for styling, a voice, a time stamp, or an override such as `{\\an8}`."""
ENTITY = regex.compile(r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#[xX]\p{AHex}{1,6});")

_TAG = regex.compile(TAG, regex.VERBOSE)
_LINE = regex.compile(r"([^\r\n]*+)(?:\r\n|[\r\n]|\Z)")
_TIME = r"(\d{1,9}(?::\d{1,2}){1,2}(?:[.,:]\d{1,9})?)"
_TIMING = regex.compile(rf"\s*+{_TIME}\s*+[-–—]{{1,3}}>\s*+{_TIME}")
_SPEAKER = (
    r"\p{Lu} [\p{L}\d.'-]{0,20}+ (?: [ ] [\p{Lu}\d] [\p{L}\d.'-]{0,20}+ ){0,2} : (?! [^\s<] )"
)
_SPACE = r"(?: \s | &nbsp; )"
_LEAD = regex.compile(
    rf"""
    (?: {TAG} | {_SPACE} | [♪♫#] | (?P<turn> [-–—] (?!\d) | >> | &gt;&gt; )
      | (?P<ellipsis> \.{{2,3}} | … )
    )*+
    """,
    regex.VERBOSE,
)
_LABEL = regex.compile(_SPEAKER, regex.VERBOSE)
_TRAIL = regex.compile(
    rf"(?r) (?: {TAG} | {_SPACE} | [♪♫] | (?P<ellipsis> \.{{2,}} | … ) )*", regex.VERBOSE
)


class Cue(NamedTuple):
    start: float
    end: float
    """In seconds."""
    number: int
    """The number of the line that has these times."""


@dataclass(frozen=True, slots=True)
class CueLine:
    """A line of a cue. Its lead and its trail are the tags, dashes and names around its words."""

    cue: Cue
    number: int
    span: Span
    words: Span
    width: int
    """How many characters it shows."""
    begins_turn: bool
    """Whether a dash or a name shows that someone begins to speak."""
    resumes: bool
    """Whether it begins with an ellipsis."""
    trails_off: bool
    """Whether it ends with one."""


def is_webvtt(text: str) -> bool:
    return text.lstrip().startswith("WEBVTT")


def read_cue_lines(text: str, name: str) -> list[CueLine]:
    """Return the lines of all cues. `name` is what a message calls the file."""
    found = [*islice(_payload(text, name), MAX_CUE_LINES + 1)]
    if len(found) > MAX_CUE_LINES:
        raise SizeError("file", MAX_CUE_LINES, "lines of text in its cues")
    labels = Counter(label[0] for *_, span in found if (label := _label(text, span)))
    # `Anna:` is a speaker if she speaks twice, since `Warning:` is a word to translate.
    speakers = {label for label, count in labels.items() if count > 1 or label.isupper()}
    return [_read_line(text, *line, speakers) for line in found]


def read_words(written: str) -> TaggedText:
    """Return what is shown for a part of a cue, and its tags, which have yet to be paired."""
    parts, tags = [], []
    read = length = 0
    for tag in _TAG.finditer(written):
        parts.append(_unescape(written[read : tag.start()]))
        read, length = tag.end(), length + len(parts[-1])
        tags.append(Tag.read(length, tag[0]))
    return TaggedText("".join(parts) + _unescape(written[read:]), tags)


def _unescape(written: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), written)


def _payload(text: str, name: str) -> Iterator[tuple[Cue, int, Span]]:
    """Yield each line of text with its cue and its number.

    In WebVTT an empty line ends a cue, and notes or styles may follow. In SRT the text goes on
    until the next cue, as players read it.
    """
    webvtt, cue = is_webvtt(text), None
    in_cue, size = 0, SizeCheck()
    for number, line in enumerate(_LINE.finditer(text), 1):
        if number > MAX_LINES:
            raise SizeError("file", MAX_LINES, "lines")
        content = line[1].strip()
        if timing := _TIMING.match(content):
            cue, in_cue = Cue(_seconds(timing[1]), _seconds(timing[2]), number), 0
        elif "-->" in content and content[0].isdigit():
            raise DataError(f"{name}, line {number}: a cue's times must be like 00:01:02,500")
        elif webvtt and not line[1]:
            cue = None
        elif cue and content and not _names_next_cue(text, line):
            size.add(line[1])
            in_cue += len(line[1])
            if in_cue > MAX_CUE_CHARACTERS:
                raise SizeError("file", MAX_CUE_CHARACTERS, f"characters in a cue (line {number})")
            yield cue, number, line.span(1)
    if text.strip() and not (cue or webvtt):
        raise DataError(f"{name} has no cue: no line is like 00:00:01,000 --> 00:00:02,500")


def _names_next_cue(text: str, line: regex.Match[str]) -> bool:
    """Return whether a line is the number of the cue that follows it."""
    return line[1].strip().lstrip("\ufeff").isdigit() and bool(_TIMING.match(text, line.end()))


def _seconds(time: str) -> float:
    *larger, seconds = time.replace(",", ".").split(":")[:3]
    return float(seconds) + sum(int(part) * 60**n for n, part in enumerate(larger[::-1], 1))


def _label(text: str, span: Span) -> regex.Match[str] | None:
    """Return what may be a speaker's name, with its colon, at the start of a line."""
    lead = _LEAD.match(text, *span)
    return _LABEL.match(text, lead.end(), span[1]) if lead else None


def _read_line(text: str, cue: Cue, number: int, span: Span, speakers: set[str]) -> CueLine:
    start, end = span
    label = _label(text, span)
    speaker = label if label and label[0] in speakers else None
    lead = _LEAD.match(text, speaker.end() if speaker else start, end)
    assert lead, "all of it is optional"
    trail = _TRAIL.match(text, lead.end(), end)
    assert trail, "all of it is optional"
    return CueLine(
        cue,
        number,
        span,
        words=(lead.end(), trail.start()),
        width=len(read_words(text[start:end]).text.strip()),
        begins_turn=bool(speaker or lead["turn"]),
        resumes=bool(lead["ellipsis"]),
        trails_off=bool(trail["ellipsis"]),
    )
