"""`read_pairs`: inline codes, approval, varieties of a language, and where a pair stands."""

import gzip
from collections import Counter

import openpyxl
import pytest

from model.corpus import CorpusOptions, LanguageError, languages_in, read_pairs
from model.errors import DataError
from model.formats import xml_stream


def tmx(*units, header="<header/>"):
    """Return a memory. Each unit maps language tags to segments."""
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = "".join(f"\n<tu>{''.join(variant(*v) for v in unit.items())}</tu>" for unit in units)
    return f"<tmx>{header}<body>{body}</body></tmx>"


def xliff_1(units, target="de"):
    languages = f'source-language="en" target-language="{target}"'
    return f'<xliff version="1.2"><file {languages}><body>\n{units}</body></file></xliff>'


def xliff_2(units):
    return f'<xliff version="2.0" srcLang="en" trgLang="de"><file>\n{units}</file></xliff>'


def trans_unit(unit="", target="", text="Hund"):
    return f"<trans-unit {unit}><source>dog</source><target {target}>{text}</target></trans-unit>"


def trados(attributes, text="Hund"):
    return (
        '<trans-unit><source>dog</source><seg-source><mrk mtype="seg" mid="1_x0020_a">dog</mrk>'
        f'</seg-source><target><mrk mtype="seg" mid="1_x0020_a">{text}</mrk></target>'
        f'<sdl:seg-defs><sdl:seg id="1 a" {attributes}/></sdl:seg-defs></trans-unit>'
    )


def po(language, translation):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\nmsgid "file"\nmsgstr "{translation}"\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.xml", source="en", target="de", keep_tags=False, **options):
        (tmp_path / name).write_text(content, "utf-8")
        languages = CorpusOptions.for_tags(source, target, keep_tags=keep_tags)
        return [pair[:2] for pair in read_pairs([tmp_path / name], languages, **options)]

    return read


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            "Delete <ph>%s</ph> from <ph>%s</ph>?",
            "<ph>%s</ph> aus <ph>%s</ph> löschen?",
            ("Delete %s from %s?", "%s aus %s löschen?"),
        ),
        (
            'Move <ph x="7"/> to "<ph x="8">{\\b x}</ph>" or {1}.',
            'Nach „<ph x="8"/>“ oder {1} kommt <ph x="7"/>.',
            ('Move {2} to "{3}" or {1}.', "Nach „{3}“ oder {1} kommt {2}."),
        ),
        ("<ph>%d</ph>x zoom", "Zoom <ph>%d</ph>fach", ("%dx zoom", "Zoom %dfach")),
        ('Open <ph x="1"/>', '<ph x="1"/>を開く', ("Open {1}", "{1}を開く")),
        (
            'Hi <bpt i="1">&lt;b></bpt><ph>%s</ph><ept i="1">&lt;/b></ept>',
            "<ph>&lt;b></ph>Hallo<ph>&lt;/b></ph> <ph>%s</ph>",
            ("Hi %s", "Hallo %s"),
        ),
    ],
    ids=["variables", "numbered", "glued", "unspaced", "formatting"],
)
def test_a_code_that_stands_for_a_word_stays_a_placeholder(read, source, target, expected):
    assert read(tmx({"en": source, "de": target})) == [expected]


def test_xliff_says_what_its_codes_stand_for(read):
    name = '<x id="a" equiv-text="{{ name }}"/>'
    unit = f"<trans-unit><source>Hi {name}</source><target>Hallo {name}</target></trans-unit>"
    assert read(xliff_1(unit)) == [("Hi {{ name }}", "Hallo {{ name }}")]
    unit = (
        '<unit><originalData><data id="d">%1$s</data></originalData><segment>'
        '<source>Hi <ph id="1" dataRef="d"/></source>'
        '<target>Hallo\n   <ph id="1" dataRef="d"/></target></segment></unit>'
    )
    assert read(xliff_2(unit)) == [("Hi %1$s", "Hallo %1$s")]


def test_mnemonics_can_be_kept(tmp_path):
    (path := tmp_path / "a.po").write_text('msgid "_Open"\nmsgstr "Ö_ffnen"\n', "utf-8")
    [pair] = read_pairs([path], CorpusOptions("en", "de", keep_mnemonics=True))
    assert pair[:2] == ("_Open", "Ö_ffnen")


