"""Translate one input of `luong translate`: as a stream of lines, as a file, or to JSON."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import cast

from pydantic import TypeAdapter
from tqdm import tqdm

from app.cli.lines import arriving_lines, name_of, open_input
from app.cli.models import open_models
from model.errors import RequestError, SizeError
from model.files.base import InputFile, Limits, Segment
from model.files.content import transcode
from model.files.driver import FileTranslation, Style, extract, languages_of
from model.files.html import declared_encoding
from model.files.registry import HEAD_BYTES, FileFormat, format_of
from model.files.report import Report
from model.files.text import segments_of
from model.formats.glossary_file import read_glossary
from model.layout.grouping import LineGrouper
from model.memory import Approved
from model.options import Format, Options
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.router import LanguageRequest, Router
from model.system.cores import usable_cores

MAX_DOCUMENT_BYTES = 4 * 2**20
"""The limit for markup that is read as one text. Each byte takes some hundreds in memory."""
_MAX_CATALOGUE_BYTES = 64 * 2**20
_LIMITS = dict.fromkeys(("html", "xml"), Limits.at_least(MAX_DOCUMENT_BYTES)) | {
    "po": Limits.at_least(_MAX_CATALOGUE_BYTES)
}
"""The formats that have wider limits here than in the service, which has less memory to spare."""
_PORTION_CHARACTERS = 30_000
"""Enough to keep several cores busy, and little enough for progress to show. Set by judgement."""
_RESULT = TypeAdapter(Result)


class Translation:
    """The models and the options of one run of the command."""

    def __init__(self, arguments: Namespace) -> None:
        self._arguments = arguments
        self._models, self._languages = open_models(arguments)
        self._options = Options(
            beam_size=arguments.beam_size,
            n_best=arguments.n_best,
            alignment=arguments.alignment,
            attention=arguments.attention,
            numbers=arguments.numbers,
            formality=arguments.formality,
            join_lines=arguments.join_lines,
        )
        given = (flag for flag in ("json", "alignment", "attention") if getattr(arguments, flag))
        self._json_flag = next(given, "n_best" if arguments.n_best > 1 else None)
        """A flag that asks for result objects, if there is one."""
        self._approved = Approved.read(arguments.memory, [], self._models.bundles)
        self._read_glossary = cache(read_glossary)

    @cached_property
    def _router(self) -> Router:
        """It loads the models, so it waits until a file has been accepted."""
        return Router(self._models, self._arguments.runtime, self._approved)

    def format_of(self, file: str) -> FileFormat:
        head = b""
        if file != "-" and Path(file).is_file():  # What is read from a pipe would be lost.
            with open_input(file) as stream:
                head = stream.read(HEAD_BYTES)
        return format_of(file, head, self._arguments.format)

    def output(self, file: str, report: Report, *, as_filter: bool) -> Iterator[bytes]:
        """Yield the translation of a file as it is ready, and add its sentences to `report`."""
        format = self.format_of(file)
        if format.name == "text" and (as_filter or self._json_flag):
            yield from self._line_for_line(file, report)
        elif self._json_flag:
            yield self._as_one_text(file, format)
        else:
            yield self._as_a_file(file, format, report)

    def _line_for_line(self, file: str, report: Report) -> Iterator[bytes]:
        """Translate plain text of any length. The first lines that have words settle its style."""
        options, style, line = self._options_for(self._languages), None, 1
        grouper = LineGrouper()
        for lines in arriving_lines(file, self._arguments.encoding):
            if self._json_flag:
                texts = [text.rstrip("\r\n") for text in lines]
                segments = [Segment(text, f"line {n}") for n, text in enumerate(texts, line)]
                line += len(lines)
            else:
                texts = grouper.add(lines) if lines else grouper.flush()
                segments = [*segments_of(texts, line)]
                line += sum(text.count("\n") for text in texts)
            sample = [Segment(text, "") for text in lines]  # Some may be held back yet.
            chosen = style or Style.choose(sample, self._router, self._languages, options)
            if any(segment.has_letters for segment in sample):
                style = chosen
            plan = Plan.for_texts([each.text for each in segments], chosen.route, chosen.options)
            results = plan.run(usable_cores())
            for segment, result in zip(segments, results, strict=True):
                report.add(segment, result)
            yield b"".join(_json(r) if self._json_flag else r.text.encode() for r in results)

    def _as_a_file(self, file: str, format: FileFormat, report: Report) -> bytes:
        limits = _LIMITS.get(format.name, Limits())
        extraction = extract(self._read(file, limits), format)
        options = self._options_for(languages_of(extraction, self._languages, self._models))
        translation = FileTranslation(extraction, self._router, self._languages, options)
        with tqdm(
            desc=Path(file).name,
            total=translation.characters,
            unit=" characters",
            unit_scale=True,
            leave=False,
            disable=None,  # Silent unless standard error is a terminal.
        ) as progress:
            for portion in translation.portions(_PORTION_CHARACTERS):
                translation.accept(portion, portion.plan().run(usable_cores()))
                progress.update(translation.characters_done - progress.n)
        translation.report(report)
        return translation.merge()

    def _as_one_text(self, file: str, format: FileFormat) -> bytes:
        """Return the result object for a whole document of markup."""
        if format.name not in ("html", "xml", "markdown"):
            cause = f"does not go with the format {format.name}, which has no place for it"
            raise RequestError(self._json_flag or "json", cause)
        document = self._read(file, Limits(MAX_DOCUMENT_BYTES))
        declared = None if format.name == "markdown" else declared_encoding(document.data)
        text = transcode(document, declared).data.decode("utf-8-sig")
        options = replace(self._options_for(self._languages), format=cast(Format, format.name))
        plan = Plan.for_texts([text], self._router.for_texts(self._languages), options)
        return _json(*plan.run(usable_cores()))

    def _read(self, file: str, limits: Limits) -> InputFile:
        with open_input(file) as stream:
            data = stream.read(limits.bytes + 1)
        if len(data) > limits.bytes:
            raise SizeError("file", limits.bytes, "bytes")
        return InputFile(name_of(file), data, self._arguments.encoding, limits)

    def _options_for(self, languages: LanguageRequest) -> Options:
        """Return the options with the glossary, whose direction cannot be left to detection."""
        if not self._arguments.glossary:
            return self._options
        manifest = self._models.choose(languages.source, languages.target).manifest
        glossary = self._read_glossary(
            self._arguments.glossary, manifest.source, manifest.target, self._arguments.encoding
        )
        return replace(self._options, glossary=glossary)


def _json(result: Result) -> bytes:
    return _RESULT.dump_json(result, exclude_none=True) + b"\n"
