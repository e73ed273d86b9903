"""Fill in a catalogue's untranslated messages, and leave every other byte as it is."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polib

from model.errors import DataError
from model.formats.po.file import CREDITS, PoFile, parse
from model.formats.po.mnemonics import with_mnemonic, without_mnemonic

_CHARSET = re.compile(r'(?i)^(\s*"Content-Type:.*charset=)[\w-]+')
_KEYWORD = re.compile(r"\s*(msgctxt|msgid|msgstr)\b")
_BLANK_RULE = "nplurals=INTEGER; plural=EXPRESSION;"
_RULES = {
    "nplurals=1; plural=0;": "id ja ko th vi zh",
    "nplurals=2; plural=(n > 1);": "fr",
    "nplurals=2; plural=(n != 1);": "bg ca da de el en eo es et fi hu it nb nl nn pt sv tr",
}

log = logging.getLogger(__name__)


@dataclass
class _Block:
    """The lines of one message."""

    comments: list[str]
    """With the blank lines and the obsolete messages before it."""
    source: list[str]
    target: list[str]


def fill(
    catalogue: PoFile,
    language: str,
    translate: Callable[[list[str]], list[str]],
    is_word: Callable[[str], bool],
) -> tuple[str, str]:
    """The new catalogue, and its encoding. `is_word` tells a label from an identifier."""
    catalogue = _with_plural_rule(catalogue, language)
    blocks = list(_blocks(catalogue.lines))
    messages = (parse("".join(block.source + block.target)) for block in blocks)
    wanting = [
        (block, message)
        for block, found in zip(blocks, messages, strict=True)
        for message in found
        if not message.translated() and message.msgid not in CREDITS
    ]
    texts = list({text: None for _, m in wanting for text in (m.msgid, m.msgid_plural) if text})
    labels = [without_mnemonic(text, lambda _, word: is_word(word)) for text in texts]
    translations = translate([label for label, _ in labels])
    written = {
        text: with_mnemonic(translation, mnemonic) if mnemonic else translation
        for text, (_, mnemonic), translation in zip(texts, labels, translations, strict=True)
    }
    for block, message in wanting:
        newline = "\r\n" if block.source[0].endswith("\r\n") else "\n"
        forms = _forms(catalogue, message, written)
        block.target = [line + newline for form in forms for line in _lines(*form)]
        _mark_fuzzy(block.comments, newline)
    log.info("filled in %s of %s messages", f"{len(wanting):,}", f"{len(catalogue.messages):,}")

    def joined() -> str:
        return "".join(line for b in blocks for line in (*b.comments, *b.source, *b.target))

    try:
        joined().encode(catalogue.encoding)
    except UnicodeError:
        log.warning("%s cannot spell the translations, so the result is UTF-8", catalogue.encoding)
    else:
        if "charset=CHARSET" not in catalogue.messages.metadata.get("Content-Type", ""):
            return joined(), catalogue.encoding
    blocks[0].target = [_CHARSET.sub(r"\1UTF-8", line) for line in blocks[0].target]
    return joined(), "utf-8"


def _with_plural_rule(catalogue: PoFile, language: str) -> PoFile:
    """A template leaves it blank, which `msgfmt --check` refuses."""
    if catalogue.messages.metadata.get("Plural-Forms") != _BLANK_RULE:
        return catalogue
    rule = next((rule for rule, codes in _RULES.items() if language in codes.split()), None)
    if not rule:
        raise DataError(f"{catalogue.name} has no plural rule; run msginit -l {language} on it")
    text = "".join(catalogue.lines).replace(_BLANK_RULE, rule, 1)
    return PoFile.read(text.encode(catalogue.encoding), catalogue.name, catalogue.encoding)


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    block, pending = _Block([], [], []), []
    for line in lines:
        keyword = _KEYWORD.match(line.replace("msgid_plural", "msgid", 1))
        if not (keyword or line.lstrip().startswith('"')):
            pending.append(line)
            continue
        if keyword and keyword[1] != "msgstr" and (block.target or not block.source):
            if block.target:
                yield block
            block, pending = _Block(pending, [], []), []
        in_target = block.target or (keyword and keyword[1] == "msgstr")
        (block.target if in_target else block.source).extend([*pending, line])
        pending = []
    yield block
    yield _Block(pending, [], [])


def _forms(
    catalogue: PoFile, message: polib.POEntry, written: dict[str, str]
) -> Iterator[tuple[str, str]]:
    """Each keyword with its text. The singular serves only a form that is for 1 alone."""
    if not message.msgid_plural:
        yield "msgstr", written.get(message.msgid, "")
        return
    count, form = catalogue.plurals or (len(message.msgstr_plural), lambda n: int(n != 1))
    for index in range(count):
        singular = form(1) == index and form(21) != index and count > 1
        text = written.get(message.msgid if singular else message.msgid_plural, "")
        yield f"msgstr[{index}]", message.msgstr_plural.get(index) or text


def _lines(keyword: str, text: str) -> list[str]:
    parts = [f'"{polib.escape(part)}"' for part in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{keyword} {parts[0]}"] if len(parts) == 1 else [f'{keyword} ""', *parts]


def _mark_fuzzy(comments: list[str], newline: str) -> None:
    """Flags stand after the other comments, and before the previous source."""
    for index in reversed(range(len(comments))):
        if comments[index].startswith("#~"):
            break
        if comments[index].startswith("#,"):
            if not re.search(r"\bfuzzy\b", comments[index]):
                comments[index] = "#, fuzzy" + comments[index][1:]
            return
    place = len(comments)
    while place and comments[place - 1].startswith("#|"):
        place -= 1
    comments.insert(place, "#, fuzzy" + newline)
