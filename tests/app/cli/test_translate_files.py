"""`luong translate FILE... --out`"""

import os
import re
from pathlib import Path

import pytest

from app.cli import main
from app.cli.destinations import destinations
from app.cli.lines import arriving_lines
from model.errors import LuongError
from tests import toy
from tests.archives import docx, parts_of
from tests.commands import luong

TOY = ("--model", toy.BUNDLE)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Return a function that makes files in the working directory, which is a new one."""
    monkeypatch.chdir(tmp_path)

    def make(*names, content=b"Red tree.\n"):
        for path in map(Path, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    return make


def test_a_folder_is_translated_though_some_files_cannot_be(files):
    files("in/a.txt", "in/bad.docx", "in/logo.png", "in/.git/b.txt", "in/~$open.docx", "en.yml")
    files("in/sub/c.docx", content=docx("<w:p><w:r><w:t>Red tree.</w:t></w:r></w:p>"))
    files("out/bad.docx", content=b"earlier")
    result = luong("translate", *TOY, "in", "en.yml", "missing.txt", "--out", "out")
    written = sorted(str(path) for path in Path("out").rglob("*") if path.is_file())
    assert written == ["out/a.txt", "out/bad.docx", "out/sub/c.docx"]
    assert [Path(name).read_bytes() for name in written[:2]] == [b"Baum rot.\n", b"earlier"]
    assert b"Baum rot." in parts_of(Path(written[2]).read_bytes())["word/document.xml"]
    assert (result.returncode, result.stdout) == (1, b"")
    for message in (
        "left out 1 of other kinds: .png",
        "2 files: 2 sentences",
        "in/bad.docx is damaged",
        "en.yml is YAML",
        "missing.txt",
        "3 of 5 files",
    ):
        assert message in result.stderr.decode()


def test_it_ends_with_the_count_from_the_memory_and_the_places_of_doubt(files):
    french = "Le produit est arrivé cassé et je voudrais être remboursé.\x1b[2J"
    text = f"The valve must stay shut at all times.\n\nThe house is old and very big.\n\n{french}\n"
    files("a.txt", content=text.encode())
    files("m.tsv", content=b"en\tde\nThe valve must stay shut at all times.\tVentil zu!\n")
    flags = "--source", "en", "--memory", "m.tsv", "--out", "b.txt"
    summary = luong("translate", "a.txt", *flags).stderr.decode()
    assert Path("b.txt").read_text(encoding="utf-8").startswith("Ventil zu!\n")
    assert re.search(r"b.txt \(en-de\): \d sentences, 1 from the memory, \d doubtful", summary)
    assert "line 5 (confidence 0.00, unknown_language): Le produit" in summary
    assert "\x1b" not in summary


@pytest.mark.parametrize(
    ("inputs", "out", "expected"),
    [
        (["a.txt"], "b", {"a.txt": "b"}),
        (["a.txt"], "new/", {"a.txt": "new/a.txt"}),
        (["a.txt"], "in", {"a.txt": "in/a.txt"}),
        (["de.pot"], "de.po", {"de.pot": "de.po"}),
        (["-"], "b", {"-": "b"}),
        (["in", "a.txt", "a.txt"], "in/de", {"in/b.md": "in/de/b.md", "a.txt": "in/de/a.txt"}),
    ],
)
def test_out_is_a_file_or_a_folder_as_for_cp(files, inputs, out, expected):
    files("a.txt", "in/b.md", *(["in/de/b.md"] if out == "in/de" else []))
    assert [(f, str(path)) for f, path in destinations(inputs, out, False)] == [*expected.items()]


@pytest.mark.parametrize(
    ("inputs", "out", "message"),
    [
        (["a.txt"], "./a.txt", "overwrite the input a.txt"),
        (["a.txt"], ".", "overwrite the input a.txt"),
        (["a.txt"], "soft", "overwrite the input a.txt"),
        (["a.txt"], "hard", "overwrite the input a.txt"),
        (["in"], "in", "overwrite the input in/a.txt"),
        (["a.txt", "in"], "new", "both be written to new/a.txt"),
        (["a.txt"], "pipe", "no regular file"),
        (["a.txt"], "memory/de.po", "overwrite the input memory/de.po"),
        (["a.txt"], "terms.csv", "overwrite the input terms.csv"),
        (["a.docx"], "a.de.pdf", "another format"),
        (["a.docx"], "a.de.txt", "another format"),
        (["a.srt"], "a.vtt", "another format"),
        (["in"], "a.txt", "need a folder"),
        (["empty"], "new", r"no file that ends in.*\.docx"),
    ],
)
def test_nothing_is_written_over_an_input_or_another_output(files, inputs, out, message):
    files("a.txt", "in/a.txt", "empty/logo.png", "memory/de.po", "terms.csv")
    Path("soft").symlink_to("a.txt")
    Path("hard").hardlink_to("a.txt")
    os.mkfifo("pipe")
    with pytest.raises(LuongError, match=message):
        destinations(inputs, out, False, [Path("memory"), Path("terms.csv")])


def test_a_file_comes_in_bounded_lists_and_never_pauses(files):
    files("long", content=b"Red tree.\n" * 10_000)
    *lists, end = arriving_lines("long", None)
    assert (sum(map(len, lists)), end) == (10_000, [])
    assert all(0 < len(lines) < 3000 for lines in lists)


def test_a_glossary_serves_each_file_in_the_direction_that_is_detected(files):
    files("terms.csv", content="English;German\r\nprinter;Druckgerät\r\n".encode("utf-16"))
    files("in/en.txt", content=b"The printer is in the house.")
    files("in/de.txt", content="Das Druckgerät ist nicht in dem Haus.".encode())
    assert main(["translate", "in", "--glossary", "terms.csv", "--out", "out"]) == 0
    assert "Druckgerät" in Path("out/en.txt").read_text(encoding="utf-8")
    assert "printer" in Path("out/de.txt").read_text(encoding="utf-8")


def test_a_byte_order_mark_is_obeyed_on_the_way_to_standard_output(files, capsys):
    files("a.txt", content="Red tree.\r\n".encode("utf-16"))
    assert main(["translate", "--model", str(toy.BUNDLE), "a.txt"]) == 0
    assert capsys.readouterr().out == "Baum rot.\r\n"


def test_a_text_that_is_too_long_for_out_leaves_no_folder_and_says_what_to_do(files, capsys):
    files("a.txt", content=b"Red tree.\n" * 100_001)
    assert main(["translate", "a.txt", "--out", "new/a.txt"]) == 1
    assert re.search("a.txt is over .* 1,000,000 .* standard output", capsys.readouterr().err)
    assert not Path("new").exists()
