"""Tell the user of `luong translate` what came from the memory, and which sentences to check."""

import logging
import textwrap
from collections.abc import Mapping

from model.files.report import NotableSentence, Report

_EXCERPT_CHARACTERS = 80

log = logging.getLogger(__name__)


def summarise(reports: Mapping[str, Report], *, always: bool) -> None:
    """Log each file's report, and their total. Unless `always`, only what is worth a look."""
    for name, report in reports.items():
        if always or report.doubtful or report.from_memory or report.in_target_language:
            direction = f" ({'-'.join(report.direction)})" if report.direction else ""
            log.info("%s%s: %s", printable(name), direction, _counts(report))
        for doubt in report.doubts:
            log.info("  %s", _describe(doubt))
        if report.doubtful > len(report.doubts) > 0:
            log.info("  and %d more; --doubts lists more", report.doubtful - len(report.doubts))
        if copied := report.in_target_language:
            log.warning("  texts already in the target language: %d; they are unchanged", copied)
    if len(reports) > 1:
        total = Report(
            sentences=sum(report.sentences for report in reports.values()),
            from_memory=sum(report.from_memory for report in reports.values()),
            doubtful=sum(report.doubtful for report in reports.values()),
        )
        log.info("%d files: %s", len(reports), _counts(total))


def _counts(report: Report) -> str:
    sentences = counted(report.sentences, "sentence")
    return f"{sentences}, {report.from_memory:,} from the memory, {report.doubtful:,} doubtful"


def _describe(doubt: NotableSentence) -> str:
    reasons = ", ".join([f"confidence {doubt.confidence:.2f}", *doubt.warnings])
    text = printable(doubt.translation)
    excerpt = textwrap.wrap(text, _EXCERPT_CHARACTERS, max_lines=1, placeholder=" …")
    return f"{printable(doubt.location)} ({reasons}): {''.join(excerpt)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """Return text on one line, without the characters that a terminal would take for commands."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
