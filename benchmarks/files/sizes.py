"""Measure a file's CPU time and memory, on one core."""

import multiprocessing
import random
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.files.documents import document, sentences_of
from model.bundle import open_all
from model.files.base import MAX_BYTES, MAX_CHARACTERS, InputFile
from model.files.driver import FileTranslation, extract, memory_needed
from model.files.registry import FORMATS
from model.options import Options
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router
from model.system.malloc import release_free_pages

_EN_DE = LanguageRequest("en", "de")
_MIB = 2**20


def scale(sentences: Sequence[str], formats: Sequence[str], characters: int) -> None:
    """Print what a document costs, against one of a tenth of its size and against its pipeline.

    The small document has every tenth sentence of the large one, so that they are equally hard.
    """
    router = Router(ModelSet(open_all(["en-de"])))
    large = sentences_of(sentences, characters)
    print("| format | a tenth, s | whole, s | times as long | extracting and merging add |")
    print("|---|--:|--:|--:|--:|")
    for format in formats:
        _seconds(router, format, large[:10])  # It imports the parser.
        tenths = [sum(_seconds(router, format, large[start::10])) for start in range(3)]
        share = sum(len(text) for start in range(3) for text in large[start::10])
        tenth = sum(tenths) * sum(map(len, large)) / share / 10
        file, pipeline = _seconds(router, format, large)
        whole = file + pipeline
        figures = f"{tenth:.2f}", f"{whole:.2f}", f"{whole / tenth:.1f}", f"{file / pipeline:.1%}"
        print("|", " | ".join([format, *figures]), "|", flush=True)


def _seconds(router: Router, format: str, sentences: Sequence[str]) -> tuple[float, float]:
    """Return the CPU time of extracting and merging, and that of the pipeline between them."""
    file = InputFile(format, document(format, sentences))
    began = time.process_time()
    extraction = extract(file, FORMATS[format])
    extracted = time.process_time()
    translation = FileTranslation(extraction, router, _EN_DE, Options())
    for portion in translation.portions():
        translation.accept(portion, portion.plan().run())
    translated = time.process_time()
    translation.merge()
    return extracted - began + time.process_time() - translated, translated - extracted


def memory(sentences: Sequence[str], formats: Sequence[str]) -> None:
    """Print how far a file at the limits raises the resident memory of a new process, on Linux."""
    large = sentences_of(sentences, MAX_CHARACTERS * 99 // 100)
    pictures = {"media/picture.png": random.Random(0).randbytes(MAX_BYTES - _MIB)}
    print("| format | file, MiB | peak beside it, MiB | `memory_needed`, MiB |\n|---|--:|--:|--:|")
    for format in formats:
        file = InputFile(format, document(format, large, pictures))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            peak = process.submit(_peak, file).result()
        sizes = len(file.data), peak, memory_needed(file, FORMATS[format])
        print(f"| {format} |", *(f"{size / _MIB:.0f} |" for size in sizes), flush=True)


def _peak(file: InputFile) -> int:
    """Take a file through the pipeline. No network runs, so its sentences are copied."""
    router = Router(ModelSet(open_all(["en-de"])))
    _seconds(router, file.name, ["The door is open."])
    release_free_pages()
    Path("/proc/self/clear_refs").write_text("5")  # It resets this process's peak.
    idle = _peak_so_far()
    translation = FileTranslation(extract(file, FORMATS[file.name]), router, _EN_DE, Options())
    for portion in translation.portions():
        plan = portion.plan()
        results = plan.finish({model: [[]] * len(jobs) for model, jobs in plan.jobs().items()})
        translation.accept(portion, results)
    translation.merge()
    return _peak_so_far() - idle


def _peak_so_far() -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024
