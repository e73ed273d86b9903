import bz2
import gzip
import lzma

import pytest

from model.corpus.entries import CorpusOptions
from model.corpus.find import find_corpora
from model.errors import DataError
from model.formats.lines import MAX_LINE
from training.corpus.direction import check_direction

PAIRS = [("The dog sleeps.", "Der Hund schläft."), ('"Yes," he said.', "Ja, sagte er.")]
TABLE = "".join(f"{en}\t{de}\n" for en, de in PAIRS)


@pytest.fixture
def read(tmp_path):
    def read(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        corpora = find_corpora(
            [tmp_path / name for name in files], CorpusOptions("en", "de", **options)
        )
        return [pair for corpus in corpora for pair in corpus.pairs]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.tsv", TABLE),
        ("no-last-newline.txt", TABLE.rstrip()),
        ("windows.tsv", "\ufeff" + TABLE.replace("\n", "\r\n")),
        ("old-mac.tsv", TABLE.replace("\n", "\r")),
        (
            "commas.csv",
            "English,German\nThe dog sleeps.,Der Hund schläft.\n"
            '"""Yes,"" he said.","Ja, sagte er."',
        ),
        (
            "titled.csv",
            "Our texts;\n;\nDeutsch;English\n"
            'Der Hund schläft.;The dog sleeps.\nJa, sagte er.;"""Yes,"" he said."',
        ),
        ("blank-rows.tsv", "\n" + TABLE.replace("\n", "\n\t\n")),
        ("empty-columns.tsv", TABLE.replace("\n", "\t\t\n")),
        ("header.tsv", "id\tde-DE\tEN\n" + "".join(f"1\t{de}\t{en}\n" for en, de in PAIRS)),
        ("excel.txt", 'The dog sleeps.\tDer Hund schläft.\n"""Yes,"" he said."\t"Ja, sagte er."'),
        (
            "all-quoted.tsv",
            "".join('"{}"\t"{}"\n'.format(*(s.replace('"', '""') for s in p)) for p in PAIRS),
        ),
        ("a.tsv.gz", gzip.compress(TABLE.encode(), mtime=0)),
        ("a.tsv.bz2", bz2.compress(TABLE.encode())),
        ("a.TSV.XZ", lzma.compress(TABLE.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_tables_as_people_save_them(read, name, content):
    assert read({name: content}) == PAIRS


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    files = {"a.tsv": TABLE.encode(encoding)}
    with pytest.raises(DataError, match=r"a\.tsv.*--encoding"):
        read(files)
    assert read(files, encoding=encoding) == PAIRS


@pytest.mark.parametrize("named", [None, "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_settles_the_encoding(read, encoding, named):
    assert read({"a.tsv": f"\ufeff{TABLE}".encode(encoding)}, encoding=named) == PAIRS


def test_a_note_in_one_of_the_languages_is_not_taken_for_its_text(read):
    table = "Source,Target,Comment (en)\ndog,Hund,an animal\n"
    assert read({"a.csv": table}) == [("dog", "Hund")]


def test_a_header_may_name_the_languages_in_either_of_them(tmp_path):
    (path := tmp_path / "a.csv").write_text("Französisch;Allemand\nchien;Hund\n", "utf-8")
    [corpus] = find_corpora([path], CorpusOptions("de", "fr"))
    assert corpus.pairs == [("Hund", "chien")]


def test_quotes_that_are_text_stay(read):
    assert read({"a.tsv": '"Go."\t„Geh.“\n'}) == [('"Go."', "„Geh.“")]


def test_columns_can_be_named(read):
    assert read({"a.tsv": "Hund\t7\tdog\n"}, columns=["de", "id", "en"]) == [("dog", "Hund")]


def test_line_parallel_files_pair_up_by_suffix_and_only_a_line_feed_ends_a_line(read):
    files = {
        "b.de": "Baum",
        "a.de-AT.gz": gzip.compress(b"Katze\nHunde\n"),
        "a.en": "One\rcat.\nTwo\u2028dogs.\n",
        "b.en": "tree",
    }
    assert read(files) == [("tree", "Baum"), ("One\rcat.", "Katze"), ("Two\u2028dogs.", "Hunde")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": "1\n2\n3\n", "a.de": "1\n2\n3\n4\n"}, r"a\.en has 3 lines and .*a\.de has 4"),
        ({"a.en": "1\n"}, r"a\.en has no partner.*\.de"),
        ({"a.en": "", "a.en.gz": b""}, "both the en side"),
        ({"a.tsv": TABLE + "dog,Hund\n"}, r"a\.tsv, line 3: expected 2 columns.*found 1"),
        ({"a.tsv": "dog\tHund\tchien\n"}, r"line 1: .*found 3.*--columns"),
        ({"a.tsv": TABLE.encode("utf-16-le").replace(b"\xe4", b"a")}, "NUL.*--encoding"),
        ({"a.tsv": "x" * (MAX_LINE + 1)}, "line 1: over the limit of 1,000,000"),
        ({"a.tsv.xz": lzma.compress(TABLE.encode())[:-9]}, r"cannot read .*a\.tsv\.xz"),
        ({"a.tsv.gz": TABLE}, r"cannot read .*a\.tsv\.gz"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, files, message):
    with pytest.raises(DataError, match=message):
        read(files)


def test_a_table_that_is_the_wrong_way_round_is_noticed(tmp_path, en_de):
    path = tmp_path / "a.tsv"
    path.write_text(
        "We would like to see your house today.\tWir möchten heute gern dein Haus sehen.\n" * 5
    )
    right, wrong = (
        find_corpora([path], CorpusOptions(*pair))[0] for pair in (("en", "de"), ("de", "en"))
    )
    check_direction(right, right.pairs, en_de.vocabulary)
    with pytest.raises(DataError, match="--columns en,de"):
        check_direction(wrong, wrong.pairs, en_de.vocabulary)
