"""Fill in a PO file's untranslated messages, and leave every other byte as it is."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polib

from model.errors import DataError
from model.formats.po.file import CREDITS, PoFile, english_plural, parse
from model.formats.po.mnemonics import with_mnemonic, without_mnemonic
from model.text.conventions import conventions_of

_CHARSET = re.compile(r'(?i)^(\s*"Content-Type:.*charset=)[\w-]+')
_KEYWORD = re.compile(r"\s*(msgctxt|msgid|msgstr)\b")
_BLANK_RULE = "nplurals=INTEGER; plural=EXPRESSION;"

log = logging.getLogger(__name__)


@dataclass
class _Block:
    """The lines of one message."""

    comments: list[str]
    """Its comments, with the blank lines and the obsolete messages before it."""
    source: list[str]
    target: list[str]


def fill(
    po_file: PoFile,
    language: str,
    translate: Callable[[list[str]], list[str]],
    is_word: Callable[[str], bool],
) -> tuple[str, str]:
    """Return the file's text with translations filled in and flagged as fuzzy, and its encoding.

    `is_word` tells a label with a mnemonic, such as `hi_dden`, from an identifier.
    """
    po_file = _with_plural_rule(po_file, language)
    blocks = list(_split_messages(po_file.lines))
    messages = (parse("".join(block.source + block.target)) for block in blocks)
    untranslated = [
        (block, message)
        for block, found in zip(blocks, messages, strict=True)
        for message in found
        if not message.translated() and message.msgid not in CREDITS
    ]
    texts = (text for _, m in untranslated for text in (m.msgid, m.msgid_plural) if text)
    translated = _translate_labels(list(dict.fromkeys(texts)), translate, is_word)
    for block, message in untranslated:
        newline = "\r\n" if block.source[0].endswith("\r\n") else "\n"
        forms = _forms(po_file, message, translated)
        block.target = [line + newline for form in forms for line in _format_entry(*form)]
        _flag_fuzzy(block.comments, newline)
    log.info("filled in %s of %s messages", f"{len(untranslated):,}", f"{len(po_file.messages):,}")
    return _join(blocks, po_file)


def _translate_labels(
    texts: Sequence[str],
    translate: Callable[[list[str]], list[str]],
    is_word: Callable[[str], bool],
) -> dict[str, str]:
    """Return each text's translation, with its mnemonic taken out before and put back after."""
    labels = [without_mnemonic(text, lambda _, word: is_word(word)) for text in texts]
    translations = translate([label for label, _ in labels])
    return {
        text: with_mnemonic(translation, mnemonic) if mnemonic else translation
        for text, (_, mnemonic), translation in zip(texts, labels, translations, strict=True)
    }


def _join(blocks: Sequence[_Block], po_file: PoFile) -> tuple[str, str]:
    """Return the text of the blocks and its encoding, which is UTF-8 if the file's will not do."""

    def joined() -> str:
        return "".join(line for b in blocks for line in (*b.comments, *b.source, *b.target))

    try:
        joined().encode(po_file.encoding)
    except UnicodeError:
        log.warning("%s cannot spell the translations, so the result is UTF-8", po_file.encoding)
    else:
        if "charset=CHARSET" not in po_file.messages.metadata.get("Content-Type", ""):
            return joined(), po_file.encoding
    blocks[0].target = [_CHARSET.sub(r"\1UTF-8", line) for line in blocks[0].target]
    return joined(), "utf-8"


def _with_plural_rule(po_file: PoFile, language: str) -> PoFile:
    """Fill in the plural rule that a template leaves blank, which `msgfmt --check` refuses."""
    if po_file.messages.metadata.get("Plural-Forms") != _BLANK_RULE:
        return po_file
    rule = conventions_of(language).plural_forms
    if not rule:
        raise DataError(f"{po_file.name} has no plural rule; run msginit -l {language} on it")
    text = "".join(po_file.lines).replace(_BLANK_RULE, rule, 1)
    return PoFile.read(text.encode(po_file.encoding), po_file.name, po_file.encoding)


def _split_messages(lines: Sequence[str]) -> Iterator[_Block]:
    """Group a file's lines by message. The last block holds only what follows the last message."""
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
    po_file: PoFile, message: polib.POEntry, translated: dict[str, str]
) -> Iterator[tuple[str, str]]:
    """Yield each `msgstr` keyword of a message with its text.

    The singular is used only for a plural form that is for 1 alone, and not for 21 as well.
    """
    if not message.msgid_plural:
        yield "msgstr", translated.get(message.msgid, "")
        return
    count, form = po_file.plurals or (len(message.msgstr_plural), english_plural)
    for index in range(count):
        singular = form(1) == index and form(21) != index and count > 1
        text = translated.get(message.msgid if singular else message.msgid_plural, "")
        yield f"msgstr[{index}]", message.msgstr_plural.get(index) or text


def _format_entry(keyword: str, text: str) -> list[str]:
    """Return the lines that give a keyword its text, with a new line after each line feed."""
    parts = [f'"{polib.escape(part)}"' for part in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{keyword} {parts[0]}"] if len(parts) == 1 else [f'{keyword} ""', *parts]


def _flag_fuzzy(comments: list[str], newline: str) -> None:
    """Add the fuzzy flag, after the other comments and before the previous source (`#|`)."""
    for index in reversed(range(len(comments))):
        if comments[index].startswith("#~"):
            break
        if comments[index].startswith("#,"):
            if not re.search(r"\bfuzzy\b", comments[index]):
                comments[index] = "#, fuzzy" + comments[index][1:]
            return
    position = len(comments)
    while position and comments[position - 1].startswith("#|"):
        position -= 1
    comments.insert(position, "#, fuzzy" + newline)
