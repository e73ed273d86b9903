"""Check that sample files come back whole."""

import codecs
import io
import re
import subprocess
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from model.bundle import open_all, shipped
from model.errors import LuongError
from model.files.base import Extraction, InputFile
from model.files.driver import FileTranslation, extract
from model.files.registry import SUFFIXES, FileFormat, format_of
from model.options import Options
from model.results import Result
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router

_BILINGUAL = "po", "xliff"
_OFFICE = "docx", "pptx", "odt"
_MARKUP_OR_WORD = re.compile(r"<[^>]*>|&\w+;|(\w+)")


def _samples(folders: Sequence[Path]) -> Iterator[tuple[InputFile, FileFormat]]:
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix in SUFFIXES:
            data = path.read_bytes()
            yield InputFile(str(path), data), format_of(path.name, data)


def _translated(extraction: Extraction, router: Router, languages: LanguageRequest) -> bytes:
    translation = FileTranslation(extraction, router, languages, Options())
    for portion in translation.portions():
        translation.accept(portion, portion.plan().run())
    return translation.merge()


@cache
def _router(*models: str) -> Router:
    return Router(ModelSet(open_all(models or shipped())))


def _copied(file: InputFile, format: FileFormat) -> bytes:
    """Return a file that went from its language into the same, which copies every sentence."""
    extraction = extract(file, format)
    is_german = "de" in (extraction.source, extraction.target)
    language, model = ("de", "de-en") if is_german else ("en", "en-de")
    extraction = replace(extraction, source=None, target=None, likely_target=None)
    languages = LanguageRequest(language, language, same_is_copy=True)
    return _translated(extraction, _router(model), languages)


def round_trip(folders: Sequence[Path]) -> bool:
    """Send each file through the pipeline with a translator that copies, and count what is intact.

    A text file must keep its bytes, and an archive those of each part. A catalogue gains its
    missing targets, so it is a second pass that must change nothing.
    """
    outcomes: dict[str, Counter[str]] = {}
    for file, format in _samples(folders):
        try:
            data = _copied(file, format)
            if format.is_archive:
                is_intact = _parts(data) == _parts(file.data)
            elif format.name in _BILINGUAL and extract(file, format).segments:
                is_intact = _copied(replace(file, data=data), format) == data
            else:
                is_intact = data == file.data
            outcome, cause = ("intact" if is_intact else "changed"), file.name
        except LuongError as error:
            outcome, cause = "refused", f"{file.name}: {error}"
        outcomes.setdefault(format.name, Counter())[outcome] += 1
        if outcome != "intact":
            print(outcome, cause)
    print("| format | intact | changed | refused |\n|---|--:|--:|--:|")
    for name, counts in outcomes.items():
        print(f"| {name} | {counts['intact']} | {counts['changed']} | {counts['refused']} |")
    return not any(counts["changed"] for counts in outcomes.values())


def _parts(data: bytes) -> list[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def in_libreoffice(folders: Sequence[Path], out: Path) -> bool:
    """Draw each office file as it is, with every paragraph written anew, and in translation.

    A paragraph whose text is unchanged keeps its bytes, which proves nothing about the writer. So
    the text is turned by ROT13 and back, and the pages are compared pixel for pixel. Those that
    differ need a look: a field may show the time, and runs that were joined may be kerned anew.
    """
    samples = [sample for sample in _samples(folders) if sample[1].name in _OFFICE]
    out.mkdir(parents=True, exist_ok=True)
    for file, format in samples:
        versions = {
            "original": file.data,
            "rewritten": _rot13(replace(file, data=_rot13(file, format)), format),
            "translated": _translated(extract(file, format), _router(), LanguageRequest()),
        }
        for version, data in versions.items():
            (out / f"{Path(file.name).name}.{version}.{format.name}").write_bytes(data)
    with tempfile.TemporaryDirectory() as profile:
        command = ["soffice", f"-env:UserInstallation=file://{profile}", "--convert-to", "pdf"]
        files = [path.name for name in _OFFICE for path in out.glob(f"*.{name}")]
        subprocess.run([*command, *files], cwd=out, check=True, capture_output=True)

    def pages(file: InputFile, version: str) -> bytes:
        path = out / f"{Path(file.name).name}.{version}.pdf"
        return subprocess.check_output(["pdftoppm", "-r", "50", path]) if path.exists() else b""

    differing = [f.name for f, _ in samples if pages(f, "original") != pages(f, "rewritten")]
    unopened = [file.name for file, _ in samples if not pages(file, "translated")]
    print(f"{len(samples) - len(differing)} of {len(samples)} look the same", *differing, sep="\n")
    print(
        f"{len(samples) - len(unopened)} of {len(samples)} translations open", *unopened, sep="\n"
    )
    return not unopened


def _rot13(file: InputFile, format: FileFormat) -> bytes:
    def turned(match: re.Match[str]) -> str:
        return codecs.encode(match[1], "rot13") if match[1] else match[0]

    extraction = extract(file, format)
    texts = (_MARKUP_OR_WORD.sub(turned, segment.text) for segment in extraction.segments)
    return extraction.merge([Result(text, "en", "en", "", "", 0) for text in texts], "en")
