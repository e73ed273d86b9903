"""Change an office file's language tags, by which it is spell-checked and hyphenated."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import langcodes

from model.files.archive import Archive
from model.languages import language_of
from model.routing.route import UNKNOWN

_NO_LANGUAGE = {None, "zxx", "none", "x-none"}
"""What editors write for text that is not to be checked."""
_DUBLIN_CORE = re.compile(rb"(?<=<dc:language>)[\w-]+")


@dataclass(frozen=True, slots=True)
class LanguageTags:
    """Where a file has its tags."""

    pattern: re.Pattern[bytes]
    """It matches some markup whose group `tag` is a language's tag."""
    rewrite: Callable[[re.Match[bytes], bytes], bytes]
    """Return that markup with another tag, which has a region."""
    parts: Sequence[str]
    """The parts with styles and properties. They change even if they have no text."""
    default: str | None
    """The language of text that has no tag of its own."""

    @classmethod
    def read(
        cls,
        archive: Archive,
        parts: Sequence[str],
        pattern: re.Pattern[bytes],
        rewrite: Callable[[re.Match[bytes], bytes], bytes] | None = None,
    ) -> "LanguageTags":
        """Find the default language, which is the first that `parts` name."""
        parts = [name for name in parts if name in archive.heads]
        matches = (match for name in parts for match in pattern.finditer(archive.read_xml(name)))
        languages = (language_of(match["tag"].decode()) for match in matches)
        default = next((language for language in languages if language not in _NO_LANGUAGE), None)
        return cls(pattern, rewrite or with_tag, parts, default)

    def changer(self, sources: Collection[str], target: str) -> Callable[[bytes], bytes]:
        """Return the function that gives some XML the target language.

        The default language changes too, since that is often just the language of the author's
        computer. A tag of any third language stays, as on a quotation.
        """
        translated = set(sources) - {target, UNKNOWN}
        replaced = (translated | {self.default}) - {target, None} if translated else set()
        region = langcodes.get(target).maximize().territory
        tag = f"{target}-{region}".encode() if region else target.encode()

        def is_replaced(written: bytes) -> bool:
            return language_of(written.decode()) in replaced

        def change(xml: bytes) -> bytes:
            xml = _DUBLIN_CORE.sub(lambda match: tag if is_replaced(match[0]) else match[0], xml)
            return self.pattern.sub(
                lambda match: self.rewrite(match, tag) if is_replaced(match["tag"]) else match[0],
                xml,
            )

        return change


def with_tag(match: re.Match[bytes], tag: bytes) -> bytes:
    """Return the matched markup with `tag` in place of its group of that name."""
    markup, (start, end) = match.string, match.span("tag")
    return markup[match.start() : start] + tag + markup[end : match.end()]
