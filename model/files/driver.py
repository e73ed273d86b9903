"""Take a file's segments through the pipeline in portions, and merge their results.

The caller runs each portion's `Plan`. So the service can put a large file on its scheduler bit by
bit, between other requests, and only one portion's tokens and hypotheses are held at a time:

    translation = FileTranslation(extract(file, format), router, languages, options)
    for portion in translation.portions():
        translation.accept(portion, portion.plan().run())
    data = translation.merge()
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from model.errors import RequestError, SizeError
from model.files.archive import MAX_MARKUP_BYTES, markup_bytes
from model.files.base import Extraction, InputFile, Segment
from model.files.registry import FileFormat
from model.files.report import NotableSentence, Report, notable_sentences
from model.languages import language_of
from model.markup import TagRules
from model.options import Format, Options
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.models import AUTO, ModelSet
from model.routing.router import FileRouter, LanguageRequest, Router

PORTION_CHARACTERS = 10_000
"""About a hundred sentences: enough to fill the batches, and about a second of one core."""
_CHARACTERS_PER_SEGMENT = 20
"""What a segment is charged beside its text, so that a portion of tiny ones is bounded too."""
_SAMPLE_CHARACTERS = 50_000
"""About how much of a file settles its direction and its formality. Set by judgement."""

# For `memory_needed`, rounded up from what `python -m benchmarks.files memory` measures.
_COPIES, _COPIES_OF_MARKUP = 6, 2
"""Of a text file. A string may take four bytes a character, but markup is read as bytes."""
_BYTES_PER_SEGMENT, _BYTES_PER_CHARACTER = 800, 25
_BYTES_PER_MARKUP_BYTE = 20


def extract(file: InputFile, format: FileFormat) -> Extraction:
    """Read a file's segments. Refuse a file that is over a limit, before anything is translated."""
    limits = file.limits
    if len(file.data) > limits.bytes:
        raise SizeError("file", limits.bytes, "bytes")
    extraction = format.extract(file)
    limits.check(segments=len(extraction.segments), characters=extraction.characters)
    for segment in extraction.segments:
        if len(segment.text) > limits.segment_characters:
            unit = f"characters in one paragraph or string ({segment.location})"
            raise SizeError("file", limits.segment_characters, unit)
    return extraction


def memory_needed(file: InputFile, format: FileFormat, extraction: Extraction | None = None) -> int:
    """Estimate the most bytes that a file takes, beside its own data and one portion's `Plan`.

    Until its `extraction` is known, all of its markup may turn out to be text.
    """
    if format.is_archive:
        markup = min(markup_bytes(file.data), MAX_MARKUP_BYTES)
        held = len(file.data) + markup  # The output, and the part that is being read.
    else:
        markup = len(file.data)
        held = markup * (_COPIES_OF_MARKUP if format.name in ("html", "xml", "xliff") else _COPIES)
    if extraction is None:
        return held + min(
            markup * _BYTES_PER_MARKUP_BYTE, file.limits.segments * _BYTES_PER_SEGMENT
        )
    segments, characters = len(extraction.segments), extraction.characters
    return held + segments * _BYTES_PER_SEGMENT + characters * _BYTES_PER_CHARACTER


def languages_of(
    extraction: Extraction, asked: LanguageRequest, models: ModelSet
) -> LanguageRequest:
    """Complete the languages that the user named with those that the file declares.

    A target that contradicts the file's is refused, since the file would then mix two languages.
    """
    if asked.target and extraction.target not in (None, language_of(asked.target)):
        raise RequestError("target", f"is {asked.target}, but the file's is {extraction.target}")
    source = extraction.source if asked.source in (None, AUTO) else None
    target = asked.target or extraction.target or extraction.likely_target
    languages = replace(asked, source=source or asked.source, target=target)
    if languages != asked:
        try:
            models.fitting(languages.source, languages.target, languages.model)
        except RequestError as error:
            raise RequestError("file", f"names its own languages, but {error}") from error
    return languages