def test_formatting_can_be_kept_as_tags(read):
    source = '<g id="5">Big</g> <bpt id="6">&lt;i></bpt>dog<ept id="6">&lt;/i></ept><x id="7"/>'
    unit = f'<trans-unit><source>{source}</source><target><g id="5">Hund</g></target></trans-unit>'
    assert read(xliff_1(unit), keep_tags=True) == [("<g1>Big</g1> <i>dog</i>{2}", "<g1>Hund</g1>")]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (xliff_1(trans_unit('approved="no"')), "unapproved"),
        (xliff_1(trans_unit(target='state-qualifier="rejected-grammar"')), "rejected"),
        (xliff_1(trans_unit(target='equiv-trans="no"')), "not equivalent"),
        (xliff_1(trans_unit(target='state="x-draft"')), "fuzzy"),
        (xliff_1(trans_unit(target='state-qualifier="mt-suggestion"')), "fuzzy"),
        (xliff_1(trans_unit('mq:status="MachineTranslated"')), "unapproved"),
        (xliff_1(trans_unit('mq:status="PartiallyEdited"')), "unapproved"),
        (xliff_1(trans_unit('m:confirmed="0"')), "unapproved"),
        (xliff_1(trados('conf="Draft"')), "unapproved"),
        (xliff_1(trados('origin="mt"')), "unapproved"),
        (xliff_1(trados('conf="RejectedSignOff"')), "rejected"),
        (
            xliff_1(trados('conf="Translated"', 'Hund<mrk mtype="x-sdl-deleted">chen</mrk>')),
            "with tracked changes",
        ),
        (
            xliff_1(trans_unit(text='<mrk mtype="x-mq-tc" mq:tctype="del">See</mrk>Hund')),
            "with tracked changes",
        ),
        (tmx({"en": "dog", "de": "Hund"}).replace("<tu>", '<tu creationid="MT!">'), "unapproved"),
        (
            tmx({"en": "dog", "de": "Hund"}).replace(
                "<tu>", '<tu><prop type="x-ConfirmationLevel">Draft</prop>'
            ),
            "unapproved",
        ),
    ],
    ids=range(15),
)
def test_unapproved_text_is_skipped_and_counted_unless_it_is_asked_for(read, content, reason):
    assert (read(content, skipped=(skipped := Counter())), skipped) == ([], {reason: 1})
    assert read(content, unapproved=True) == [("dog", "Hund")]


@pytest.mark.parametrize(
    "unit",
    [
        trans_unit('approved="yes"', 'state-qualifier="mt-suggestion"'),
        trans_unit('mq:status="ManuallyConfirmed"'),
        trados('conf="ApprovedTranslation" origin="mt"'),
    ],
    ids=range(3),
)
def test_a_machine_translation_counts_once_someone_has_confirmed_it(read, unit):
    assert read(xliff_1(unit)) == [("dog", "Hund")]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("zh-CN", ["文件"]),
        ("zh-Hans", ["文件"]),
        ("zh", ["文件"]),
        ("zh-TW", ["資料夾", "檔案"]),
        ("pt-BR", ["arquivo"]),
        ("pt_PT", ["pasta", "ficheiro"]),
        ("pt", ["pasta", "arquivo"]),
        ("de-CH", ["Datei"]),
    ],
)
def test_the_variety_that_is_asked_for_is_read(read, target, expected):
    memory = tmx(
        {"en": "folder", "zh-TW": "資料夾", "pt-PT": "pasta"},
        {"en": "file", "zh-TW": "檔案", "zh-CN": "文件"},
        {"en": "file", "pt-PT": "ficheiro", "pt-BR": "arquivo", "de-DE": "Datei"},
    )
    assert [text for _, text in read(memory, target=target)] == expected


