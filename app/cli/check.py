"""List the suspect pairs of a corpus, worst first, with the words at fault marked."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from pydantic import TypeAdapter
from tqdm import tqdm

from app.cli.arguments import CORPUS, MODEL, add_corpus_options, positive
from app.cli.models import open_models
from app.cli.summary import printable
from model.corpus import CorpusOptions, CorpusPair, languages_in, read_pairs
from model.errors import DataError
from model.languages import language_of
from model.options import Options
from model.pipeline.plan import Plan
from model.results import DOUBTFUL_BELOW, ResultWarning
from model.routing.route import Route
from model.routing.router import LanguageRequest, Router
from model.system.cores import usable_cores
from model.text.spans import Span

SUSPECTS_STATUS, ERROR_STATUS = 1, 2
"""The exit statuses. They are those of `diff` and of most linters."""

_PAIRS_AT_ONCE = 512
"""Set by judgement: it fills batches, and bounds the memory."""
_OPENING, _CLOSING = "⟦", "⟧"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Suspect:
    """A pair to look at. `--json` prints these fields."""

    file: str
    line: int
    unit: str | None
    source_text: str
    target_text: str
    confidence: float
    warnings: list[ResultWarning]


def declare(parser: ArgumentParser) -> None:
    parser.epilog = (
        f"The exit status is 0 if no pair is suspect, {SUSPECTS_STATUS} if some are, and "
        f"{ERROR_STATUS} if the files could not be checked."
    )
    parser.set_defaults(error_status=ERROR_STATUS)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help=CORPUS)
    for flag in ("--source", "--target"):
        parser.add_argument(flag, metavar="LANGUAGE", help="default: as the files say, or detected")
    parser.add_argument("--model", help=f"{MODEL} (default: the shipped one for the languages)")
    parser.add_argument(
        "--below",
        type=positive(float),
        metavar="CONFIDENCE",
        help=f"list only pairs with less (default: under {DOUBTFUL_BELOW}, or with any warning)",
    )
    parser.add_argument("--json", action="store_true", help="one object for each suspect pair")
    add_corpus_options(parser)


def run(arguments: Namespace) -> int:
    route, pairs = _open(arguments)
    suspects, count = list[Suspect](), 0
    with tqdm(desc="checking", unit=" pairs", leave=False, disable=None) as progress:
        while batch := [*islice(pairs, _PAIRS_AT_ONCE)]:
            suspects += _suspects(batch, route, arguments.below)
            count += len(batch)
            progress.update(len(batch))
    as_json = TypeAdapter(Suspect)
    for suspect in sorted(suspects, key=lambda suspect: suspect.confidence):
        if arguments.json:
            sys.stdout.buffer.write(as_json.dump_json(suspect, exclude_none=True) + b"\n")
        else:
            sys.stdout.buffer.write(_describe(suspect).encode())
    sys.stdout.buffer.flush()
    languages = f"{route.source}-{route.target}"
    log.info("suspect: %s of %s pairs (%s)", f"{len(suspects):,}", f"{count:,}", languages)
    return SUSPECTS_STATUS if suspects else 0


def _open(arguments: Namespace) -> tuple[Route, Iterator[CorpusPair]]:
    """Return the model's route and the pairs. Unapproved ones are checked too."""
    models, request = open_models(arguments)
    named = [tag for tag in map(language_of, arguments.columns or ()) if tag in models.languages]
    for path in arguments.files:
        named += languages_in(path, models.languages, arguments.encoding)
    source, target = min(models.pairs, key=lambda direction: _misfit(direction, named))

    tags = arguments.source or source, arguments.target or target
    options = CorpusOptions.for_tags(*tags, arguments.columns, arguments.encoding, keep_tags=True)
    pairs = read_pairs(arguments.files, options, unapproved=True)
    if not (first := [*islice(pairs, _PAIRS_AT_ONCE)]):
        raise DataError(f"there is no translated pair in {', '.join(map(str, arguments.files))}")
    if named:
        request = LanguageRequest(source, target, request.model)
    sample = "\n".join(pair.source for pair in first), "\n".join(pair.target for pair in first)
    return Router(models).for_pairs(request)(sample), chain(first, pairs)


def _misfit(direction: tuple[str, str], named: Sequence[str]) -> tuple[int, bool, int]:
    """Rank a direction by the languages that the files name.

    They name their source first. One that names a single language, as a catalogue does, means its
    target.
    """
    source, target = direction
    position = named.index(source) if source in named else len(named)
    return len({source, target} - set(named)), target not in named, position


def _suspects(pairs: Sequence[CorpusPair], route: Route, below: float | None) -> Iterator[Suspect]:
    texts = [(pair.source, pair.target) for pair in pairs]
    plan = Plan.for_pairs(texts, lambda _: route, Options(alignment=True))
    for pair, result in zip(pairs, plan.run(usable_cores()), strict=True):
        if result.confidence < (below or DOUBTFUL_BELOW) or (result.warnings and not below):
            place = str(pair.path), pair.line, pair.unit or None
            yield Suspect(*place, pair.source, pair.target, result.confidence, result.warnings)


def _describe(suspect: Suspect) -> str:
    unit = f" ({suspect.unit})" if suspect.unit else ""
    kinds = dict.fromkeys(warning.kind for warning in suspect.warnings)
    reasons = ", ".join([f"confidence {suspect.confidence:.2f}", *kinds])
    lines = (
        f"{suspect.file}:{suspect.line}{unit}: {reasons}",
        _marked(suspect.source_text, (warning.source_span for warning in suspect.warnings)),
        _marked(suspect.target_text, (warning.target_span for warning in suspect.warnings)),
    )
    return "\n  ".join(map(printable, lines)) + "\n"


def _marked(text: str, spans: Iterable[Span | None]) -> str:
    """Put brackets around the spans, but around no character twice."""
    parts, read = list[str](), 0
    for start, end in sorted(filter(None, spans)):
        if end > read:
            parts += text[read:start], _OPENING, text[max(start, read) : end], _CLOSING
            read = end
    return "".join(parts) + text[read:]
