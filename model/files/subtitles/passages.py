"""Join the lines of cues into passages, so that a sentence that runs over cues is read whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from model.files.subtitles.cues import TAG, CueLine, read_words
from model.files.tagged import Tag, TaggedText, paired
from model.layout import wording
from model.layout.lines import Line, read_lines
from model.text.spans import Span

# These were set by judgement.
_MAX_PAUSE = 5
"""The seconds between two cues of one sentence. Words must not move across a longer silence."""
_MAX_CHARACTERS = 400
"""Where a passage is cut if it finds no stop, which is about as much as the model reads at once."""
_LINES_TO_STOP = 4
"""How soon a stop must come to show that a cue without one was unfinished."""

_VOICE = regex.compile(r"<v[ .][^<>]*+>|<font [^<>]*+>")
_REOPENED = regex.compile(r"</(\w++)>([ \t]*+[\r\n]\s*+)<\1>")
_TIME_STAMP = regex.compile(r"<\d++:")
_LINE_BREAK = regex.compile(r"(?<![ \t])[ \t]*+[\r\n]\s*+")
_TAG_BEFORE = regex.compile(rf"(?r){TAG}", regex.VERBOSE)
_TAG_AFTER = regex.compile(TAG, regex.VERBOSE)
_WORD = regex.compile(r"(?<![\w'’])\p{Ll}++(?!\w)")


@dataclass(frozen=True, slots=True)
class CuePart:
    """The part of a passage that one cue shows."""

    span: Span
    """Where it is in the file."""
    length: int
    lines: int
    margins: tuple[int, int]
    """How many characters are shown before it in its first line, and after it in its last."""
    points: Sequence[Tag]
    """Its time stamps and its unpaired tags, which stay in this cue."""


@dataclass(frozen=True, slots=True)
class Passage:
    words: TaggedText
    """The parts, with a space between them."""
    parts: Sequence[CuePart]
    line_number: int


def read_passages(text: str, lines: Sequence[CueLine], join_lines: bool) -> Iterator[Passage]:
    """Yield a file's passages. Each runs to the end of a sentence, or is one line if not joined."""
    for run in _Dialogue(text, lines).runs(join_lines):
        texts, tags, parts, start = [], [], [], 0
        for _, of_cue in groupby(run, key=lambda line: line.cue):
            part, words = _read_part(text, [*of_cue])
            tags += [tag._replace(at=start + tag.at) for tag in words.tags]
            texts.append(words.text)
            parts.append(part)
            start += part.length + 1
        yield Passage(TaggedText(" ".join(texts), tags), parts, run[0].number)


class _Dialogue:
    """The lines of a file, with what the whole file shows about how it is written."""

    def __init__(self, text: str, lines: Sequence[CueLine]) -> None:
        self._text, self._lines = text, lines
        self._stops = [self._shown(line).ends_sentence for line in lines]
        self._has_stops = any(self._stops)
        self._lower_case_words = set(_WORD.findall(text)) if self._has_stops else set()

    def runs(self, join_lines: bool) -> Iterator[list[CueLine]]:
        """Yield the lines of each passage. A line without words is in none."""
        run: list[CueLine] = []
        shown: list[Line] = []
        for index, line in enumerate(self._lines):
            words = self._shown(line)
            has_words = any(map(str.isalnum, words.text))
            if run and not (join_lines and has_words and self._goes_on(run, shown, index, words)):
                yield run
                run, shown = [], []
            if has_words:
                run.append(line)
                shown.append(words)
        if run:
            yield run

    def _shown(self, line: CueLine) -> Line:
        return next(read_lines(read_words(self._text[slice(*line.words)]).text))

    def _goes_on(
        self, run: Sequence[CueLine], shown: Sequence[Line], index: int, words: Line
    ) -> bool:
        """Return whether the sentence of the lines so far goes on in the next."""
        line, last, last_words = self._lines[index], run[-1], shown[-1]
        if line.begins_turn or self._voice(line) not in (None, self._voice(run[0])):
            return False
        if last_words.ends_sentence or words.text[0] in "[(" or _is_sound(shown):
            return False
        if sum(each.width for each in (*shown, words)) > _MAX_CHARACTERS:
            return False
        if not last.cue.start <= line.cue.start <= last.cue.end + _MAX_PAUSE:
            return False
        if last.trails_off:
            return line.resumes or wording.begins_in_lower_case(words)
        if wording.dangles(last_words) or last_words.text.endswith(","):
            return True
        if wording.begins_in_lower_case(words):
            # Automatic captions have neither stops nor capitals, and repeat the line before.
            return self._has_stops or wording.has_capital_sentence(shown[0])
        if wording.are_parallel(last_words, words):
            return False
        if line.cue == last.cue:
            return True
        # A cue that begins with a capital goes on only if that may be a name's or a noun's.
        has_extra_capital = wording.opening_word(words).lower() in self._lower_case_words
        ends_soon = any(self._stops[index : index + _LINES_TO_STOP])
        return ends_soon and not (has_extra_capital or wording.is_title(last_words))

    def _voice(self, line: CueLine) -> str | None:
        """Return the tag that tells who speaks a line: a voice, or a colour."""
        voice = _VOICE.search(self._text, line.span[0], line.words[0])
        return voice[0] if voice else None


def _is_sound(shown: Sequence[Line]) -> bool:
    """Return whether lines are the whole description of a sound, such as `[music]`."""
    return shown[0].text[0] in "[(" and shown[-1].text[-1] in "])"


def _read_part(text: str, lines: Sequence[CueLine]) -> tuple[CuePart, TaggedText]:
    """Return the part that lines of one cue make, and its words with their paired tags."""
    start, end = lines[0].words[0], lines[-1].words[1]
    words = _read_lines(text[start:end])
    # A tag at either edge belongs to the part if its partner is inside, as in `<b>Sign</b> up`.
    while (tag := _TAG_BEFORE.match(text, lines[0].span[0], start)) and _pairs_up(
        wider := _read_lines(text[tag.start() : end]), words
    ):
        start, words = tag.start(), wider
    while (tag := _TAG_AFTER.match(text, end, lines[-1].span[1])) and _pairs_up(
        wider := _read_lines(text[start : tag.end()]), words
    ):
        end, words = tag.end(), wider
    before, after = text[lines[0].span[0] : start], text[end : lines[-1].span[1]]
    margins = len(read_words(before).text.lstrip()), len(read_words(after).text.rstrip())
    points = [tag for tag in words.tags if tag.role == "alone"]
    part = CuePart((start, end), len(words.text), len(lines), margins, points)
    return part, TaggedText(words.text, [tag for tag in words.tags if tag.role != "alone"])


def _read_lines(written: str) -> TaggedText:
    """Read lines as one. Styling that ends with a line and begins again with the next goes on."""
    words = read_words(_LINE_BREAK.sub(" ", _REOPENED.sub(r"\2", written)))
    if _TIME_STAMP.search(written):  # Such tags follow the clock, and so must keep their order.
        return TaggedText(words.text, [tag._replace(role="alone") for tag in words.tags])
    return TaggedText(words.text, paired(words.tags))


def _pairs_up(wider: TaggedText, words: TaggedText) -> bool:
    """Return whether one more tag has left fewer without a partner."""
    more, fewer = (sum(tag.role == "alone" for tag in each.tags) for each in (words, wider))
    return fewer < more
