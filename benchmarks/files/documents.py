"""Make a document of any format and size from sentences, with markup as its editors write it."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from itertools import count, cycle

_OOXML = "http://schemas.openxmlformats.org"
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_SENTENCES_PER_PARAGRAPH, _WORDS_PER_RUN, _RUNS_PER_BOLD = 3, 6, 25
_PARAGRAPHS_PER_SLIDE, _PARAGRAPHS_PER_CHAPTER = 3, 100

Parts = Mapping[str, str | bytes]


def sentences_of(sentences: Sequence[str], characters: int) -> list[str]:
    """Return sentences up to a total length. They are numbered when they repeat, to stay new."""
    taken: list[str] = []
    for index, sentence in enumerate(cycle(sentences)):
        taken.append(f"{index}: {sentence}" if index >= len(sentences) else sentence)
        if (characters := characters - len(taken[-1]) - 2) < 0:
            return taken[:-1]
    return taken


def _groups(items: Sequence[str], size: int, joint: str = "") -> Iterator[str]:
    return (joint.join(items[start : start + size]) for start in range(0, len(items), size))


def _paragraphs(sentences: Sequence[str], paragraph: str, run: str, bold: str) -> list[str]:
    """Return paragraphs in which a run has a few words, and about every third has a bold one."""
    numbers = count(1)

    def runs(text: str) -> Iterator[str]:
        for words in _groups([f"{word} " for word in escape(text, False).split()], _WORDS_PER_RUN):
            yield (run if next(numbers) % _RUNS_PER_BOLD else bold).format(words)

    texts = _groups(sentences, _SENTENCES_PER_PARAGRAPH, " ")
    return [paragraph.format("".join(runs(text))) for text in texts]


def archive(parts: Parts) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as written:
        for name, content in parts.items():
            written.writestr(name, content)
    return output.getvalue()


def _docx(sentences: Sequence[str]) -> Parts:
    run = (
        '<w:r w:rsidRPr="00A1B2C3"><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial"/>%s'
        '<w:sz w:val="22"/><w:lang w:val="en-GB"/></w:rPr><w:t xml:space="preserve">{}</w:t></w:r>'
    )
    paragraph = '<w:p w:rsidR="00A1B2C3"><w:pPr><w:jc w:val="both"/></w:pPr>{}</w:p>'
    body = "".join(_paragraphs(sentences, paragraph, run % "", run % "<w:b/>"))
    root = f'w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main"'
    return {"word/document.xml": f"<{root}><w:body>{body}</w:body></w:document>"}


def _pptx(sentences: Sequence[str]) -> Parts:
    run = '<a:r><a:rPr lang="en-GB" sz="1800"%s dirty="0"/><a:t>{}</a:t></a:r>'
    paragraphs = _paragraphs(sentences, "<a:p>{}</a:p>", run % "", run % ' b="1"')
    root = f'sld xmlns:a="{_OOXML}/drawingml/2006/main"'
    slides = enumerate(_groups(paragraphs, _PARAGRAPHS_PER_SLIDE))
    parts = {f"ppt/slides/slide{n}.xml": f"<{root}>{slide}</sld>" for n, slide in slides}
    return parts | {"ppt/presentation.xml": "<presentation/>"}


def _odt(sentences: Sequence[str]) -> Parts:
    bold = '<text:span text:style-name="T1">{}</text:span>'
    body = "".join(_paragraphs(sentences, '<text:p text:style-name="P1">{}</text:p>', "{}", bold))
    return {"content.xml": f'<document xmlns:text="{_ODF}:text:1.0">{body}</document>'}


def _page(sentences: Sequence[str]) -> str:
    body = "".join(_paragraphs(sentences, "<p>{}</p>\n", "{}", "<b>{}</b>"))
    return f'<html lang="en"><body>\n{body}</body></html>'


def _epub(sentences: Sequence[str]) -> Parts:
    size = _SENTENCES_PER_PARAGRAPH * _PARAGRAPHS_PER_CHAPTER
    chapters = {
        f"{n}.xhtml": _page(sentences[n : n + size]) for n in range(0, len(sentences), size)
    }
    items = "".join(
        f'<item href="{name}" media-type="application/xhtml+xml"/>' for name in chapters
    )
    container = '<container><rootfile full-path="book.opf"/></container>'
    return {
        "META-INF/container.xml": container,
        "book.opf": f"<package>{items}</package>",
    } | chapters


def _prose(sentences: Sequence[str]) -> str:
    return "\n\n".join(_groups(sentences, _SENTENCES_PER_PARAGRAPH, " "))


def _srt(sentences: Sequence[str]) -> str:
    cues = (cue for sentence in sentences for cue in _groups(sentence.split(), 8, " "))
    times = (f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in count())
    return "".join(
        f"{number}\n{time},000 --> {time},900\n{cue}\n\n"
        for number, time, cue in zip(count(1), times, cues)
    )


def _each(template: str, sentences: Sequence[str], spell: Callable[[str], str]) -> str:
    return "".join(template.format(n, spell(text)) for n, text in enumerate(sentences))


def _xliff(sentences: Sequence[str]) -> str:
    units = _each('<trans-unit id="{}"><source>{}</source></trans-unit>\n', sentences, escape)
    return f'<xliff version="1.2"><file source-language="en"><body>{units}</body></file></xliff>'


def _android(sentences: Sequence[str]) -> str:
    template = '<string name="s{}">{}</string>\n'
    strings = _each(template, sentences, lambda text: escape(_quoted(text), False))
    return f"<resources>\n{strings}</resources>"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


MAKERS: dict[str, Callable[[Sequence[str]], str | Parts]] = {
    "text": _prose,
    "markdown": _prose,
    "html": _page,
    "xml": _page,
    "docx": _docx,
    "pptx": _pptx,
    "odt": _odt,
    "epub": _epub,
    "srt": _srt,
    "xliff": _xliff,
    "po": lambda sentences: _each('#: a.c:{}\nmsgid {}\nmsgstr ""\n\n', sentences, _quoted),
    "json": lambda sentences: json.dumps(dict(enumerate(sentences)), indent=2),
    "android": _android,
}
"""Each format's maker, which returns a text or the parts of an archive."""


def document(format: str, sentences: Sequence[str], pictures: Parts | None = None) -> bytes:
    made = MAKERS[format](sentences)
    return made.encode() if isinstance(made, str) else archive({**made, **(pictures or {})})
