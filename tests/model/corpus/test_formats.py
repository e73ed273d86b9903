"""Memories, catalogues, workbooks and folders, as `luong corpus` shows them."""

import logging

import openpyxl
import pytest

from model.corpus.entries import CorpusOptions
from model.corpus.find import find_corpora
from model.errors import DataError
from tests.commands import luong, refusal
from training.corpus.cleaning import Cleaner

PAIRS = [("Open the door.", "Öffne die Tür."), ("Two dogs", "Zwei Hunde")]

TMX = """<?xml version="1.0" encoding="UTF-16"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-GB"/><body>
<tu><tuv xml:lang="de_AT">
    <seg>Öffne <bpt i="1">&lt;b></bpt>die<ept i="1">&lt;/b></ept> Tür.</seg></tuv>
    <tuv xml:lang="EN-GB"><seg>Open <hi>the</hi> door.<ph>{1}</ph></seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Lonely</seg></tuv><tuv xml:lang="de"><seg/></tuv></tu>
<tu><tuv lang="en"><seg>Two<ph>&lt;br/></ph>dogs</seg></tuv><tuv lang="fr"><seg>Deux</seg></tuv>
    <tuv lang="de"><seg>Zwei Hunde</seg></tuv></tu>
</body></tmx>"""

XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="de-DE" target-language="en-US"><body>
<trans-unit id="1"><source>Öffne <g id="1">die</g> Tür.</source><target>Open the door.<x/></target>
  <alt-trans><source>Nein</source><target>No</target></alt-trans></trans-unit>
<trans-unit id="2"><source>Neu</source></trans-unit>
<trans-unit id="3"><source>Bald</source>
  <target state="needs-review-translation">Bald?</target></trans-unit>
<group><trans-unit id="4"><source>Zwei Hunde</source><target>Two dogs</target></trans-unit></group>
</body></file></xliff>"""

XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file>
<unit>
<segment><source>Open <pc id="1">the</pc> door.</source><target>Öffne die Tür.</target></segment>
<segment state="initial"><source>New</source><target>Neu</target></segment>
<segment><source>Two dogs<ph id="2"/></source><target>Zwei Hunde</target></segment></unit>
</file></xliff>"""

PO = r"""msgid ""
msgstr "Language: de_CH\nContent-Type: text/plain; charset=ISO-8859-1\n"

msgid "Open the _door."
msgstr "Öffne die _Tür."

#, fuzzy
msgid "Soon"
msgstr "Bald"

msgid "New"
msgstr ""

msgctxt "count"
msgid "Two dogs"
msgstr "Zwei Hunde"
"""


def cleaned(*paths, **options):
    cleaner = Cleaner(max_words=100)
    corpora = find_corpora(paths, CorpusOptions("en", "de", **options))
    return [pair for corpus in corpora for pair in cleaner.clean(corpus)]


@pytest.mark.parametrize(
    ("name", "content", "skips"),
    [
        ("a.tmx", TMX.encode("utf-16"), "1 empty"),
        ("a.xlf", XLIFF_1.encode("utf-8-sig"), "1 untranslated, 1 fuzzy"),
        ("a.xliff", XLIFF_2.encode(), "1 untranslated"),
        ("a.po", PO.encode("latin-1"), "1 fuzzy, 1 untranslated"),
    ],
    ids=["TMX", "XLIFF 1.2", "XLIFF 2", "PO"],
)
def test_finished_units_load_without_their_codes(tmp_path, caplog, name, content, skips):
    caplog.set_level(logging.INFO)
    (tmp_path / name).write_bytes(content)
    assert cleaned(tmp_path / name) == PAIRS
    assert f"2 pairs; skipped {skips}\n" in caplog.text


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Our texts"], [], ["No.", "German", "English"]]:
        book.active.append(row)
    for number, (english, german) in enumerate(PAIRS):
        book.active.append([number, german, english])
    book.create_sheet().append(["Ask about", "the door"])
    book.save(tmp_path / "a.xlsx")
    assert cleaned(tmp_path / "a.xlsx") == PAIRS


def test_a_folder_gives_what_it_has_for_these_languages(tmp_path):
    (tmp_path / "inner").mkdir()
    files = {
        "README.txt": "Our translations.",
        "fr.po": PO.replace("de_CH", "fr").replace("ISO-8859-1", "UTF-8"),
        "inner/a.xlf": XLIFF_1,
        "news.de": "Baum\nZwei Hunde\n",
        "news.en": "tree\nTwo dogs\n",
        "~$a.xlsx": "a lock",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert cleaned(tmp_path) == [*PAIRS, ("tree", "Baum")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlf", XLIFF_1.replace("</group>", "").encode(), "not well-formed XML.*line 9"),
        ("a.xlf", XLIFF_1.encode("cp1252"), "--encoding"),
        ("a.xlf", XLIFF_2.replace('"de"', '"fr"').encode(), "no pair in en and de; it has en, fr"),
        ("a.tmx", b'<!DOCTYPE tmx [<!ENTITY a "b">]><tmx>&a;</tmx>', "declares entities"),
        ("a.tmx", b"<tmx>" + b"<hi>" * 300, "over 200 deep"),
        ("a.po", PO.replace("ISO-8859-1", "UTF-8").encode("latin-1"), "--encoding"),
        ("a.xlsx", b"English,German", "no workbook"),
        ("a.csv", b"English,French\ndog,chien\n", "it has English, French"),
        ("a.csv", b"German,Note\nHund,animal\n", "names 'German' but not the other language"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=message):
        cleaned(tmp_path / name)


def test_luong_corpus_prints_the_pairs_and_counts_the_skips(tmp_path):
    rows = [
        *PAIRS,
        PAIRS[0],
        ("OK", "ok"),
        ("dog", ""),
        ("very " * 101, "sehr " * 101),
        ("Yes", "Das ist ein ganz anderer und viel längerer Satz."),
        ("Thank you very much for everything.", "色々ありがとう。"),
    ]
    (path := tmp_path / "a.tsv").write_text("".join(f"{en}\t{de}\n" for en, de in rows))
    result = luong("corpus", "--source", "en-GB", "--target", "de", path)
    assert result.stdout.decode().splitlines() == ["\t".join(row) for row in (*PAIRS, rows[-1])]
    skips = b"3 pairs; skipped 1 duplicate, 1 copied, 1 empty, 1 overlong, 1 ill-matched"
    assert skips in result.stderr
    assert "cannot read" in refusal("corpus", "--source", "en", "--target", "de", tmp_path / "no")


def test_luong_corpus_fails_if_there_is_no_pair(tmp_path):
    (path := tmp_path / "empty.tsv").touch()
    assert "no usable pair" in refusal("corpus", "--source", "en", "--target", "de", path)


def test_a_catalogue_gives_its_plural_forms_and_counts_what_is_obsolete(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    (path := tmp_path / "de.po").write_text(
        '#TRANSLATORS: x\nmsgid\n"One " "dog" msgid_plural "%d dogs"\n'
        'msgstr[0] "Ein R\\303\\274de"\nmsgstr[1] "%d Hunde"\n#~ msgid "Gone"\n#~ msgstr "Weg"\n'
    )
    assert cleaned(path) == [("One dog", "Ein Rüde"), ("%d dogs", "%d Hunde")]
    assert "2 pairs; skipped 1 obsolete" in caplog.text
