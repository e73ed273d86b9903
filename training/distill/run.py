"""Run `luong distill`: read the text, load the teacher, and translate chunk by chunk."""

import logging
import os
import re
import time
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from model.bundle import shipped
from model.corpus.entries import CorpusOptions
from model.errors import DataError, RequestError
from model.system.cores import usable_cores
from model.system.extras import require_training
from training.distill.checks import check_translations
from training.distill.output import Output, open_output
from training.distill.sentences import Sentences, describe_counts, read_sentences
from training.distill.target_text import TargetText
from training.distill.teacher import BundleTeacher, Dropped, Teacher

CHUNK_SIZE = 1_000
"""Sentences that are translated, checked and saved together.

A result can depend on the others in its chunk, so a resumed run must cut its chunks in the same
places as an unbroken one.
"""
_REPORT_SECONDS = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Distillation:
    """The arguments of one command."""

    files: Sequence[Path]
    corpus_options: CorpusOptions
    teacher: str
    out: Path | None = None
    beam_size: int = 1
    prefix: str | None = None
    target_text: Sequence[Path] = ()
    drop_unknown_words: bool = False


def distill(job: Distillation) -> None:
    """Write the sound pairs, and log how many sentences were dropped for each reason."""
    corpus_options, languages = (
        job.corpus_options,
        (job.corpus_options.source, job.corpus_options.target),
    )
    with (
        open_output(job.out, [*job.files, *job.target_text], languages) as output,
        read_sentences(job.files, corpus_options) as sentences,
    ):
        target_text = TargetText.read(job.target_text, corpus_options) if job.target_text else None
        teacher = load_teacher(job, target_text)
        settings = {
            "input text": sentences.checksum,
            "language pair": "-".join(languages),
            "teacher or prefix": teacher.checksum,
            "--beam-size": str(job.beam_size),
            "--target-text": target_text.checksum if target_text else "",
            "--drop-unknown-words": str(job.drop_unknown_words),
            "chunk size": str(CHUNK_SIZE),
        }
        output.start(languages, settings)
        known_words = target_text.words() if target_text and job.drop_unknown_words else None
        _translate_remaining(sentences, teacher, known_words, output)
    dropped = describe_counts(sentences.dropped + output.progress.dropped) or "none"
    if not output.progress.pairs:
        raise DataError(f"no pair was sound: dropped {dropped}")
    name = job.out or "standard output"
    log.info("%s: %s pairs; dropped %s", name, f"{output.progress.pairs:,}", dropped)


def load_teacher(job: Distillation, target_text: TargetText | None = None) -> Teacher:
    """Open a shipped name, a folder of either kind, or a model on Hugging Face."""
    name, names = job.teacher, [folder.name for folder in shipped()]
    source, target, threads = job.corpus_options.source, job.corpus_options.target, _threads()
    is_local = name in names or Path(name).is_dir()
    if is_local and not (Path(name) / "config.json").exists():
        if job.prefix is not None:
            raise RequestError("prefix", f"is for T5 and Marian teachers, and {name} is neither")
        return BundleTeacher(name, source, target, job.beam_size, threads)
    if not is_local and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise RequestError(
            "teacher",
            f"{name} is not a folder, a shipped model ({', '.join(names)}), "
            "or a name on Hugging Face such as google-t5/t5-small",
        )
    require_training(f"--teacher {name}", "ctranslate2", "transformers", "torch", extra="distill")
    from training.distill.transformer import TransformerTeacher

    return TransformerTeacher(name, source, target, job.beam_size, threads, job.prefix, target_text)


def _translate_remaining(
    sentences: Sentences, teacher: Teacher, known_words: Set[str] | None, output: Output
) -> None:
    first = done = output.progress.sentences
    verb = f"resuming after {first:,} of" if first else "translating"
    log.info("%s %s sentences", verb, f"{sentences.count:,}")
    began = reported = time.monotonic()
    for chunk in sentences.chunks(CHUNK_SIZE, first):
        results = check_translations(chunk, teacher.translate(chunk), known_words)
        pairs = [(s, t) for s, t in zip(chunk, results, strict=True) if isinstance(t, str)]
        dropped = Counter(each.reason for each in results if isinstance(each, Dropped))
        done += len(chunk)
        output.add(pairs, dropped, finished=done == sentences.count)
        if (now := time.monotonic()) - reported >= _REPORT_SECONDS and done < sentences.count:
            reported = now
            left = timedelta(
                seconds=round((now - began) / (done - first) * (sentences.count - done))
            )
            counts = f"{done:,} of {sentences.count:,} sentences, {output.progress.pairs:,} kept"
            log.info("%d%%: %s, %s left", 100 * done // sentences.count, counts, left)


def _threads() -> int:
    """Return the number of usable cores, or `OMP_NUM_THREADS` if that is fewer."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted), usable_cores()) if re.fullmatch(r"[1-9]\d*", wanted) else usable_cores()
