from itertools import starmap

import openpyxl
import pytest

from model.corpus import CorpusOptions, LanguageError, read_pairs
from model.errors import DataError
from model.formats.glossary_file import read_glossary, read_terms
from model.formats.table import header
from model.text.document import read_sentences


@pytest.mark.parametrize(
    "content",
    [
        "bench\tWerkbank\nnut\tMutter, groß\n",
        'bench,Werkbank\nnut,"Mutter, groß"',
        '\ufeffsep=;\r\n"bench";"Werkbank";\r\n;;\r\nnut ; Mutter, groß;\r\n',
        "bench\tWerkbank\rnut\tMutter, groß\rbench\tWerkbank\r",
        "Our terms\n\nID;de-DE;English;Note\n1;Werkbank;bench;x\n2;Mutter, groß;nut\n",
        "# Workshop\nSource\tTarget\nbench\tWerkbank\nnut\tMutter, groß\n",
        'bench,Werkbank,EN,DE\nnut,"Mutter, groß",EN,DE\n',
        '"bench" , "Werkbank"\n"nut" , "Mutter, groß" \n',
        '"bench"\tWerkbank\nnut\t"Mutter, groß"\n',
        "Term;Definition (EN);Translation;Source\nbench;x;Werkbank;y\nnut;x;Mutter, groß;y\n",
        "Deutsch|Englisch\nWerkbank|bench\nMutter, groß|nut\n",
        "German term;English term\nWerkbank;bench\nMutter, groß;nut\n",
    ],
)
@pytest.mark.parametrize("install", ["serving", "train"])
def test_files_as_people_save_them(en_de, tmp_path, monkeypatch, content, install):
    if install == "serving":
        monkeypatch.setattr(header, "_HAS_CLDR_NAMES", False)
        monkeypatch.setattr(header, "_language_names", header._language_names.__wrapped__)
    (tmp_path / "terms.csv").write_bytes(content.encode())
    glossary = read_glossary(tmp_path / "terms.csv", "en", "de")
    assert len(glossary) == 2
    [sentence] = read_sentences("bench nut", "en", en_de.vocabulary, glossary=glossary)
    assert [token.replacement for token in sentence.tokens] == ["Werkbank", "Mutter, groß"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no terms"),
        (b"bench\tWerkbank\nnut\n", "line 2.*found 1 column"),
        (b"bench,Werkbank\nnut,Mutter, gross\n", "line 2.*found 3 columns"),
        (b"en,de\nnut,Mutter, gross\n", "line 2.*more columns"),
        (b"en,de\nnut,\n", "no terms with a translation"),
        (b"nut,Mutter\nnut,Nuss\n", "line 2.*already translated as 'Mutter'"),
        (b'nut,"Mutter\nbench,Werkbank\n', "line 1.*U.000A"),
        (b"bench,Werkbank,x\nnut,Mutter,y\n", "line 1.*found 3 columns"),
        (b"en,fr\nnut,noix\n", "no pair in en and de; it has en, fr"),
        (b"big,gro\xdf\n", "--encoding"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "terms.csv").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_glossary(tmp_path / "terms.csv", "en", "de")


def test_a_first_term_that_is_the_name_of_a_language_is_no_header(tmp_path):
    (tmp_path / "terms.csv").write_text("German,Deutscher\nnut,Mutter\n")
    assert len(read_glossary(tmp_path / "terms.csv", "en", "de")) == 2


def test_quotes_within_a_term_of_a_tsv_file_are_text(tmp_path):
    (path := tmp_path / "terms.tsv").write_text(
        '"Save" button\tTaste "Sichern"\n5" disk\tDiskette\n'
    )
    assert read_terms(path, "en", "de") == {
        '"Save" button': 'Taste "Sichern"',
        '5" disk': "Diskette",
    }


@pytest.mark.parametrize("separator", [",", "\t"])
def test_an_unfinished_row_is_skipped_with_a_warning(tmp_path, caplog, separator):
    (path := tmp_path / "terms.txt").write_text(
        "door,\nnut,Mutter\n,Bank\n".replace(",", separator)
    )
    assert read_terms(path, "en", "de") == {"nut": "Mutter"}
    assert caplog.messages[0].endswith("lack a term or its translation: line 1, line 3")


def test_a_workbook_gives_the_terms_of_the_sheets_that_have_a_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Ask about", "the door"])
    sheet = book.create_sheet()
    for row in [["Our terms"], ["Deutsch", "Note", "English"], ["Mutter", 7, "nut"], ["Tür"]]:
        sheet.append(row)
    book.save(path := tmp_path / "terms.xlsx")
    assert read_terms(path, "en", "de") == {"nut": "Mutter"}


CONCEPTS = [
    {
        "en": {"bench": "", "work table": "deprecated"},
        "de-DE": {"Bank": "superseded", "Tisch": "admitted", "Werkbank": "preferred"},
    },
    {"en": {"slave": ""}, "de": {"Sklave": "deprecated"}},
    {"en": {"nut": ""}, "de": {"Mutter": ""}},
    {"en": {"nut": "", "walnut": ""}, "de": {"Nuss": ""}},
    {"en": {"pew": "", "bench": "deprecated"}, "de": {"Kirchenbank": ""}},
]
NOTE = '<termNote type="administrativeStatus">{status}Term-admn-sts</termNote>'
DIALECTS = {
    "2008": (
        '<!DOCTYPE martif SYSTEM "TBXcore.dtd"><martif><text><body>{}</body></text></martif>',
        "termEntry",
        "langSet",
        "<tig><term>{term}</term>" + NOTE + "</tig>",
    ),
    "2008 with groups": (
        "<martif><text><body>{}</body></text></martif>",
        "termEntry",
        "langSet",
        '<ntig><termGrp><term>{term}</term><termNoteGrp><termNote type="normativeAuthorization">'
        "{status}Term</termNote></termNoteGrp></termGrp></ntig>",
    ),
    "2019 DCA": (
        '<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body>{}</body></text></tbx>',
        "conceptEntry",
        "langSec",
        "<termSec><term>{term}</term>" + NOTE + "</termSec>",
    ),
    "2019 DCT": (
        '<tbx xmlns:min="http://www.tbxinfo.net/ns/min"><text><body>{}</body></text></tbx>',
        "conceptEntry",
        "langSec",
        "<termSec><term>{term}</term><min:administrativeStatus>{status}Term-admn-sts"
        "</min:administrativeStatus></termSec>",
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_termbase_gives_its_best_terms_and_never_a_deprecated_one(tmp_path, caplog, dialect):
    document, concept, section, group = DIALECTS[dialect]

    def written(language, terms):
        groups = "".join(group.format(term=term, status=status) for term, status in terms.items())
        return f'<{section} xml:lang="{language}">{groups}</{section}>'

    bodies = ("".join(starmap(written, each.items())) for each in CONCEPTS)
    content = document.format("".join(f"\n<{concept}>{body}</{concept}>" for body in bodies))
    (path := tmp_path / "terms.tbx").write_text(content, "utf-16")
    assert read_terms(path, "en", "de") == {
        "bench": "Werkbank",
        "work table": "Werkbank",
        "walnut": "Nuss",
        "pew": "Kirchenbank",
    }
    assert [message.rpartition(": ")[2] for message in caplog.messages] == [
        "line 4, line 5",
        "line 3",
    ]
    assert read_terms(path, "de", "en")["Bank"] == "bench"
    pairs = read_pairs([path], CorpusOptions("en", "de"))
    assert [pair.target for pair in pairs] == ["Werkbank", "Mutter", "Nuss", "Kirchenbank"]
    with pytest.raises(LanguageError, match="it has de, de-DE, en"):
        read_terms(path, "en", "fr")