def test_varieties_are_told_apart_in_tables_and_folders_too(read, tmp_path):
    table = "en,pt-PT,Target (pt-BR)\nfile,ficheiro,arquivo\n"
    assert read(table, "a.csv", target="pt-PT") == [("file", "ficheiro")]
    assert read(table, "a.csv", target="pt-BR") == [("file", "arquivo")]
    (folder := tmp_path / "po").mkdir()
    (folder / "pt.po").write_text(po("pt", "ficheiro"))
    (folder / "pt_BR.po").write_text(po("pt_BR", "arquivo"))
    pairs = read_pairs([folder], CorpusOptions.for_tags("en", "pt-BR"))
    assert [pair.target for pair in pairs] == ["arquivo"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tmx", tmx({"en": "file", "zh-TW": "檔案"})),
        ("a.xlf", xliff_1(trans_unit(), "zh-TW")),
        ("a.po", po("zh_TW", "檔案")),
        ("a.csv", "en,zh-TW\nfile,檔案\n"),
    ],
    ids=["TMX", "XLIFF", "PO", "CSV"],
)
def test_another_script_never_stands_in(read, name, content):
    with pytest.raises(LanguageError, match=r"no pair in en and zh-CN; it has .*zh-TW"):
        read(content, name, target="zh-CN")


def test_pairs_come_uncleaned_and_say_where_they_stand(tmp_path):
    files = {
        "a.tsv": "OK\tOK\n\nOK\tOK\nlonely\t\n",
        "b.xlf": xliff_1(trans_unit('id="pet"')),
        "c.po": '# A note.\nmsgctxt "menu"\nmsgid "_File"\nmsgstr "_Datei"\n',
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    pairs = read_pairs([tmp_path], CorpusOptions("en", "de"), skipped=(skipped := Counter()))
    assert [(pair.target, pair.place.removeprefix(f"{tmp_path}/")) for pair in pairs] == [
        ("OK", "a.tsv, line 1"),
        ("OK", "a.tsv, line 3"),
        ("Hund", "b.xlf, line 2 (unit pet)"),
        ("Datei", "c.po, line 2 (unit menu)"),
    ]
    assert skipped == {"empty": 1}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tmx", tmx({"de": "a", "fr": "b"}, header='<header srclang="fr-CA"/>'), ["fr", "de"]),
        ("a.tmx", tmx({"de": "a", "en": "b"}, header='<header srclang="*all*"/>'), ["de", "en"]),
        ("a.xlf", xliff_1(trans_unit(), "ja"), ["en", "ja"]),
        ("a.po", po("de_AT", "Datei"), ["en", "de"]),
        ("a.csv", "Our texts\nid;German;English\n1;Hund;dog\n", ["de", "en"]),
        ("a.csv", "Source,Target\ndog,Hund\n", []),
        ("a.tsv", "dog\tHund\n", []),
        ("news.de", "Hund\n", ["de"]),
    ],
    ids=range(8),
)
def test_a_file_may_say_which_languages_it_has(tmp_path, name, content, expected):
    (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    assert languages_in(path, ["en", "de", "fr"]) == expected


def test_a_workbook_may_say_so_too(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["de", "en"])
    book.save(tmp_path / "a.xlsx")
    assert languages_in(tmp_path, ["en", "de"]) == ["de", "en"]


def test_a_unit_is_bounded_and_what_lies_outside_units_is_not(read, monkeypatch):
    monkeypatch.setattr(xml_stream, "MAX_UNIT_BYTES", 1000)
    filler = "x\n" * 100_000
    assert read(xliff_1(f"<header>{filler}</header>{trans_unit()}")) == [("dog", "Hund")]
    with pytest.raises(DataError, match="line 2: a unit is over the limit of 1,000 bytes"):
        read(xliff_1(trans_unit(text=filler)))


@pytest.mark.parametrize(("declared", "actual"), [("Shift_JIS", "shift_jis"), ("utf-16", "utf-8")])
def test_a_declared_encoding_is_followed_unless_it_cannot_be_true(tmp_path, declared, actual):
    content = f'<?xml version="1.0" encoding="{declared}"?>' + tmx({"en": "dog", "ja": "犬"})
    (path := tmp_path / "a.tmx").write_text(content, actual)
    assert [pair.target for pair in read_pairs([path], CorpusOptions("en", "ja"))] == ["犬"]


def test_an_entity_of_a_dtd_is_not_dropped_in_silence(read):
    with pytest.raises(DataError, match="line 2: the entity &nbsp; is not defined"):
        read('<!DOCTYPE tmx SYSTEM "tmx14.dtd">' + tmx({"en": "a&nbsp;b", "de": "c"}))
