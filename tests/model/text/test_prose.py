"""Where code ends and prose begins."""

import pytest

from tests.reading import read, sentences_of


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        # Prose that has the shape of code.
        ("en", "This is _very important_.", 'this is "very important".'),
        ("en", "It is __so bad__, and _so_ is __init__", 'it is "so bad", and "so" is ⟨__init__⟩'),
        ("en", "We won.People cheered.", "we won. | people cheered."),
        ("en", "It was 2020.People left.", "it was ⟨2020⟩. | people left."),
        ("en", "The reason is:we left", "the reason is:we left"),
        ("en", "name:Red and is:open", "name:red and ⟨is:open⟩"),
        ("en", "Call window.Close or user.Name", "call ⟨window.Close⟩ or ⟨user.Name⟩"),
        ("de", "Die Lehrer*innen und Kund:innen", "die lehrerinnen und kundinnen"),
        ("de", "Mitarbeiter_innen, LehrerInnen", "mitarbeiterinnen, lehrerinnen"),
        ("de", "jede*r Schüler/-in", "jeder schülerin"),
        ("de", "mit MwSt", "mit mwst"),
        # Letters that the model has no piece for.
        ("en", "The oﬃce ﬁle", "the office file"),
        ("en", "I like ǧarḥa", "i like ⟨ǧarḥa⟩"),
        # Codes that touch words.
        ("en", r"Use \textbf{this}.", 'use "this".'),
        ("en", r"Use \textbf{max_size}.", r"use ⟨\textbf{max_size}⟩."),
        ("en", "un<b>believ</b>able", "unbelievable"),
        ("en", "It is N/A.", "it is ⟨N/A⟩."),
        ("en", r"It is \emph{very red}.", 'it is "very red".'),
        ("en", r"Good morning.\nThe door", r"good morning. | ⟨\n⟩ | the door"),
        ("en", r"Warning\a: stop", r"warning⟨\a⟩: stop"),
        ("en", r"See docs\notes.txt", r"see ⟨docs\notes.txt⟩"),
        ("en", "The §cred§r door", 'the "red" door'),
        ("en", "The \x1b[1mred\x1b[0m door", 'the "red" door'),
        ("en", "<b>Hello %s</b> again", '"hello ⟨%s⟩" again'),
        ("en", "Read % d of ~D in ''{0}''", "read ⟨% d⟩ of ⟨~D⟩ in ⟨''{0}''⟩"),
        ("en", "a 50% discount", "a ⟨50%⟩ discount"),
        ("en", "{% if n > 1 %}Go.{% endif %}", "⟨{% if n > 1 %}⟩ | go. | ⟨{% endif %}⟩"),
        ("en", "Hello <?php echo $a->b; ?>!", "hello ⟨<?php echo $a->b; ?>⟩!"),
        # Markers, keys and units.
        ("en", "i. Open it. ii. Close it.", "⟨i.⟩ | open it. | ⟨ii.⟩ | close it."),
        ("en", "A. Open it\nA. Smith came", "⟨A.⟩ | open it | a. smith came"),
        ("en", "- [x] open it", "- ⟨[x]⟩ | open it"),
        ("en", "e.g. this", "e.g. this"),
        ("de", "1. Tür öffnen\n1. Mai", "⟨1.⟩ | tür öffnen | ⟨1⟩. mai"),
        ("en", "Go on [y/N] or default:LTR", "go on ⟨[y/N]⟩ or ⟨default:LTR⟩"),
        ("en", "It weighs 3.5to in 20years", "it weighs ⟨3.5to⟩ in ⟨20⟩years"),
        ("de", "das 3te und 10fach", "das ⟨3⟩te und ⟨10⟩fach"),
    ],
)
def test_the_model_reads_the_prose_and_not_the_code(models, language, text, expected):
    assert read(text, models[language]) == expected


@pytest.mark.parametrize(
    ("label", "plain", "keys"),
    [
        ("Pr&int the page", "print the page", ["&i"]),
        ("Save &as...", "save as...", ["&a"]),
        ("&Yes or &No", "yes or no", ["&Y", "&N"]),
        ("_Don't save", "don't save", ["_D"]),
        ("A_ppearance", "appearance", ["_p"]),
        ("Show hi_dden files", "show hidden files", ["_d"]),
        ("Show _hidden files", "show hidden files", ["_h"]),
    ],
)
def test_a_label_is_read_without_its_mnemonic(en_de, label, plain, keys):
    [sentence] = sentences_of(label, en_de)
    assert read(label, en_de) == plain
    assert [each.prefix + each.key for each in sentence.mnemonics] == keys


@pytest.mark.parametrize(
    "text",
    [
        "Set max_size now",
        "Use the _id field",
        "Read the _name field.",
        "R&D and Q&A",
        "Tom&Jerry like salt&pepper",
        "A &amp; B & C",
        "%(a_b)s",
        "&aThe door",
        "Define _DEBUG",
    ],
)
def test_what_only_looks_like_a_mnemonic_is_none(en_de, text):
    assert not any(sentence.mnemonics for sentence in sentences_of(text, en_de))


def test_the_model_does_not_see_the_ellipsis_of_a_command(en_de):
    [[command], [bare], [other]] = (
        sentences_of(text, en_de) for text in ("Save as...", "Save as", "Save it...")
    )
    assert command.source == bare.source
    assert other.pieces[-1]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("Tuesday, May 7, 2024", "May"),
        ("Invoice for May", "May"),
        ("You May Go", "may"),
        ("Room no. 4", "No"),
        ("INVOICE NO. 12", "No"),
        ("I said no. 5 people left.", "no"),
    ],
)
def test_a_capital_that_changes_the_meaning_is_shown(en_de, text, form):
    assert form in [token.form for each in sentences_of(text, en_de) for token in each.tokens]


def test_a_price_without_cents_is_localised(models):
    assert read("1.299,– Euro", models["de"]) == "⟨1,299.–⟩ euro"