@dataclass(frozen=True, slots=True)
class FileSettings:
    """The direction and the options, with one formality, that all of a file's segments share."""

    route: FileRouter
    options: Options

    @classmethod
    def choose(
        cls,
        segments: Sequence[Segment],
        router: Router,
        languages: LanguageRequest,
        options: Options,
    ) -> "FileSettings":
        """Settle what the user left open, by a sample that is spread evenly over the segments.

        Where sentences come from a memory, the others address the reader as those do.
        """
        step = sum(len(segment.text) for segment in segments) // _SAMPLE_CHARACTERS + 1
        worded = [segment for segment in segments if segment.has_letters]
        sample = [segment.without_tags(segment.text) for segment in worded[::step]]
        route = router.for_file(languages, sample)
        classifier = route.direction.model.vocabulary.formality
        if classifier and not options.formality:
            way = route.direction
            approved = way.approved and way.approved.address_for(sample, way.source, way.target)
            options = replace(options, formality=approved or classifier.choose(" ".join(sample)))
        return cls(route, options)


@dataclass(frozen=True, slots=True)
class Portion:
    """Texts that are translated together, with the same options."""

    texts: list[str]
    indices: list[list[int]]
    """For each text, the segments that have it. A text that repeats is translated once."""
    route: FileRouter
    options: Options

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    def plan(self, max_sentences: int | None = None) -> Plan:
        try:
            return Plan.for_texts(self.texts, self.route, self.options, max_sentences)
        except RequestError as error:
            if error.field == "text":
                error.field, error.index = "file", None
            raise


class FileTranslation:
    """A file on its way through the pipeline."""

    def __init__(
        self, extraction: Extraction, router: Router, languages: LanguageRequest, options: Options
    ) -> None:
        languages = languages_of(extraction, languages, router.models)
        self._extraction = extraction
        self._settings = FileSettings.choose(extraction.segments, router, languages, options)
        self._results: dict[int, Result] = {}
        self.direction = self._settings.route.direction
        self.characters = extraction.characters
        """How much text there is to translate, without its markup."""
        self.characters_done = 0

    def portions(self, size: int = PORTION_CHARACTERS) -> Iterator[Portion]:
        return portions_of(self._extraction.segments, self._settings, size)

    def accept(self, portion: Portion, results: Sequence[Result]) -> None:
        """Take the results of a portion's plan."""
        for indices, result in zip(portion.indices, results, strict=True):
            self._results |= dict.fromkeys(indices, result)
            self.characters_done += len(indices) * self._extraction.segments[indices[0]].characters

    def merge(self) -> bytes:
        """Return the translated file, once the results of all portions have been accepted."""
        results = [self._results[index] for index in range(len(self._extraction.segments))]
        return self._extraction.merge(results, self.direction.target)

    def report(self, report: Report) -> Report:
        """Add the file's sentences to a report, and return it."""
        for index, segment in enumerate(self._extraction.segments):
            report.add(segment, self._results[index])
        return report

    def notable_sentences(self) -> Iterator[NotableSentence]:
        """Yield the sentences that are doubtful or came from the memory, in the file's order."""
        for index, segment in enumerate(self._extraction.segments):
            yield from notable_sentences(segment, self._results[index])


def portions_of(
    segments: Sequence[Segment], settings: FileSettings, size: int
) -> Iterator[Portion]:
    """Group segments by the options that they need, into portions of about `size` characters."""
    groups: dict[tuple[Format, TagRules], dict[str, list[int]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for index, segment in enumerate(segments):
        groups[segment.format, segment.tags][segment.text].append(index)
    for (format, tags), indices_by_text in groups.items():
        options = replace(
            settings.options,
            format=format,
            tags=tags,
            alignment=False,
            attention=False,
            n_best=1,
            offset_unit="codepoint",
        )
        portion, room = Portion([], [], settings.route, options), size
        for text, indices in indices_by_text.items():
            cost = len(text) + _CHARACTERS_PER_SEGMENT
            if cost > room and portion.texts:
                yield portion
                portion, room = Portion([], [], settings.route, options), size
            portion.texts.append(text)
            portion.indices.append(indices)
            room -= cost
        yield portion
