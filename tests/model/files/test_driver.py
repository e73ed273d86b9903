"""A file's way through the pipeline."""

import pytest

from model.errors import RequestError, SizeError
from model.files.base import Extraction, InputFile, Limits, Segment
from model.files.driver import FileTranslation, extract, languages_of, memory_needed
from model.files.registry import FORMATS
from model.files.report import Report
from model.memory import Approved
from model.options import Options
from model.results import Result, ResultWarning, SentencePair
from model.routing.router import LanguageRequest, Router
from model.text.annotations.formality import forms_of_address
from tests import toy
from tests.files import extracted, router, run, translated, unchanged

EN_DE = LanguageRequest("en", "de")


def listed(*segments, **languages):
    return Extraction(segments, lambda results, _: [r.text for r in results], **languages)


@pytest.mark.parametrize(
    "text", ["", "\ufeffOne.\r\n\r\n  Two  \n\tthree", "Word after word. " * 700]
)
def test_text_comes_back_byte_for_byte(text):
    assert unchanged("a.txt", text.encode()) == text.encode()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_text_keeps_the_encoding_that_its_mark_names(encoding):
    data = "\ufeffOld dog sleeps.\r\n".encode(encoding)
    assert translated("a", data, toy.BUNDLE) == "\ufeffSchläft Hund alt.\r\n".encode(encoding)


@pytest.mark.parametrize(("named", "written"), [("cp1252", "cp1252"), ("ascii", "utf-8")])
def test_text_keeps_a_named_encoding_that_can_spell_the_translation(named, written):
    data = translated("a", b"Old dog sleeps.", toy.BUNDLE, encoding=named)
    assert data == "Schläft Hund alt.".encode(written)


def test_a_long_line_is_cut_between_sentences():
    texts = [segment.text for segment in extracted("a", b"Ask Dr. Old today. " * 1200).segments]
    assert [text.endswith("today. ") for text in texts] == [True] * 3


def test_results_keep_their_order_whatever_the_portions():
    segments = [Segment(text, "") for text in ("Red tree.", "Old dog sleeps.", "Red tree.")]
    segments.insert(1, Segment("<b>Red</b> tree.", "", "html"))
    expected = ["Baum rot.", "Baum <b>rot</b>.", "Schläft Hund alt.", "Baum rot."]
    for size, sizes in ((1, [1, 1, 1]), (1000, [2, 1])):
        translation = FileTranslation(listed(*segments), router(toy.BUNDLE), EN_DE, Options())
        assert [len(portion.texts) for portion in translation.portions(size)] == sizes
        for portion in translation.portions(size):
            translation.accept(portion, portion.plan().run())
        assert translation.merge() == expected
        assert translation.characters_done == translation.characters == 42


def test_a_file_has_one_direction():
    lines = ["The children play in the garden.", "Hat", "War", "Kind", "We like the weather."]
    extraction = Extraction([Segment(line, "") for line in lines], lambda results, _: results)
    results = run(FileTranslation(extraction, router(), LanguageRequest(), Options())).merge()
    assert {(result.source, result.target) for result in results} == {("en", "de")}


def test_a_file_has_one_form_of_address():
    text = b"Hey, where are you?\n\nThank you for your order.\n\nI love you.\n\nIs this your file?"
    assert len(forms_of_address(translated("a.txt", text).decode())) == 1


@pytest.mark.parametrize(
    ("approved", "form"), [("Wo bist du?", "informal"), ("Wo sind Sie?", "formal")]
)
def test_a_file_takes_the_form_of_address_of_its_memory(tmp_path, approved, form):
    (path := tmp_path / "memory.tsv").write_text(f"en\tde\nWhere are you?\t{approved}\n")
    models = router("en-de").models
    with_memory = Router(models, approved=Approved.read([path], [], models.bundles))
    extraction = extracted("a", b"Where are you?\n\nThank you for your order.")
    text = run(FileTranslation(extraction, with_memory, EN_DE, Options())).merge().decode()
    assert forms_of_address(text) == [form]


def test_the_memory_that_a_file_needs_falls_once_it_is_known_to_have_little_text():
    file, format = InputFile("a", b"<!--" + b" " * 10**6 + b"-->Hello"), FORMATS["html"]
    known = memory_needed(file, format, extract(file, format))
    assert len(file.data) < known < memory_needed(file, format) / 5


def test_the_languages_of_a_file_fill_in_what_the_user_left_open():
    def languages(asked, **declared):
        found = languages_of(listed(**declared), asked, router().models)
        return found.source, found.target

    assert languages(LanguageRequest("auto"), source="de", target="en") == ("de", "en")
    assert languages(LanguageRequest(), likely_target="de") == (None, "de")
    assert languages(LanguageRequest(target="en"), likely_target="de") == (None, "en")
    with pytest.raises(RequestError, match="is en-GB, but the file's is de"):
        languages(LanguageRequest(target="en-GB"), target="de")
    with pytest.raises(RequestError, match=r'its own languages.*to "fr"'):
        languages(LanguageRequest(), target="fr")


@pytest.mark.parametrize(
    ("limit", "size"),
    [("bytes", 13), ("characters", 12), ("segments", 2), ("segment_characters", 7)],
)
def test_a_file_may_reach_a_limit_but_not_pass_it(limit, size):
    data = "Green.\nBäum.".encode()
    assert extract(InputFile("a", data, limits=Limits(**{limit: size})), FORMATS["text"])
    with pytest.raises(SizeError, match=f"limit of {size - 1} "):
        extract(InputFile("a", data, limits=Limits(**{limit: size - 1})), FORMATS["text"])


def test_a_report_counts_all_sentences_and_lists_the_worst_in_order():
    report = Report(max_doubts=2)
    for line, (confidence, origin) in enumerate(
        [(0.3, "model"), (1, "memory"), (0.4, "model"), (0.1, "model"), (0.9, "model")], 1
    ):
        sentences = [SentencePair((0, 17), (0, 1), confidence, origin)]
        warnings = [ResultWarning("cut", (3, 4))]
        result = Result("B", "en", "de", "", "", 0, warnings=warnings, sentences=sentences)
        report.add(Segment("<b>A</b> &amp; b.", f"line {line}", "html"), result)
    assert (report.sentences, report.from_memory, report.doubtful) == (5, 1, 3)
    assert [(doubt.location, doubt.source, doubt.warnings) for doubt in report.doubts] == [
        ("line 1", "A & b.", ("cut",)),
        ("line 4", "A & b.", ("cut",)),
    ]
