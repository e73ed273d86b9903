import pytest

from model.errors import DataError
from model.formats.glossary_file import read_glossary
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
