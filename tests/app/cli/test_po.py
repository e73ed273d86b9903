"""`luong translate messages.po`"""

import re
import shutil
import subprocess

import polib
import pytest

from model.formats.po.file import PoFile
from model.formats.po.filling import fill
from model.formats.po.mnemonics import with_mnemonic, without_mnemonic
from model.text.annotations.formality import forms_of_address
from tests.commands import luong, refusal

HEADER = r"""# Ours.
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"""
MESSAGES = r"""
#. On a tab.
#: window.c:12
msgctxt "settings"
msgid "A_ppearance"
msgstr ""

msgid   "Kept as "
  "it is"
msgstr "Bleibt"

#, fuzzy
#| msgid "Old"
msgid "Older"
msgstr "Alt"

#~ msgid "Gone"
#~ msgstr ""

#, c-format
msgid "%s has deleted %d file.\n"
msgid_plural "%s has deleted %d \"files\".\n"
msgstr[0] ""
msgstr[1] ""

msgid "translator-credits"
msgstr ""
"""


def shouted(text, language="de"):
    catalogue = PoFile.read(text if isinstance(text, bytes) else text.encode(), "a.po", None)
    return fill(catalogue, language, lambda texts: [f"ä {t}" for t in texts], lambda _: True)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_what_is_untranslated_changes(newline):
    expected = (
        MESSAGES.replace("msgctxt", "#, fuzzy\nmsgctxt")
        .replace('ance"\nmsgstr ""', 'ance"\nmsgstr "ä A_ppearance"')
        .replace("#, c-format", "#, fuzzy, c-format")
        .replace('[0] ""', r'[0] "ä %s has deleted %d file.\n"')
        .replace('[1] ""', r'[1] "ä %s has deleted %d \"files\".\n"')
    )
    filled, _ = shouted((HEADER + MESSAGES).replace("\n", newline))
    assert filled == (HEADER + expected).replace("\n", newline)
    assert shouted(filled)[0] == filled


def test_lines_may_end_in_carriage_returns_alone():
    assert shouted((HEADER + MESSAGES).replace("\n", "\r")) == shouted(HEADER + MESSAGES)


def test_a_charset_is_kept_while_it_can_spell_the_translations():
    for charset, expected in (("ISO-8859-1", "ISO-8859-1"), ("ASCII", "UTF-8")):
        filled, encoding = shouted(HEADER.replace("UTF-8", charset) + MESSAGES)
        assert (encoding.upper(), f"charset={expected}" in filled) == (expected, True)


def test_a_form_that_also_serves_twenty_one_is_a_plural():
    rule = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);"
    filled, _ = shouted(re.sub("nplurals.*;", rule, HEADER) + MESSAGES)
    assert len(re.findall(r"msgstr\[\d\].*files", filled)) == 3


@pytest.mark.parametrize(
    ("label", "translation", "expected"),
    [
        ("_Open", "Öffnen", "Ö_ffnen"),
        ("Save &As", "Speichern als", "Speichern &als"),
        ("_Open…", "開く…", "開く(_O)…"),
        ("_Copy %s", "%s kopieren", "%s _kopieren"),
    ],
)
def test_a_mnemonic_goes_on_a_letter_of_the_translation(label, translation, expected):
    bare, mnemonic = without_mnemonic(label, lambda *_: False)
    assert (len(bare), with_mnemonic(translation, mnemonic)) == (len(label) - 1, expected)


@pytest.mark.parametrize(
    "text", ["Set max_size now", "R&D", "Salt & pepper", "A &amp; B", "%(a_b)s"]
)
def test_what_only_looks_like_one_stays(text):
    assert without_mnemonic(text, lambda *_: False) == (text, None)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("template", [False, True])
def test_msgfmt_accepts_the_result_even_with_its_fuzzy_entries(tmp_path, template):
    header = HEADER
    if template:
        header = re.sub("nplurals.*;", "nplurals=INTEGER; plural=EXPRESSION;", header)
        header = header.replace("UTF-8", "CHARSET").replace("Language: de", "Language: ")
    (path := tmp_path / "messages.po").write_text(header + MESSAGES)
    filled = luong("translate", path).stdout
    check = ["msgfmt", "--check", "--use-fuzzy", "-o", tmp_path / "out.mo", "-"]
    assert subprocess.run(check, input=filled, check=False).returncode == 0
    label, *_, plural = polib.pofile(filled.decode()).fuzzy_entries()
    assert (label.msgctxt, label.msgstr.count("_")) == ("settings", 1)
    assert "Dateien" in plural.msgstr_plural[1]


def test_what_cannot_be_filled_is_refused(tmp_path):
    def message(content, *flags):
        return refusal("translate", "--format", "po", *flags, stdin=content.encode())

    assert "no PO catalogue" in message("Good morning.\n")
    assert "the catalogue's is de" in message(HEADER, "--target", "en")
    assert "--json" in message(HEADER, "--json")


def test_a_catalogue_keeps_to_one_form_of_address(tmp_path):
    texts = [
        "Hey, where are you?",
        "Thank you for your order.",
        "I love you.",
        "Is this your file?",
    ]
    (path := tmp_path / "de.po").write_text(
        HEADER + "".join(f'\nmsgid "{text}"\nmsgstr ""\n' for text in texts)
    )

    def forms(*flags):
        filled = polib.pofile(luong("translate", path, *flags).stdout.decode())
        return {form for entry in filled for form in forms_of_address(entry.msgstr)}

    assert len(forms()) == 1
    assert [forms("--formality", each) for each in ("formal", "informal")] == [
        {"formal"},
        {"informal"},
    ]
