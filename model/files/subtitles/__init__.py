"""Translate SRT and WebVTT subtitles. Only the words of the cues are written anew.

the file ─cues─▶ lines of text ─passages─▶ whole sentences, each with the cues that it fills
a passage's translation ─sharing─▶ its words in those cues, wrapped to the file's width
"""

import html
import re
from collections.abc import Callable, Sequence

from model.files.base import Extraction, InputFile
from model.files.content import decode
from model.files.splicing import splice
from model.files.subtitles.cues import ENTITY, is_webvtt, read_cue_lines
from model.files.subtitles.passages import read_passages
from model.files.subtitles.sharing import share_out
from model.results import Result

_LEAST_WIDTH = 32
"""A file of only short lines shows no limit. This is the width of broadcast captions."""

_NEWLINE = re.compile(r"\r\n|[\r\n]")
_LANGUAGE_HEADER = re.compile(
    r"WEBVTT.*\n(?:[^\r\n].*\n){0,20}?(?i:lang|language): *([\w-]+)",
)


def extract(file: InputFile) -> Extraction:
    file.limits.check_whole(len(file.data), "subtitles")
    decoded = decode(file)
    text = decoded.text
    lines = read_cue_lines(text, file.name)
    passages = [*read_passages(text, lines, file.join_lines)]
    segments = [passage.words.segment(f"line {passage.line_number}") for passage in passages]
    width = max([_LEAST_WIDTH, *(line.width for line in lines)])
    newline = match[0] if (match := _NEWLINE.search(text)) else "\n"
    escape = _escaper(text)

    def merge(results: Sequence[Result], target: str) -> bytes:
        edits = [
            (part.span, words.write(escape).replace("\n", newline))
            for passage, segment, result in zip(passages, segments, results, strict=True)
            if result.text != segment.text
            for part, words in share_out(passage, segment, result, width)
        ]
        if edits and (header := _LANGUAGE_HEADER.match(text)):
            edits.append((header.span(1), target))
        return decoded.encode(splice(text, edits))

    return Extraction(segments, merge)


def _escaper(text: str) -> Callable[[str], str]:
    """Return the function that writes entities where WebVTT needs them, or the file has them."""
    spellings = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} if is_webvtt(text) else {}
    for entity in {match[0] for match in ENTITY.finditer(text)}:
        character = html.unescape(entity)
        if character in ("&", "<", ">") or (len(character) == 1 and not character.isprintable()):
            spellings[character] = min(entity, spellings.get(character, entity), key=len)
    table = str.maketrans(spellings)
    return lambda words: words.translate(table)
