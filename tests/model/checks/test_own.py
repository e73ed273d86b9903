"""The warnings, the confidence and the repair of the model's own translations."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
import sacrebleu

from model.bundle import Bundle
from model.decoding.jobs import Hypothesis, Trace
from model.options import Options
from model.text.tokens import tokenize
from model.text.vocabulary import ALL_SLOTS, END
from model.translator import Translator
from tests.prose import SENTENCES

OWN_TEXT = Path(__file__).parents[2] / "data" / "own-text.tsv"


def as_if_searched(model, source, output, forced_slots=0):
    """Return the result for `source` if search had found `output`, in which `#` is its slot."""
    plan = model.read([source], Options())
    [job] = plan.jobs()[model]
    tokens = tokenize(output)
    slot = next((piece for piece in job.source if piece in ALL_SLOTS), None)
    slots = {index: slot for index, token in enumerate(tokens) if token.text == "#"}
    pieces = [*chain(*model.vocabulary.encode(tokens, slots)), END]
    attention = np.full((len(pieces), len(job.plain)), 1 / len(job.plain), np.float32)
    trace = Trace.of(np.full(len(pieces), -0.05, np.float32), attention)
    attended = [0] * len(pieces)
    hypothesis = Hypothesis(
        pieces, -0.05 * len(pieces), attended=attended, forced_slots=forced_slots, trace=trace
    )
    return plan.finish({model: [[hypothesis]]})[0]


@pytest.mark.parametrize(
    ("source", "output", "forced", "kind", "named"),
    [
        ("Do not open the door.", "öffnen Sie die Tür.", 0, "negation", "not"),
        ("Take 3 tablets.", "nehmen Sie Tabletten. #", 1, "placed", "3"),
        ("Open the door.", "öffnen Sie die Tür" + " die Tür" * 5 + ".", 0, "cut", "Open the door."),
        ("Open the door.", ".", 0, "untranslated", "Open the door."),
    ],
)
def test_a_fault_gets_a_warning_however_sure_the_model_was(
    en_de, source, output, forced, kind, named
):
    result = as_if_searched(en_de, source, output, forced)
    assert [(w.kind, source[slice(*w.source_span)]) for w in result.warnings] == [(kind, named)]
    assert result.confidence < 0.5


def test_a_sentence_that_had_to_be_copied_has_no_confidence(en_de):
    result = as_if_searched(en_de, "Open the door.", ".")
    assert (result.text, result.confidence, result.origin) == ("Open the door.", 0, "copy")


def test_an_ordinary_word_that_was_copied_is_named_but_a_name_or_a_loan_is_not(en_de):
    source = "Anna opens the drawer in the hotel."
    result = as_if_searched(en_de, source, "Anna öffnet die drawer im Hotel.")
    [warning] = result.warnings
    assert warning.kind == "untranslated"
    assert (
        source[slice(*warning.source_span)] == result.text[slice(*warning.target_span)] == "drawer"
    )


@pytest.mark.parametrize("text", ["", "42", "https://example.org", "* * *"])
def test_what_needs_no_translating_is_sure(en_de, text):
    [result] = en_de.translate([text], Options())
    assert (result.confidence, result.warnings, result.origin) == (1, [], "copy")


def test_a_text_is_as_sure_as_its_least_sure_sentence(en_de):
    [whole] = en_de.translate([" ".join(SENTENCES[:4])], Options(alignment=True))
    confidences = [sentence.confidence for sentence in whole.alignment.sentences]
    assert len(set(confidences)) == 4
    assert whole.confidence == min(confidences)


def test_links_bring_two_more_kinds_of_warning_and_change_nothing_else(en_de):
    texts = [*SENTENCES, "Soak the raisins in rum and sprinkle in the semolina while stirring."]
    plain = en_de.translate(texts, Options())
    linked = en_de.translate(texts, Options(alignment=True, attention=True, n_best=2))
    for one, other in zip(plain, linked, strict=True):
        assert (one.text, one.confidence, one.origin) == (
            other.text,
            other.confidence,
            other.origin,
        )
        assert one.warnings == [w for w in other.warnings if w.kind not in ("omitted", "added")]


def test_the_surer_half_of_some_translations_is_the_better(en_de):
    pairs = [line.split("\t") for line in OWN_TEXT.read_text("utf-8").splitlines()[1:]]
    results = en_de.translate([source for source, _ in pairs], Options())
    ranked = sorted(zip(results, pairs, strict=True), key=lambda each: each[0].confidence)
    worse, better = (
        sacrebleu.corpus_chrf([r.text for r, _ in half], [[pair[1] for _, pair in half]]).score
        for half in (ranked[: len(ranked) // 2], ranked[len(ranked) // 2 :])
    )
    assert better > worse + 10


@pytest.mark.parametrize(
    ("name", "text", "negation"),
    [
        ("de-en", "Für Kinder unter 3 Jahren nicht geeignet.", "not"),
        ("en-de", "Cannot open display: %s", "nicht"),
    ],
)
def test_a_negation_is_kept(name, text, negation):
    [result] = Translator.load(Bundle.open(name)).translate([text], Options())
    assert negation in result.text.lower().split()


def test_a_hypothesis_with_faults_gives_way_to_one_without(en_de):
    [job] = en_de.read(["The meeting begins soon."], Options()).jobs()[en_de]
    search = Options().search
    [[first]] = en_de.search([replace(job, faults=None)], search)
    [[repaired]] = en_de.search(
        [replace(job, faults=lambda h: 3 * (h.pieces == first.pieces))], search
    )
    [[hopeless]] = en_de.search([replace(job, faults=lambda _: 1)], search)
    assert repaired.pieces != first.pieces == hopeless.pieces


def test_the_surprisals_are_those_of_forced_decoding(en_de):
    [job] = en_de.read(["Take 2 tablets at 8:00."], Options()).jobs()[en_de]
    [[found]] = en_de.search([job], Options().search)
    [[forced]] = en_de.search([replace(job, target=found.pieces)], Options().search)
    np.testing.assert_allclose(found.trace.surprisals, forced.trace.surprisals, atol=1e-3)
