"""`luong check`, as a user runs it."""

import json

import pytest

from tests.commands import luong

RIGHT = [
    ("The dog is sleeping in the garden.", "Der Hund schläft im Garten."),
    ("Please close the window.", "Bitte schließen Sie das Fenster."),
]
NEGATION = "Do not open the door.", "Öffnen Sie die Tür."
INVENTION = "We have received your payment.", "Morgen soll es in den Bergen schneien."


def table(tmp_path, pairs):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return path


def test_suspects_are_listed_worst_first_with_their_words_marked(tmp_path):
    path = table(tmp_path, [RIGHT[0], NEGATION, RIGHT[1], INVENTION])
    result = luong("check", path)
    lines = result.stdout.decode().splitlines()
    places, confidences = zip(*(line.split(",")[0].split(": ") for line in lines[::3]), strict=True)
    assert (set(places), sorted(confidences)) == ({f"{path}:2", f"{path}:4"}, list(confidences))
    heading, source, target = lines[3 * places.index(f"{path}:2") :][:3]
    assert "negation" in heading
    assert (source, target) == ("  Do ⟦not⟧ open the door.", "  Öffnen Sie die Tür.")
    assert result.returncode == 1
    assert result.stderr.endswith(b"suspect: 2 of 4 pairs (en-de)\n")


def test_a_clean_file_passes_in_the_direction_that_its_text_has(tmp_path):
    result = luong("check", table(tmp_path, [pair[::-1] for pair in RIGHT]))
    assert (result.returncode, result.stdout) == (0, b"")
    assert b"(de-en)" in result.stderr


def test_a_catalogue_is_checked_with_its_fuzzy_entries(tmp_path):
    path = tmp_path / "app.po"
    path.write_text(
        'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
        '#, fuzzy\nmsgid "Delete %d files?"\nmsgstr "Dateien löschen?"\n',
        "utf-8",
    )
    suspect = json.loads(luong("check", path, "--json").stdout)
    assert (suspect["file"], suspect["target_text"]) == (str(path), "Dateien löschen?")
    assert {"kind": "mismatch", "source_span": [7, 9]} in suspect["warnings"]


def test_a_memory_is_checked_from_its_own_source_language(tmp_path):
    path = tmp_path / "memory.tmx"
    path.write_text(
        '<tmx version="1.4"><header srclang="de"/><body><tu>'
        f'<tuv xml:lang="de"><seg>{NEGATION[1]}</seg></tuv>'
        f'<tuv xml:lang="en"><seg>{NEGATION[0]}</seg></tuv></tu></body></tmx>',
        "utf-8",
    )
    assert json.loads(luong("check", path, "--json").stdout)["source_text"] == NEGATION[1]
    turned = luong("check", path, "--json", "--source", "en")
    assert json.loads(turned.stdout)["source_text"] == NEGATION[0]


def test_a_bound_leaves_out_the_milder_suspects_and_the_text_stays_text(tmp_path):
    wrong_number = "I have 25 books.", "Ich habe 52 Bücher."
    path = table(tmp_path, [wrong_number, (INVENTION[0], INVENTION[1] + "\x1b[2J")])
    result = luong("check", path, "--below", "0.1", "--source", "en")
    assert len(result.stdout.splitlines()) == 3
    assert b"\x1b" not in result.stdout


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("", "no translated pair")])
def test_trouble_has_a_status_of_its_own(tmp_path, content, cause):
    path = tmp_path / "pairs.tsv"
    if content is not None:
        path.write_text(content)
    result = luong("check", path)
    assert (result.returncode, cause in result.stderr.decode()) == (2, True)
