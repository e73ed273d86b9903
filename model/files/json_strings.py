"""Translate the string values of a JSON or ARB file, and leave every other byte as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from model.errors import DataError, SizeError
from model.files.base import Extraction, InputFile, Limits
from model.files.content import decode
from model.files.splicing import splice
from model.files.tagged import SizeCheck, Tag, TaggedText, paired
from model.results import Result
from model.text.spans import Span

MAX_TOKENS = 1_000_000
"""Strings, brackets and commas. Checking the syntax takes up to some 80 bytes for each."""
MAX_DEPTH = 200
"""Set by judgement. It keeps the parser's recursion well within Python's limit."""

_MESSAGE_KEYS = frozenset(["message", "defaultMessage"])
_NOTE_KEYS = frozenset(["description", "placeholders", "id"])
"""An object with one of the first keys and only these others is a message with notes for its
translator, as browser extensions and FormatJS write them."""
_IDENTIFIER_KEYS = re.compile(
    r"(?i)id|key|code|slug|type|icon|class(?:_?name)?|dir(?:ection)?|lang(?:uage)?(?:_?code)?|locale"
)
_IDENTIFIER = re.compile(r'"[a-z][\w.-]*+"', re.ASCII)

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)(\s*+:)?|[{}\[\],]', re.DOTALL)
_TAG = re.compile(r"</?\w[\w:-]*+(?:\s[^<>]{0,2000}+|/)?>")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class _Value:
    """A string in the file, with its quotes, and the key that it stands under."""

    span: Span
    key: str


@dataclass(slots=True)
class _Container:
    key: str
    """The key that was read last. An array has the one that it stands under."""
    keys: set[str]
    first_value: int
    """How many values were found before it began."""
    is_metadata: bool


def extract(file: InputFile) -> Extraction:
    # Checking the syntax makes one more copy of the text than other formats need.
    file.limits.check_whole(len(file.data), "a JSON file", bytes_per_character=5)
    decoded = decode(file)
    text = decoded.text
    values, locale = _find_values(text, file.limits)
    _check_syntax(text, file.name)
    strings, segments, size = [], [], SizeCheck()
    line, read = 1, 0
    for value in values:
        start, end = value.span
        line, read = line + text.count("\n", read, start), start
        string = json.loads(text[start:end])
        size.add(string)
        if _SURROGATE.search(string):
            raise DataError(f"{file.name}, line {line}: a \\u escape is half a character")
        strings.append(_with_tags(string))
        segments.append(strings[-1].segment(f"line {line}"))
    only_ascii = text.isascii() and bool(_ESCAPED_LETTER.search(text))
    write = partial(json.dumps, ensure_ascii=only_ascii)

    def merge(results: Sequence[Result], target: str) -> bytes:
        edits = []
        for value, string, segment, result in zip(values, strings, segments, results, strict=True):
            if result.text != segment.text:
                written = write(string.with_translation(result.text).write())
                escapes_slash = "\\/" in text[slice(*value.span)]
                edits.append(
                    (value.span, written.replace("/", "\\/") if escapes_slash else written)
                )
        if locale and edits:
            edits.append((locale.span, write(target)))
        return decoded.encode(splice(text, edits))

    return Extraction(segments, merge)


def _find_values(text: str, limits: Limits) -> tuple[list[_Value], _Value | None]:
    """Return the strings to translate, and ARB's `@@locale`. The syntax is not yet checked.

    What stands under a key that begins with `@` or `$` is metadata, and is left out.
    """
    values: list[_Value] = []
    locale = None
    stack = [_Container("", set(), 0, is_metadata=False)]
    for token in _tokens(text):
        inner = stack[-1]
        in_metadata = inner.is_metadata or inner.key.startswith(("@", "$"))
        if token[2]:
            inner.key = token[1][1:-1]
            inner.keys.add(inner.key)
        elif token[1] and inner.key == "@@locale":
            locale = _Value(token.span(), inner.key)
        elif token[1] and not (in_metadata or _is_identifier(inner.key, token[1])):
            values.append(_Value(token.span(), inner.key))
        elif token[0] in "{[":
            stack.append(_Container(inner.key, set(), len(values), in_metadata))
        elif token[0] in "}]" and len(stack) > 1:
            stack.pop()
            if inner.keys & _MESSAGE_KEYS and inner.keys <= _MESSAGE_KEYS | _NOTE_KEYS:
                own = values[inner.first_value :]
                values[inner.first_value :] = (v for v in own if v.key in _MESSAGE_KEYS)
        if len(stack) > MAX_DEPTH + 1:
            raise SizeError("file", MAX_DEPTH, "levels of JSON")
        limits.check(segments=len(values))
    return values, locale


def _is_identifier(key: str, written: str) -> bool:
    """Return whether a value is for the program, as in `"lang": "en"` and `"icon": "home"`."""
    return bool(_IDENTIFIER_KEYS.fullmatch(key) and _IDENTIFIER.fullmatch(written))


def _tokens(text: str) -> Iterator[re.Match[str]]:
    for count, token in enumerate(_TOKEN.finditer(text), 1):
        if count > MAX_TOKENS:
            raise SizeError("file", MAX_TOKENS, "strings, brackets and commas")
        yield token


def _check_syntax(text: str, name: str) -> None:
    try:
        json.loads(text, parse_int=len)  # Python refuses to convert a very long integer.
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        if text.startswith(("//", "/*"), error.pos):
            cause = "JSON has no comments"
        elif text.startswith(("}", "]"), error.pos) and text[: error.pos].rstrip().endswith(","):
            cause = "JSON has no comma before the closing bracket"
        where = f"line {error.lineno}, column {error.colno}"
        raise DataError(f"{name} is not valid JSON: {cause} at {where}") from error


def _with_tags(string: str) -> TaggedText:
    """Take out a string's pairs of tags and its `<br>`. Any other, like `<name>`, is a word."""
    matches = [*_TAG.finditer(string)]
    parts, tags = [], []
    read = length = 0
    for match, tag in zip(matches, paired([Tag.read(0, m[0]) for m in matches]), strict=True):
        if tag.role != "alone" or tag.is_block:
            parts.append(string[read : match.start()])
            read, length = match.end(), length + len(parts[-1])
            tags.append(tag._replace(at=length))
    return TaggedText("".join(parts) + string[read:], tags)
