"""Train the paper's ladder on Multi30k, and print a table of it.

    python -m benchmarks.ladder DATA OUT

DATA has train, valid and test, English first. OUT gets the models, and `attention.png`. Run it
again to resume, or to score once more.
"""

import argparse
import math
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from benchmarks.ladder.heat_maps import draw_heat_maps
from benchmarks.ladder.rungs import EN_DE, MEMBERS, RUNGS, Rung
from benchmarks.ladder.window import print_window_costs
from model.bundle import Bundle
from model.corpus.entries import Pair
from model.corpus.find import find_corpora
from model.decoding.jobs import Job
from model.decoding.options import SearchOptions
from model.options import Options
from model.system.cores import usable_cores
from model.translator import Translator
from training.data.encoding import encode_pairs
from training.evaluation.ensemble import load_ensemble
from training.evaluation.scores import score_texts, translate_all

STEPS = 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    data, out = arguments.data, arguments.out
    out.mkdir(parents=True, exist_ok=True)
    left = [rung for rung in RUNGS if not (out / rung.name / "manifest.json").exists()]
    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        list(pool.map(Rung.train, left, repeat(data), repeat(out), repeat(arguments.steps)))

    torch.set_num_threads(1)
    [test] = find_corpora(data.glob("test.*"), EN_DE)
    pairs = sorted(test.pairs, key=lambda pair: len(pair[0].split()))
    thirds = np.array_split(np.arange(len(pairs)), 3)
    spans = ("-".join(str(len(pairs[n][0].split())) for n in third[[0, -1]]) for third in thirds)
    print("| | perplexity | BLEU |", *(f"{span} words |" for span in spans), "words/s |")
    bundles = {rung.name: Bundle.open(out / rung.name) for rung in RUNGS}
    for name, bundle in bundles.items():
        print(_row(name, [bundle], pairs, thirds), flush=True)
    print(_row("ensemble", [bundles[rung.name] for rung in MEMBERS], pairs, thirds))
    shown = "global-general", "local-m-general", "local-p-general"
    draw_heat_maps([bundles[name] for name in shown], out / "attention.png")
    print_window_costs()


def _row(
    name: str, bundles: Sequence[Bundle], pairs: Sequence[Pair], parts: Sequence[np.ndarray]
) -> str:
    """Return a row of the table. As an ensemble must, all run in torch with the full softmax."""
    translator, began = load_ensemble(bundles), time.perf_counter()
    texts = translate_all(translator, pairs, Options())
    speed = sum(len(source.split()) for source, _ in pairs) / (time.perf_counter() - began)
    bleus = (
        score_texts([texts[n] for n in part], [pairs[n] for n in part], "de", "", "")[0].value
        for part in (range(len(pairs)), *parts)
    )
    cells = name, f"{_perplexity(translator, pairs):.2f}", *(f"{bleu:.1f}" for bleu in bleus)
    return f"| {' | '.join(cells)} | {speed:,.0f} |"


def _perplexity(translator: Translator, pairs: Sequence[Pair]) -> float:
    """Return the perplexity per target piece."""
    encoded = encode_pairs(zip(pairs, repeat(1.0)), EN_DE, translator.vocabulary, {}, "")
    jobs = [Job(s, len(t), t) for s, t in zip(encoded.source, encoded.target, strict=True)]
    found = (each for [each] in translator.search(jobs, SearchOptions(beam_size=1)))
    return math.exp(-sum(each.log_prob for each in found) / len(encoded.target.pieces))


if __name__ == "__main__":
    main()
