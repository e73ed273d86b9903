"""Measure a file's CPU time and memory, on one core."""

import math
import multiprocessing
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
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

    The same sentences make the large document and ten small ones. The two sides take turns, so that
    a machine whose speed drifts slows both alike.
    """
    router = Router(ModelSet(open_all(["en-de"])))
    large = sentences_of(sentences, characters)
    size = math.ceil(len(large) / 10)
    print("| format | a tenth, s | whole, s | times as long | extracting and merging add |")
    print("|---|--:|--:|--:|--:|")
    for format in formats:
        list(_stages(router, format, large[:10]))  # It imports the parser.
        tenths = (
            _stages(router, format, large[at : at + size]) for at in range(0, len(large), size)
        )
        sides = _stages(router, format, large), chain.from_iterable(tenths)
        seconds: list[dict[str, float]] = [defaultdict(float), defaultdict(float)]
        running = {0, 1}
        while running:
            behind = min(running, key=lambda side: sum(seconds[side].values()))
            if stage := next(sides[behind], None):
                seconds[behind][stage[0]] += stage[1]
            else:
                running.remove(behind)
        whole, tenth = sum(seconds[0].values()), sum(seconds[1].values()) / 10
        added = seconds[0]["file"] / seconds[0]["pipeline"]
        figures = f"{tenth:.2f}", f"{whole:.1f}", f"{whole / tenth:.1f}", f"{added:.1%}"
        print("|", " | ".join([format, *figures]), "|", flush=True)


def _stages(router: Router, format: str, sentences: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Translate a document step by step, and yield the kind and the CPU time of each step."""
    file = InputFile(format, document(format, sentences))
    began = time.process_time()
    translation = FileTranslation(extract(file, FORMATS[format]), router, _EN_DE, Options())
    portions = [*translation.portions()]
    yield "file", time.process_time() - began
    for portion in portions:
        began = time.process_time()
        translation.accept(portion, portion.plan().run())
        yield "pipeline", time.process_time() - began
    began = time.process_time()
    translation.merge()
    yield "file", time.process_time() - began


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
    list(_stages(router, file.name, ["The door is open."]))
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
