"""The README's way from a user's pairs to a server: `luong train --init en-de`, `luong serve`."""

from itertools import product

import onnx

from model.bundle import WEIGHTS_FILE, Bundle
from tests.commands import luong, serving

STEPS = 30
SUBJECTS = {"I": "Ich", "He": "Er", "She": "Sie", "The team": "Das Team", "My boss": "Mein Chef"}
VERBS = {"closed": "schloss", "opened": "öffnete", "found": "fand", "read": "las"}


def write_help_desk_pairs(path):
    """At this help desk a ticket is a Vorgang, which no general model would call it."""
    pairs = (
        f"{subject} {verb} the ticket.\t{SUBJECTS[subject]} {VERBS[verb]} den Vorgang.\n"
        for subject, verb in product(SUBJECTS, VERBS)
    )
    path.write_text("".join(pairs), encoding="utf-8")
    return path


def test_the_shipped_model_is_fine_tuned_and_served_from_pruned_int8_graphs(tmp_path):
    corpus, out = write_help_desk_pairs(tmp_path / "tickets.tsv"), tmp_path / "mine"
    flags = ["--source", "en", "--target", "de", "--init", "en-de", "--steps", STEPS]
    trained = luong("train", *flags, "--train", corpus, "--out", out)
    assert trained.returncode == 0, trained.stderr.decode()

    # A run that scores worse than its base exports the base's weights and history instead.
    base, tuned = Bundle.open("en-de").manifest, Bundle.open(out)
    assert tuned.manifest.checksums[WEIGHTS_FILE] != base.checksums[WEIGHTS_FILE]
    assert tuned.manifest.training.steps == base.training.steps + STEPS
    hints = tuned.vocabulary().hinter.table
    assert hints.get("ticket").translations == ("Vorgang",)
    assert hints.get("squirrel").translations == ("Eichhörnchen",)
    step = onnx.load(out / "step.onnx").graph
    assert {value.name: value.type.tensor_type.elem_type for value in step.input}["table"] == (
        onnx.TensorProto.INT8
    )

    with serving("--models", out) as client:
        request = {"text": "We found the ticket.", "source": "en", "target": "de"}
        response = client.post("/translate", json=request | {"alignment": True})
    [reply] = response.json()["translations"]
    assert (reply["model"], reply["model_version"]) == ("mine", tuned.version)
    assert "Vorgang" in reply["text"]
    alignment = reply["alignment"]
    sources, targets = alignment["source_words"], alignment["target_words"]
    assert ("ticket", "Vorgang") in {
        (sources[link["source_index"]]["text"], targets[link["target_index"]]["text"])
        for link in alignment["links"]
    }
