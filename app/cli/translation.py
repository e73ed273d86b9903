"""Translate one input of `luong translate`: as a stream of lines, as a file, or to JSON."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import cast

from pydantic import TypeAdapter
from tqdm import tqdm

from app.cli.documents import read_document
from app.cli.lines import arriving_lines, open_input
from app.cli.models import open_models
from model.errors import RequestError, SizeError
from model.files.base import Limits, Segment
from model.files.content import transcode
from model.files.driver import FileSettings, FileTranslation, extract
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
from model.routing.models import ModelSet
from model.routing.router import Router
from model.system.cores import usable_cores
from model.text.glossary import Glossary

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
        path = arguments.glossary
        glossary = _glossary_for_pair(path, self._models, arguments) if path else None
        self._options = Options(
            beam_size=arguments.beam_size,
            n_best=arguments.n_best,
            alignment=arguments.alignment,
            attention=arguments.attention,
            glossary=glossary,
            numbers=arguments.numbers,
            formality=arguments.formality,
            join_lines=arguments.join_lines,
        )
        given = (flag for flag in ("json", "alignment", "attention") if getattr(arguments, flag))
        self._json_flag = next(given, "n_best" if arguments.n_best > 1 else None)
        """A flag that asks for result objects, if there is one."""
        for_both_directions = [path] if path and not glossary else []
        self._approved = Approved.read(
            arguments.memory, for_both_directions, self._models.bundles, arguments.encoding
        )

    @cached_property
    def _router(self) -> Router:
        """Made on first use, so that a file can be refused before the models are loaded."""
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
            yield from self._as_a_stream(file, report)
        elif self._json_flag:
            yield self._as_one_text(file, format)
        else:
            yield self._as_a_file(file, format, report)

    def _as_a_stream(self, file: str, report: Report) -> Iterator[bytes]:
        """Translate plain text of any length. Its first lines with words set the direction."""
        options, settings, line = self._options, None, 1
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
            chosen = settings or FileSettings.choose(sample, self._router, self._languages, options)
            if any(segment.has_letters for segment in sample):
                settings = chosen
            plan = Plan.for_texts([each.text for each in segments], chosen.route, chosen.options)
            results = plan.run(usable_cores())
            for segment, result in zip(segments, results, strict=True):
                report.add(segment, result)
            yield b"".join(_json(r) if self._json_flag else r.text.encode() for r in results)

    def _as_a_file(self, file: str, format: FileFormat, report: Report) -> bytes:
        limits = _LIMITS.get(format.name, Limits())
        try:
            extraction = extract(read_document(file, limits, self._arguments), format)
        except SizeError as error:
            if format.name != "text":
                raise
            advice = "plain text of any length can go to standard output, without --out"
            raise RequestError("file", f"{error}; {advice}") from error
        translation = FileTranslation(extraction, self._router, self._languages, self._options)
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
        document = read_document(file, Limits(MAX_DOCUMENT_BYTES), self._arguments)
        declared = None if format.name == "markdown" else declared_encoding(document.data)
        text = transcode(document, declared).data.decode("utf-8-sig")
        options = replace(self._options, format=cast(Format, format.name))
        plan = Plan.for_texts([text], self._router.for_texts(self._languages), options)
        return _json(*plan.run(usable_cores()))


def _glossary_for_pair(path: Path, models: ModelSet, arguments: Namespace) -> Glossary | None:
    """Read a glossary in the direction of the flags. Return None if they leave that open."""
    try:
        manifest = models.choose(arguments.source, arguments.target).manifest
    except RequestError:
        return None
    return read_glossary(path, manifest.source, manifest.target, arguments.encoding)


def _json(result: Result) -> bytes:
    return _RESULT.dump_json(result, exclude_none=True) + b"\n"
