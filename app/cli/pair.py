"""Make a translation memory of a document and its translation, by pairing their sentences."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from app import __version__
from app.cli.arguments import MODEL
from app.cli.documents import add_reading_options, naming, read_document, write_document
from app.cli.models import open_models
from app.cli.summary import counted
from model.corpus.entries import Pair
from model.errors import DataError, RequestError
from model.files.base import Limits, Segment
from model.files.driver import extract
from model.files.registry import format_of
from model.options import Options
from model.pairing.documents import Block, pair_documents
from model.pairing.writing import tmx_lines, tsv_lines
from model.pipeline.source import SourceText
from model.routing.models import AUTO
from model.routing.route import UNKNOWN, Route
from model.routing.router import LanguageRequest, Router
from model.text.spans import EMBEDDED

LIMITS = Limits(bytes=2**30, characters=200_000_000, segments=5_000_000, segment_characters=10**7)
"""Set by judgement, far above any book. Time and memory are linear up to them."""
_SUFFIXES = ".tmx", ".tsv"
_SAMPLE_SEGMENTS, _SAMPLE_CHARACTERS = 100, 200
"""So many characters of so many segments show a document's language. Fewer are not relied on."""

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.epilog = "A sentence with no counterpart is written with an empty side."
    document = "any file that luong translate reads"
    parser.add_argument("document", type=Path, metavar="SOURCE", help=document)
    parser.add_argument("translation", type=Path, metavar="TARGET", help="its translation")
    parser.add_argument("--source", metavar="LANGUAGE", help="default: detected")
    parser.add_argument("--target", metavar="LANGUAGE")
    parser.add_argument("--model", help=f"{MODEL} (default: the shipped one for the languages)")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=".tmx or .tsv (default: TSV on standard output)"
    )
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    paths, out = (arguments.document, arguments.translation), arguments.out
    if out and out.suffix.lower() not in _SUFFIXES:
        raise RequestError("out", f"must end in {' or '.join(_SUFFIXES)}")
    if out and out.resolve() in (path.resolve() for path in paths):
        raise RequestError("out", "is one of the documents")
    models, languages = open_models(arguments)
    source, target = (_segments(path, arguments) for path in paths)
    router, samples = Router(models), (_sample(source), _sample(target))
    route = router.for_pairs(languages)(samples)
    for path, sample, language in zip(paths, samples, (route.source, route.target), strict=True):
        _check_language(path, sample, language, router)

    reverse = Route(route.model, route.target, route.source)
    pairs = pair_documents(
        _blocks(source, route, arguments.join_lines),
        _blocks(target, reverse, arguments.join_lines),
        route.model,
    )
    counts: Counter[tuple[bool, bool]] = Counter()
    _write(_tallied(pairs, counts), route, out)
    paired, only_source, only_target = counts[True, True], counts[True, False], counts[False, True]
    log.info(
        "%s; without a counterpart: %s of %s, and %s of %s",
        *(
            counted(paired, "pair"),
            counted(only_source, "sentence"),
            paths[0],
            f"{only_target:,}",
            paths[1],
        ),
    )
    if paired < min(only_source, only_target):
        log.warning("Most sentences are unmatched. Is the one file a translation of the other?")


def _segments(path: Path, arguments: Namespace) -> Sequence[Segment]:
    with naming(str(path)):
        file = read_document(str(path), LIMITS, arguments)
        segments = extract(file, format_of(file.name, file.data, arguments.format)).segments
    if not _sample(segments):
        raise DataError(f"{path} has no text")
    return segments


def _sample(segments: Sequence[Segment]) -> str:
    """Return some text from all over a document, on one line."""
    texts = (segment.without_tags(segment.text) for segment in segments)
    worded = [text[:_SAMPLE_CHARACTERS] for text in texts if any(map(str.isalpha, text))]
    return " ".join(" ".join(worded[:: len(worded) // _SAMPLE_SEGMENTS + 1]).split())


def _check_language(path: Path, sample: str, language: str, router: Router) -> None:
    """Refuse a document that is plainly in another language, which would mislabel the memory."""
    found = router.for_texts(LanguageRequest(AUTO))(sample).source
    if found != language and len(sample) >= _SAMPLE_CHARACTERS:
        seen = "a language that no model has" if found == UNKNOWN else found
        raise DataError(f"{path} seems to be in {seen}, where {language} is expected")


def _blocks(segments: Iterable[Segment], route: Route, join_lines: bool) -> Iterator[Block]:
    """Yield each segment's plain text as translation reads it, so that the memory will match."""
    for segment in segments:
        options = Options(format=segment.format, tags=segment.tags, join_lines=join_lines)
        source = SourceText.parse(segment.text, options, lambda _: route)
        yield Block(source.plain, _embedded(segment, source))


def _embedded(segment: Segment, source: SourceText) -> dict[int, str]:
    """Return what each embedded element holds, by its offset, so that its copy can be found."""
    if not (source.markup and EMBEDDED in source.plain):
        return {}
    markup = source.markup
    offsets = [at for at, character in enumerate(markup.plain) if character == EMBEDDED]
    if len(segment.embedded) == len(offsets):
        return dict(zip(offsets, segment.embedded, strict=True))
    return {
        at: segment.without_tags(markup.text[slice(*markup.span(at, at + 1))]) for at in offsets
    }


def _tallied(pairs: Iterable[Pair], counts: Counter[tuple[bool, bool]]) -> Iterator[Pair]:
    """Pass the pairs on, and count them by which of their sides have text."""
    for source, target in pairs:
        counts[bool(source), bool(target)] += 1
        yield source, target


def _write(pairs: Iterable[Pair], route: Route, out: Path | None) -> None:
    is_tmx = out and out.suffix.lower() == ".tmx"
    languages = route.source, route.target
    lines = map(
        str.encode, tmx_lines(pairs, languages, __version__) if is_tmx else tsv_lines(pairs)
    )
    if out:
        write_document(out, lines)
    else:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
