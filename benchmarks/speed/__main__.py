"""Time the service through HTTP, beside the peer as a bare library. For Linux, with two idle cores.

    python -m benchmarks.speed FILE [--model en-de] [--chart speed.svg] [--only PART...]

FILE is a test set with English first. The systems take turns within each round, and each figure is
the median round's. The service has no cache.
"""

import argparse
import asyncio
import html
import json
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.speed.chart import draw_chart
from benchmarks.speed.client import Reply, Served, serving
from benchmarks.speed.load import OVERLOAD, overload
from benchmarks.speed.peer import Peer, Sentence
from benchmarks.speed.shares import shares
from model.bundle import Bundle, shipped
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.decoding.beam import NO_PRUNING
from model.options import Options
from model.text.annotations.markers import without_annotations
from model.translator import Translator
from training.evaluation.scores import score_texts, translate_all
from training.export.graphs import export

SENTENCES, SINGLES, CLIENTS = 500, 150, 32
PARTS = "ratios", "greedy", "shares", "workers", "document", "load", "quality"


class Bench:
    """The benchmark. Each name in `PARTS` is a method that measures and prints one part."""

    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch = arguments, scratch
        self.bundle = Bundle.open(arguments.model)
        source, target = self.bundle.manifest.source, self.bundle.manifest.target
        layout = CorpusOptions(
            source, target, sorted((source, target), key=lambda each: each != "en")
        )
        self.pairs = Corpus((arguments.file,), layout).pairs
        self.texts = [text for text, _ in self.pairs[:: max(1, len(self.pairs) // SENTENCES)]]
        self.fields = {"source": source, "target": target}
        self.models = [
            arguments.model,
            *(m.name for m in shipped() if m.name != f"{source}-{target}"),
        ]
        self.core, self.other = sorted(os.sched_getaffinity(0))[:2]
        os.sched_setaffinity(0, [self.other])

    @cached_property
    def translator(self) -> Translator:
        return Translator.load(self.bundle)

    def requests(self, size: int, texts: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Return request bodies of `size` texts each."""
        texts = texts or self.texts
        return [self.fields | {"text": texts[n : n + size]} for n in range(0, len(texts), size)]

    def rounds(self, *timers: Callable[[], float]) -> list[float]:
        """Run the timers in turn for some rounds, and return the median seconds of each."""
        times = [[timer() for timer in timers] for _ in range(self.arguments.rounds)]
        return [median(own) for own in zip(*times, strict=True)]

    def ratios(self, served: Served) -> None:
        speeds = self._compare(served, beam_size=4)
        if self.arguments.chart:
            draw_chart(speeds, self.arguments.chart)

    def greedy(self, served: Served) -> None:
        self._compare(served, beam_size=1)

    def _compare(self, served: Served, beam_size: int) -> dict[str, tuple[float, float]]:
        """Print our rates beside the peer's, and return both for lists and for single sentences."""
        texts, few, peer = self.texts, self.texts[:SINGLES], Peer(self.scratch, beam_size)
        whole, singles = self._peers_input
        latencies: list[float] = []
        theirs: list[float] = []

        def run(size: int, texts: Sequence[str], clients: int = 1) -> tuple[float, list[Reply]]:
            requests = [each | {"beam_size": beam_size} for each in self.requests(size, texts)]
            return served.run(requests, clients)

        def one_by_one() -> float:
            seconds, replies = run(1, few)
            latencies.extend(reply.seconds for reply in replies)
            return seconds

        def peer_one_by_one() -> float:
            theirs.extend(map(peer.seconds, singles))
            return sum(theirs[-len(singles) :])

        in_list, peer_list, alone, peer_alone, crowd = self.rounds(
            lambda: run(len(texts), texts)[0],
            lambda: peer.seconds(whole),
            one_by_one,
            peer_one_by_one,
            lambda: run(1, texts, CLIENTS)[0],
        )
        speeds = {
            "Lists of sentences": (_words(texts) / in_list, _words(texts) / peer_list),
            "One sentence at a time": (_words(few) / alone, _words(few) / peer_alone),
        }
        print(f"At beam {beam_size}")
        for name, (ours, other) in speeds.items():
            print(f"{name}: {ours:,.0f} words/s, the peer {other:,.0f}: {ours / other:.2f} times")
        for name, times in (("latency", latencies), ("the peer's", theirs)):
            middle, late = 1000 * np.percentile(times, [50, 99])
            print(f"  {name}: median {middle:.1f} ms, 99th percentile {late:.1f} ms")
        crowded = _words(texts) / crowd
        print(f"{CLIENTS} clients: {crowded:,.0f} words/s, {in_list / crowd:.0%} of lists")
        return speeds

    def shares(self, served: Served) -> None:
        for name, size in (("lists", SINGLES), ("one at a time", 1)):
            requests = self.requests(size, self.texts[:SINGLES])
            texts = [request["text"] for request in requests]
            rounds = [(served.run(requests)[0], shares(self.translator, texts)) for _ in range(5)]
            parts = min((own for _, own in rounds), key=lambda own: sum(own.values()))
            rest = min(seconds for seconds, _ in rounds) - sum(parts.values())
            parts["HTTP and scheduling"] = max(0, rest)
            listed = (f"{part} {own / sum(parts.values()):.0%}" for part, own in parts.items())
            print(f"time, {name}:", ", ".join(listed))

    @cached_property
    def _peers_input(self) -> tuple[list[Sentence], list[list[Sentence]]]:
        """The list, and each single text: in pieces, without hints, and with a length to write."""
        model = Translator.load(Bundle.open(self.arguments.lengths_of or self.arguments.model))
        own_jobs = [model.read([text], Options()).jobs().get(model, []) for text in self.texts]
        found = iter(model.search([*chain.from_iterable(own_jobs)], Options().search))
        by_text = [
            [Sentence(without_annotations(job.source), len(next(found)[0].pieces)) for job in jobs]
            for jobs in own_jobs
        ]
        return [*chain.from_iterable(by_text)], by_text[:SINGLES]

    def workers(self, served: Served) -> None:
        requests = self.requests(20) * 2  # Four of these fit in the queue of a slow core too.

        async def on_both(*services: Served) -> None:
            waiting = iter(requests)
            await asyncio.gather(*(each.ask(waiting) for each in services * 2))

        def apart() -> float:
            began = time.perf_counter()
            asyncio.run(on_both(served, other))
            return time.perf_counter() - began

        with (
            serving([self.core, self.other], self.models) as two,
            serving([self.other], self.models) as other,
        ):
            for each in (two, other):
                each.run(requests[:8], 4)
            one, both, separate = self.rounds(
                lambda: served.run(requests, 4)[0], lambda: two.run(requests, 4)[0], apart
            )
        print(f"two workers on two cores: {one / both:.2f} times one")
        print(f"two separate services on two cores: {one / separate:.2f} times one")

    def document(self, served: Served) -> None:
        def paragraph(text: str) -> str:
            first, *middle, last = html.escape(f"{text} ").split(" ", 4)
            return f"<p>{first} <b>{' '.join(middle)}</b> {last}</p>\n"

        def seconds(times: int) -> float:
            page = "".join(map(paragraph, self.texts[:100])) * times
            request = self.fields | {"text": page, "format": "html", "alignment": True}
            return served.run([request])[0]

        short, long = self.rounds(partial(seconds, 1), partial(seconds, 10))
        print(f"ten times the text, with markup and links: {long / short:.1f} times the time")

    def load(self, served: Served) -> None:
        for size in (10, 1):
            requests = self.requests(size)
            capacity = len(requests) * 2 / served.run(requests * 2, CLIENTS)[0]
            outcome = asyncio.run(overload(served, requests, capacity))
            print(
                f"{OVERLOAD} times capacity, {OVERLOAD * capacity:.0f} requests a second, "
                f"sentences a request: {size}: {outcome.kept:.0%} kept; "
                f"429 in {outcome.refusal_ms:.0f} ms (median); /health in {outcome.health_ms:.0f} "
                "ms (99th percentile); {:.0f} MB, then {:.0f}".format(*outcome.megabytes)
            )

    def quality(self, served: Served) -> None:
        def bleu(texts: Sequence[str]) -> float:
            return score_texts(texts, self.pairs, self.fields["target"], "", "")[0].value

        def results(texts: Sequence[str], **fields: int) -> list[dict[str, Any]]:
            replies = served.run([each | fields for each in self.requests(500, texts)])[1]
            return [each for reply in replies for each in json.loads(reply.body)["translations"]]

        sources = [source for source, _ in self.pairs]
        for beam in (4, 1):
            texts = [each["text"] for each in results(sources, beam_size=beam)]
            print(f"BLEU as served, beam {beam}: {bleu(texts):.2f}")
        three = [len(each["alternatives"]) == 3 for each in results(self.texts, n_best=4)]
        print(f"n_best 4 gives three alternatives: {np.mean(three):.1%}")
        plain = Translator.load(export(self.bundle, self.scratch / "plain", {"onnx": "float32"}))
        os.sched_setaffinity(0, [self.core, self.other])
        texts = translate_all(replace(plain, pruning=NO_PRUNING), self.pairs, Options(), threads=2)
        print(f"BLEU in float32, with nothing pruned: {bleu(texts):.2f}")


def _words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--lengths-of", help="a model whose translations set the peer's lengths")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    cpu = Path("/proc/cpuinfo").read_text()
    name = next((line for line in cpu.splitlines() if line.startswith("model name")), ": unnamed")
    print(f"CPU:{name.partition(':')[2]}, {'with' if 'vnni' in cpu else 'without'} VNNI")
    print("The peer has random weights, reads no hints, and writes as many pieces as a real model.")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        with serving([bench.core], bench.models) as served:
            print(f"ready in {served.ready_after:.2f} s, with {served.megabytes:.0f} MB resident")
            served.run(bench.requests(100, bench.texts[:100]))
            for part in arguments.only:
                getattr(bench, part)(served)
                print(f"  peak so far: {served.peak_megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
