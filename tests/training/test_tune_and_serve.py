"""The README's way from a user's pairs to a server: `luong train --init en-de`, `luong serve`."""

import lzma
import re
import shlex
import zipfile
from itertools import product

import onnx
import pytest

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


@pytest.fixture(scope="module")
def tuning(tmp_path_factory):
    """The corpus, the bundle's folder and the log of one run."""
    folder = tmp_path_factory.mktemp("help desk")
    corpus, out = write_help_desk_pairs(folder / "tickets.tsv"), folder / "mine"
    flags = ["--source", "en", "--target", "de", "--init", "en-de", "--steps", STEPS]
    trained = luong("train", *flags, "--train", corpus, "--out", out)
    assert trained.returncode == 0, trained.stderr.decode()
    return corpus, out, trained.stderr.decode()


def unpacked(path):
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def test_no_file_of_the_bundle_has_any_of_the_sentences(tuning):
    corpus, out, _ = tuning
    sentences = (
        re.findall(r"\w+", side) for side in re.split(r"[\t\n]", corpus.read_text("utf-8"))
    )
    endings = {" ".join(words[-3:]).lower().encode() for words in sentences if words}
    files = {path.name: unpacked(path).lower() for path in out.rglob("*") if path.is_file()}
    assert b"vorgang" in files["hints.tsv.xz"]  # Words are there, and the search can find them.
    assert [(name, text) for name in files for text in endings if text in files[name]] == []


def test_the_closing_command_keeps_the_other_direction_and_serves_the_memory(tuning):
    corpus, out, log = tuning
    command = shlex.split(log.splitlines()[-1].partition("serve it with: ")[2])
    assert command == ["luong", "serve", "--models", str(out), "de-en", "--memory", str(corpus)]
    with serving(*command[2:]) as client:
        request = {"text": "Mein Chef las den Vorgang.", "source": "de", "target": "en"}
        [reply] = client.post("/translate", json=request).json()["translations"]
    assert (reply["text"], reply["origin"]) == ("My boss read the ticket.", "memory")


def test_the_shipped_model_is_fine_tuned_and_served_from_pruned_int8_graphs(tuning):
    _, out, _ = tuning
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
