"""The warnings and the confidence of a translation that the caller gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.options import Options

SOURCE = "Please send the invoice and the contract to our office."
RIGHT = "Bitte senden Sie die Rechnung und den Vertrag an unser Büro."


def check(model, source, target, **options):
    """Return the confidence, and each warning as its kind and the words that it names."""
    [result] = model.align([(source, target)], Options(alignment=True, **options))

    def words(text, span):
        return span and text[slice(*span)]

    return result.confidence, [
        (w.kind, words(source, w.source_span), words(result.text, w.target_span))
        for w in result.warnings
    ]


def test_a_right_translation_passes(en_de):
    confidence, warnings = check(en_de, SOURCE, RIGHT)
    assert (confidence > 0.8, warnings) == (True, [])


@pytest.mark.parametrize(
    ("source", "target", "warning"),
    [
        (SOURCE, RIGHT.replace(" und den Vertrag", ""), ("omitted", "contract", None)),
        (SOURCE, RIGHT.replace("Sie die", "Sie morgen die"), ("added", None, "morgen")),
        (SOURCE, RIGHT.replace("Rechnung", "invoice"), ("untranslated", "invoice", "invoice")),
        ("Do not open the door.", "Öffnen Sie die Tür.", ("negation", "not", None)),
        ("Open the door.", "Öffnen Sie die Tür nicht.", ("negation", None, "nicht")),
    ],
)
def test_a_warning_names_the_word_at_fault(en_de, source, target, warning):
    confidence, warnings = check(en_de, source, target)
    assert warning in warnings
    assert confidence < check(en_de, SOURCE, RIGHT)[0]


@pytest.mark.parametrize(
    "target",
    ["Das Wetter war gestern sehr schön.", "Bitte senden Sie die die die die die die die.", SOURCE],
)
def test_an_invention_a_loop_or_a_copy_is_doubtful(en_de, target):
    assert check(en_de, SOURCE, target)[0] < 0.5


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Take 2 tablets.", "Nehmen Sie 3 Tabletten.", [("2", "3")]),
        ("Take 1.5 tablets.", "Nehmen Sie 15 Tabletten.", [("1.5", "15")]),
        ("It costs 250 euros.", "Es kostet Euro.", [("250", None)]),
        ("Delete %s now?", "Jetzt löschen?", [("%s", None)]),
        ("Hello {name}!", "Hallo {Name}!", [("{name}", "{Name}")]),
        ("%s has %d files.", "%d Dateien hat %s.", [("%s", "%d"), ("%d", "%s")]),
        ("Click <b>here</b> now.", "Klicken Sie jetzt <b>hier.", [("</b>", None)]),
        ("42", "43", [("42", "43")]),
        ("It costs $1,500.50.", "Es kostet 1.500,5 $.", []),
        ("I have 3 dogs.", "Ich habe drei Hunde.", []),
        ("We close at 7:30 pm.", "Wir schließen um 19:30 Uhr.", []),
        ("It was sent on 12/24/2020.", "Es wurde am 24.12.2020 gesendet.", []),
        ("%s has %d files.", "%2$d Dateien hat %1$s.", []),
        ('<a title="Home">Go home</a>', '<a title="Start">Nach Hause</a>', []),
    ],
)
def test_numbers_placeholders_and_tags_must_agree(en_de, source, target, expected):
    confidence, warnings = check(en_de, source, target)
    assert [(a, b) for kind, a, b in warnings if kind == "mismatch"] == expected
    assert confidence < 0.5 or not expected


def test_a_code_is_not_read_as_a_negation(en_de):
    assert check(en_de, "Use --no-cache here.", "Verwenden Sie hier --no-cache.")[1] == []


def test_a_sentence_with_no_counterpart_is_named_whole(en_de):
    extra = "The weather was awful all through the summer."
    source = f"{SOURCE} {extra} The dog is sleeping in the garden."
    confidence, warnings = check(en_de, source, f"{RIGHT} Der Hund schläft im Garten.")
    assert (confidence < 0.5, warnings) == (True, [("omitted", extra, None)])
    assert check(en_de, extra, "")[1] == [("omitted", extra, None)]


def test_spans_index_the_markup_as_it_was_sent(en_de):
    _, warnings = check(en_de, "<p>Do <b>not</b> open it.</p>", "Öffnen Sie es.", format="html")
    assert ("negation", "not", None) in warnings


@settings(max_examples=40)
@given(pair=st.tuples(*[st.text("no nicht 19:.,pm%s{}<b>\nł犬😀", max_size=30)] * 2))
@pytest.mark.parametrize("model", ["en_de", "toy_translator"])
def test_any_pair_gets_a_probability_and_spans_within_its_texts(request, model, pair):
    [result] = request.getfixturevalue(model).align([pair])
    assert 0 <= result.confidence <= 1
    for warning in result.warnings:
        assert warning.source_span or warning.target_span
        for text, span in zip(pair, (warning.source_span, warning.target_span), strict=True):
            assert not span or 0 <= span[0] < span[1] <= len(text)
