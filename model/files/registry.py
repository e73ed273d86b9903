"""List the file formats, and choose one by a file's name.

A file that is known not to be prose is refused by name, since translating it as plain text would
damage it without a word of warning.
"""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath

from model.errors import RequestError
from model.files.base import Extraction, InputFile

_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True, slots=True)
class FileFormat:
    name: str
    """What `--format` and the field `format` call it."""
    suffixes: tuple[str, ...]
    media_type: str
    module: str
    """The module in this package that reads it. It is imported on first use, with its parser."""

    @property
    def is_archive(self) -> bool:
        return self.name in ("docx", "pptx", "odt", "epub")

    def extract(self, file: InputFile) -> Extraction:
        extraction: Extraction = import_module(f"model.files.{self.module}").extract(file)
        return extraction


FORMATS = {
    format.name: format
    for format in (
        FileFormat("text", (".txt",), "text/plain", "text"),
        FileFormat("html", (".html", ".htm", ".xhtml"), "text/html", "html"),
        FileFormat("xml", (".xml",), "application/xml", "xml"),
        FileFormat("markdown", (".md", ".markdown"), "text/markdown", "markdown"),
        FileFormat("docx", (".docx",), f"{_OFFICE}.wordprocessingml.document", "office.docx"),
        FileFormat("pptx", (".pptx",), f"{_OFFICE}.presentationml.presentation", "office.pptx"),
        FileFormat("odt", (".odt",), "application/vnd.oasis.opendocument.text", "office.odt"),
        FileFormat("epub", (".epub",), "application/epub+zip", "epub"),
        FileFormat("srt", (".srt",), "application/x-subrip", "subtitles"),
        FileFormat("vtt", (".vtt",), "text/vtt", "subtitles"),
        FileFormat("xliff", (".xlf", ".xliff"), "application/xliff+xml", "xliff"),
        FileFormat("po", (".po", ".pot"), "text/x-gettext-translation", "po"),
        FileFormat("json", (".json",), "application/json", "json_strings"),
        FileFormat("arb", (".arb",), "application/json", "json_strings"),
        FileFormat("android", (), "application/xml", "android"),
    )
}
SUFFIXES = {suffix: format for format in FORMATS.values() for suffix in format.suffixes}

HEAD_BYTES = 8192
"""How much of a file `format_of` looks at. It leaves room for a licence before XML's root."""

_ROOT_ELEMENT = re.compile(
    rb"(?:[^<]++|<!--.*?-->|<[?!][^>]*+>)*+<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL
)
_XML_ROOTS = {b"resources": "android", b"xliff": "xliff"}
"""The formats that are told from other XML by their root element."""

_OLD_OFFICE = "an Office file of the old binary kind"
_SIGNATURES = {b"%PDF-": "a PDF", b"PK\3\4": "a ZIP archive", b"\xd0\xcf\x11\xe0": _OLD_OFFICE}
"""How some binary files begin, whatever they are called."""


def _by_suffix(kinds: dict[str, str]) -> dict[str, str]:
    return {f".{suffix}": kind for kind, suffixes in kinds.items() for suffix in suffixes.split()}


_BINARY = _by_suffix(
    {
        "a PDF": "pdf",
        "a spreadsheet": "xlsx xlsm xlsb xltx xls ods ots numbers",
        _OLD_OFFICE: "doc dot ppt pps msg",
        "an Office template, slide show or file with macros": "docm dotx dotm pptm potx ppsx ott",
        "a presentation or a drawing": "odp otp odg vsdx",
        "a Pages or InDesign document": "pages idml indd",
        "a Kindle book": "mobi azw azw3",
        "an archive": "zip tar gz tgz bz2 xz zst 7z rar jar apk",
        "an image": "png jpg jpeg gif webp bmp tif tiff ico heic psd",
        "a sound or video file": "mp3 wav ogg flac m4a mp4 mkv mov avi webm",
        "a font": "ttf otf woff woff2",
        "a compiled file": "mo qm exe dll dylib class pyc wasm",
    }
)
_STRUCTURED_TEXT = _by_suffix(
    {
        "YAML": "yaml yml",
        "a CSV or TSV table": "csv tsv",
        "JSON of another kind": "jsonl ndjson json5 jsonc ipynb",
        "a settings file": "toml ini cfg conf env plist",
        "a file of software strings": "properties strings stringsdict xcstrings resx resw ftl",
        "a translation memory or term base": "tmx tbx",
        "a translation tool's own kind of XLIFF": "sdlxliff mqxliff mxliff",
        "a subtitle file of another kind": "ass ssa sub sbv ttml dfxp",
        "RTF": "rtf",
        "LaTeX": "tex bib",
        "markup of another kind": "rst adoc asciidoc mdx svg fodt",
        "a stored mail, calendar or contact": "eml mbox ics vcf",
        "source code": "py js mjs cjs jsx ts tsx vue svelte java kt scala c h cc cpp hpp go rs rb "
        "php swift dart lua sh bash zsh ps1 bat cmd sql css scss sass less cs vb fs pl pm r m mm "
        "jl hs ex exs erl clj groovy gradle cmake proto tf",
    }
)
"""`.cs` and `.pl` may also be Czech and Polish text, but a refusal does less harm than a guess."""


def format_of(name: str, head: bytes = b"", named: str | None = None) -> FileFormat:
    """Return the format that the user named, or else the one for the file's suffix.

    `head` is the start of the file, or all of it. An unknown suffix means plain text.
    """
    if named is not None:
        if named not in FORMATS:
            raise RequestError("format", f"must be one of {', '.join(FORMATS)}")
        return FORMATS[named]
    suffix = PurePath(name).suffix.lower()
    readable = head[:HEAD_BYTES].replace(b"\0", b"")  # It may be UTF-16.
    if suffix == ".xml" and (root := _ROOT_ELEMENT.match(readable)):
        return FORMATS[_XML_ROOTS.get(root[1], "xml")]
    if suffix in _STRUCTURED_TEXT:
        advice = ". To translate it as plain text, use --format text (in a request, format=text)"
        raise _unsupported(_STRUCTURED_TEXT[suffix], advice)
    format = SUFFIXES.get(suffix, FORMATS["text"])
    signed = (kind for signature, kind in _SIGNATURES.items() if head.startswith(signature))
    if format.name == "text" and (kind := _BINARY.get(suffix) or next(signed, None)):
        raise _unsupported(kind)
    return format


def needs_conversion(name: str, new_name: str) -> bool:
    """Return whether a file would not open under a new name, as a DOCX called `a.pdf` would not."""
    old, new = (PurePath(each).suffix.lower() for each in (name, new_name))
    strict = {
        *_BINARY,
        *(s for s, f in SUFFIXES.items() if f.is_archive or f.module == "subtitles"),
    }
    are_known = {old, new} <= {*SUFFIXES, *_BINARY}
    return old != new and are_known and not strict.isdisjoint((old, new))


def translated_name(name: str, target: str) -> str:
    """Return a name for a file's translation: `report.de.docx` for `report.docx`."""
    path = PurePath(name)
    return f"{path.stem}.{target}{path.suffix}"


def _unsupported(kind: str, advice: str = "") -> RequestError:
    supported = f"The supported files are {' '.join(SUFFIXES)}"
    return RequestError("file", f"is {kind}, which cannot be translated. {supported}{advice}")
