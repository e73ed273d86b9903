"""`luong pair` makes a memory that `--memory` reads."""

import pytest

from app.cli import main
from model.corpus import CorpusOptions, read_pairs
from tests.archives import docx

PAIRS = [
    ("The garden", "Der Garten"),
    (
        "The dog sleeps in the garden behind the old house.",
        "Der Hund schläft im Garten hinter dem alten Haus.",
    ),
    (
        "We drink coffee every morning, and then we read the newspaper.",
        "Wir trinken jeden Morgen Kaffee. Dann lesen wir die Zeitung.",
    ),
    ("My brother has bought a new car in Hamburg.", ""),
    (
        "Smith & Sons close at 6 if <5 guests come.",
        "Smith & Sons schließt um 6, wenn <5 Gäste kommen.",
    ),
    (
        "Please close the window before you leave the house.",
        "Bitte schließen Sie das Fenster, bevor Sie das Haus verlassen.",
    ),
]


@pytest.fixture
def documents(tmp_path):
    paths = tmp_path / "en.txt", tmp_path / "de.txt"
    for side, path in enumerate(paths):
        title, *body = (pair[side] for pair in PAIRS)
        path.write_text(f"1. {title}\n\n{' '.join(body)}\n\n{7 + side}\n", encoding="utf-8")
    return [*map(str, paths)]


def test_pairs_are_printed_with_the_unmatched_sentences(documents, capsys, caplog):
    assert main(["pair", *documents]) == 0
    assert capsys.readouterr().out == "".join(f"{source}\t{target}\n" for source, target in PAIRS)
    assert "5 pairs; without a counterpart: 1 sentence of" in caplog.text


@pytest.mark.parametrize("name", ["memory.tmx", "memory.tsv"])
def test_the_written_memory_reads_back(documents, tmp_path, name):
    assert main(["pair", *documents, "--out", str(tmp_path / name)]) == 0
    read = read_pairs([tmp_path / name], CorpusOptions("en", "de"))
    assert [(pair.source, pair.target) for pair in read] == [*filter(all, PAIRS)]


def test_documents_may_be_of_different_formats(tmp_path, capsys):
    cues = ["We drink coffee every morning,", "and then we read the newspaper.", "Good night!"]
    subtitles = (
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues, 1)
    )
    (source := tmp_path / "a.srt").write_text("".join(subtitles))
    (target := tmp_path / "a.md").write_text(
        f"- {PAIRS[2][1]}\n- Gute **Nacht**!\n", encoding="utf-8"
    )
    assert main(["pair", str(source), str(target)]) == 0
    assert capsys.readouterr().out == "\t".join(PAIRS[2]) + "\nGood night!\tGute Nacht!\n"


def test_a_paired_page_translates_back_from_its_memory(tmp_path, capsys):
    pages = {
        "en.html": "<h1>Files &amp; folders</h1><p>Copy <code>a</code> to <code>b</code> now.</p>",
        "de.html": "<h1>Akten &amp; Mappen</h1><p>Nach <code>b</code> soll <code>a</code>.</p>",
    }
    for name, page in pages.items():
        (tmp_path / name).write_text(page, encoding="utf-8")
    source, target, memory = (str(tmp_path / name) for name in (*pages, "memory.tmx"))
    assert main(["pair", source, target, "--source", "en", "--out", memory]) == 0
    assert main(["translate", source, "--source", "en", "--memory", memory]) == 0
    assert capsys.readouterr().out == pages["de.html"]


@pytest.mark.parametrize(
    ("translation", "flags", "message"),
    [
        ("de.txt", ["--source", "de"], "en.txt seems to be in en, where de is expected"),
        ("en.txt", [], "en.txt seems to be in en, where de is expected"),
        ("empty.txt", [], "empty.txt has no text"),
        ("scan.pdf", [], "scan.pdf is a PDF"),
        ("missing.txt", [], "No such file"),
        ("de.txt", ["--out", "memory.docx"], "--out: must end in .tmx or .tsv"),
    ],
)
def test_documents_that_cannot_be_paired_are_refused(
    documents, tmp_path, capsys, translation, flags, message
):
    (tmp_path / "empty.txt").write_text("\n12\n")
    (tmp_path / "scan.pdf").write_text("%PDF-1.7")
    assert main(["pair", documents[0], str(tmp_path / translation), *flags]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "embedded",
    [
        '<w:r><w:rPr><w:rStyle w:val="SourceCode"/></w:rPr><w:t>{}</w:t></w:r>',
        '<w:fldSimple w:instr="MERGEFIELD {}"><w:r><w:t>0</w:t></w:r></w:fldSimple>',
    ],
)
def test_objects_of_an_office_file_are_paired_by_what_they_are(tmp_path, capsys, embedded):
    run = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'
    sentences = {"en.docx": "Copy |a| to |b| now.", "de.docx": "Nach |b| soll |a| kopiert werden."}
    for name, sentence in sentences.items():
        parts = enumerate(sentence.split("|"))
        runs = "".join((embedded if n % 2 else run).format(part) for n, part in parts)
        (tmp_path / name).write_bytes(docx(f"<w:p>{runs}</w:p>"))
    assert main(["pair", *(str(tmp_path / name) for name in sentences), "--source", "en"]) == 0
    assert capsys.readouterr().out == "Copy {1} to {2} now.\tNach {2} soll {1} kopiert werden.\n"
