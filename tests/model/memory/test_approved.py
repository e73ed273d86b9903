"""Reading the files of `--memory` and `--glossary`."""

import pytest

from model.bundle import open_all, shipped
from model.errors import DataError
from model.memory import Approved
from model.options import Options
from model.pipeline.plan import Plan
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router
from model.text.tokens import tokenize

EN, DE = "The door is open.", "Das Tor steht offen."
TMX = """<tmx version="1.4"><header srclang="{0}"/><body><tu>
<tuv xml:lang="{0}"><seg>{1}</seg></tuv><tuv xml:lang="{2}"><seg>{3}</seg></tuv>
</tu></body></tmx>"""
PO = f'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "{EN}"\nmsgstr "{DE}"\n'


@pytest.fixture(scope="module")
def bundles():
    return open_all(shipped())


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return list(dict.fromkeys(folder / name.split("/")[0] for name in files))


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": f"{EN}\t{DE}\n"},
        {"a.tsv": f"{DE}\t{EN}\n"},
        {"a.csv": f"id;German;English\r\n7;{DE};{EN}\r\n"},
        {"a.tmx": TMX.format("de-DE", DE, "en-US", EN)},
        {"a.po": PO},
        {"a.de": DE, "a.en": EN},
        {"old.tsv": f"{EN}\tDie Tür ist auf.\nThe gate is open.\t{DE}\n", "new.po": PO},
        {"all/a.tsv": f"{DE}\t{EN}\n", "all/b.tmx": TMX.format("en", EN, "fr", "Ouverte.")},
    ],
)
def test_a_memory_serves_both_directions(tmp_path, bundles, files):
    memories = Approved.read(written(tmp_path, files), [], bundles).memories
    assert memories["en", "de"].exact(EN).target == DE
    assert memories["de", "en"].exact(DE).target == EN


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.tmx": TMX.format("en", EN, "fr", "Ouverte.")},
            "has no pair in de and en; it has en, fr",
        ),
        ({"a.tsv": ""}, "no approved pair in .*a.tsv"),
        ({"a.po": PO.replace("\n\n", "\n\n#, fuzzy\n")}, "no approved pair"),
        ({"a.tsv": f"{EN}\t{DE}\nYes\tJa\nNo\n"}, "line 3: expected 2 columns"),
    ],
)
def test_a_file_that_is_of_no_use_is_refused(tmp_path, bundles, files, message):
    with pytest.raises(DataError, match=message):
        Approved.read(written(tmp_path, files), [], bundles)


def test_columns_whose_words_do_not_tell_are_warned_of(tmp_path, bundles, caplog):
    approved = Approved.read(written(tmp_path, {"a.tsv": "Zorb\tZrub\n"}), [], bundles)
    assert approved.knows("Zorb", "en", "de")
    assert "taken to be en and then de" in caplog.text


def test_the_form_of_address_is_that_of_the_entries_that_match(tmp_path, bundles):
    files = {"a.tsv": "Can you help?\tHilfst du?\nThank you.\tIch danke Ihnen.\nYes.\tJa.\n"}
    approved = Approved.read(written(tmp_path, files), [], bundles)
    assert approved.address_for(["Yes.", "Can you help?\n", "No."], "en", "de") == "informal"
    assert approved.address_for(["Yes."], "en", "de") is None


def test_glossaries_serve_both_directions_and_a_later_one_wins(tmp_path, bundles, en_de):
    files = {"a.tsv": "Werkbank\tbench\nTor\tdoor\n", "b.csv": "en,de\ndoor,Pforte\ngate,Pforte\n"}
    glossaries = Approved.read([], written(tmp_path, files), bundles).glossaries

    def terms(text, *direction):
        cases = en_de.vocabulary.cases[direction[0]]
        return [t.output for t in glossaries[direction].apply(text, tokenize(text), cases, False)]

    assert terms("bench door gate", "en", "de") == ["Werkbank", "Pforte", "Pforte"]
    assert terms("Werkbank Tor Pforte", "de", "en") == ["bench", "door", "door"]


def test_the_memory_settles_the_direction_of_a_text_that_detection_would_misjudge(
    tmp_path, bundles
):
    files = {"a.tsv": "en\tde\nDie\tWürfel\nBon appétit\tMahlzeit\n"}
    router = Router(
        ModelSet(bundles), approved=Approved.read(written(tmp_path, files), [], bundles)
    )
    texts = ["Die", "Würfel", "Bon appétit"]
    results = Plan.for_texts(texts, router.for_texts(LanguageRequest()), Options()).run()
    assert [result.text for result in results] == ["Würfel", "Die", "Mahlzeit"]
