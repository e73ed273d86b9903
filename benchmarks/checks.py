"""Measure the confidence, the repair and the checks of given translations, with the shipped models.

python -m benchmarks.checks DATA [PART ...]

DATA has en-de/test/{everyday,apps,newstest2013,flores-dev,tatoeba}.tsv.xz, which are
English<TAB>German, and checks/hallucinations-de-en.tsv.xz, which is German<TAB>English<TAB>1 if
invented<TAB>1 if something is left out.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import sacrebleu
from numpy.typing import ArrayLike

from benchmarks.data import read_rows
from model.bundle import open_all, shipped
from model.checks.negation import negations_of, unmatched_negations
from model.checks.review import review
from model.decoding.jobs import Hypothesis
from model.options import Options
from model.results import Result
from model.routing.route import Route
from model.translator import Translator
from training.checks.damage import Deletion, Pair, negation_deletions
from training.checks.examples import Example, Examples
from training.checks.fit import fit_classifier
from training.checks.labels import is_right, key_of

FOLDS = 10
DEV_SETS = "newstest2013", "flores-dev", "everyday", "apps"


class Bench:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.models = {b.manifest.name: Translator.load(b) for b in open_all(shipped())}

    def pairs(self, name: str, model: Translator) -> list[Pair]:
        return Examples(model).read(self.data / "en-de" / "test" / f"{name}.tsv.xz")

    def sources(self, name: str, model: Translator) -> list[str]:
        return [source for source, _ in self.pairs(name, model)]

    def confidence(self) -> None:
        """Score the confidence in our own translations of everyday text, by cross-validation.

        Each text's translations in both directions are in one fold.
        """
        examples: list[tuple[int, Example]] = []
        served, scores = [], []
        for model in self.models.values():
            maker = Examples(model)
            for index, draft in enumerate(maker.translate(self.sources("everyday", model))):
                for example in maker.of_own([draft]):
                    examples.append((index % FOLDS, example))
                    served.append(review(draft, maker.route, None).confidence)
                    scores.append(draft.score)
        held_out = np.zeros(len(examples))
        for fold in range(FOLDS):
            classifier = fit_classifier([each for its, each in examples if its != fold])
            for row, (its, each) in enumerate(examples):
                if its == fold:
                    held_out[row] = classifier.probability(each.features)
        right = np.array([example.answer for _, example in examples])
        print(f"{len(right):,} labelled translations, {right.mean():.1%} right")
        print(f"the score alone: AUC {auc(scores, right):.3f}")
        for name, values in ("cross-validated", held_out), ("as served", np.array(served)):
            bands = [(values > low) & (values <= high) for low, high in _BANDS]
            shares = ", ".join(
                f"{low}-{high}: {right[band].mean():.0%} of {band.sum()}"
                for (low, high), band in zip(_BANDS, bands, strict=True)
            )
            print(f"confidence, {name}: AUC {auc(values, right):.3f}; right at {shares}")

    def unlabelled(self) -> None:
        """Print the translations of everyday text that training/checks/labels.tsv lacks."""
        for model in self.models.values():
            for draft in Examples(model).translate(self.sources("everyday", model)):
                if is_right(draft.source, draft.text) is None:
                    print(key_of(draft.source, draft.text), draft.source, draft.text, sep="\t")

    def repair(self) -> None:
        """Translate the dev sets with and without the second search, and time it and the checks."""
        for name, model in self.models.items():
            pairs = [pair for each in DEV_SETS for pair in self.pairs(each, model)]
            languages, options = (model.manifest.source, model.manifest.target), Options()
            began = time.process_time()
            plan = model.read([source for source, _ in pairs], options)
            reading, jobs = time.process_time() - began, plan.jobs()[model]
            variants = {"without": [replace(job, faults=None) for job in jobs], "with": jobs}
            seconds = dict.fromkeys(variants, 0.0)
            found: dict[str, list[list[Hypothesis]]] = {variant: [] for variant in variants}
            for start in range(0, len(jobs), 500):  # In turns, so that both meet the same noise.
                for variant, its_jobs in variants.items():
                    began = time.process_time()
                    found[variant] += model.search(its_jobs[start : start + 500], options.search)
                    seconds[variant] += time.process_time() - began

            route, began = Route.through(model), time.process_time()
            drafts = [*plan.drafts({model: found["with"]})]
            rendered = time.process_time()
            for draft in drafts:
                review(draft, route, None)
            checks, total = (
                time.process_time() - rendered,
                reading + seconds["without"] + rendered - began,
            )
            repair = seconds["with"] - seconds["without"]
            print(f"{name}: repair adds {repair / total:.1%}, and confidence {checks / total:.1%}")

            negations, written = map(negations_of, languages)
            assert negations
            assert written
            negated = [i for i, (source, _) in enumerate(pairs) if negations.find(source)]
            for variant in variants:
                results = plan.finish({model: found[variant]})
                texts = [result.text for result in results]
                bleu = sacrebleu.corpus_bleu(texts, [[target for _, target in pairs]]).score
                lost = [
                    i for i in negated if unmatched_negations((pairs[i][0], texts[i]), languages)[0]
                ]
                # The reference finds what the check passes, but not all of that is a loss.
                unwarned = sum(
                    len(written.find(texts[i]))
                    < min(len(negations.find(pairs[i][0])), len(written.find(pairs[i][1])))
                    for i in negated
                    if not _has(results[i], "negation")
                )
                print(
                    f"  {variant} repair: BLEU {bleu:.2f}; of {len(negated):,} negated texts "
                    f"{len(lost)} lose a negation and say so, and {unwarned} without a warning "
                    "have fewer than both their source and their reference"
                )

    def inventions(self) -> None:
        """Rank another engine's translations, by translators' labels. Nothing is fitted to them."""
        rows = read_rows(self.data / "checks" / "hallucinations-de-en.tsv.xz")
        results = self.models["de-en"].align((row[0], row[1]) for row in rows)
        invented, omitted = (np.array([row[column] == "1" for row in rows]) for column in (2, 3))
        for field in ("confidence", "score"):
            doubt = [-getattr(result, field) for result in results]
            print(
                f"{field}: AUC {100 * auc(doubt, invented):.1f} for inventions, "
                f"{100 * auc(doubt, invented | omitted):.1f} with omissions"
            )

    def omissions(self) -> None:
        """Delete a word from right translations, and count the warnings with and without it."""
        for name, model in self.models.items():
            for test_set in ("everyday", "tatoeba"):
                maker, pairs = Examples(model), self.pairs(test_set, model)[:600]
                intact, results = maker.align(pairs), model.align(pairs)
                words = maker.delete_a_word(intact, side=1)
                phrases = maker.delete_a_phrase(intact[::3], side=1)
                negations = [
                    deletion
                    for pair, _, linked in intact
                    for deletion in negation_deletions(pair, linked, maker.route)
                ]
                additions = maker.delete_a_word(intact[::3], side=0)
                warned = np.mean([bool(result.warnings) for result in results])
                suspect = np.mean([any(s.doubtful for s in result.sentences) for result in results])
                print(
                    f"{name}, {test_set}: named are {_named(model, words):.1%} of {len(words)} "
                    f"words, {_named(model, negations):.1%} of {len(negations)} negations and "
                    f"{_named(model, phrases):.1%} of {len(phrases)} phrases; "
                    f"{_named(model, additions, 'target_span'):.1%} of added words; "
                    f"{warned:.1%} of intact pairs have a warning, and {suspect:.1%} are suspect"
                )


_BANDS = (0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)


def auc(values: ArrayLike, positive: ArrayLike) -> float:
    """Return the area under the ROC curve: the chance that a positive outranks a negative."""
    values, positive = np.asarray(values), np.asarray(positive, bool)
    return float(np.sign(values[positive, None] - values[~positive]).mean() + 1) / 2


def _has(result: Result, kind: str) -> bool:
    return any(warning.kind == kind for warning in result.warnings)


def _named(model: Translator, deletions: Sequence[Deletion], side: str = "source_span") -> float:
    """Return the share of the deletions for which a warning names a word that lost its link."""
    results = model.align(deletion.pair for deletion in deletions)
    return sum(
        any(
            span[0] < end and start < span[1]
            for span in filter(None, (getattr(warning, side) for warning in result.warnings))
            for start, end in deletion.orphans
        )
        for deletion, result in zip(deletions, results, strict=True)
    ) / len(deletions)


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        Bench.confidence,
        Bench.repair,
        Bench.inventions,
        Bench.omissions,
        Bench.unlabelled,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all but the last)"
    )
    arguments = parser.parse_args()
    bench = Bench(arguments.data)
    for part in arguments.parts or [*PARTS][:-1]:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
