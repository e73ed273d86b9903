"""Which lines are joined and which gaps part cells, as the plain text shows."""

import random
import textwrap

import pytest

from model.layout.grouping import MAX_HELD_LINES, LineGrouper, group_lines
from model.layout.text import read_layout
from model.text.case import TrueCaser

ENGLISH = TrueCaser(
    ["the", "a", "we", "close", "best", "well", "known", "translation", "sales", "Berlin"]
)
GERMAN = TrueCaser(["die", "und", "Bestellung", "Haus", "Tür", "Versand", "Kosten"])


def plain(text, cases=ENGLISH, join_lines=True):
    layout = read_layout(text, lambda: cases, join_lines)
    return layout.plain if layout else text


def marked(case):
    """Return a text and its plain text. `⏎` is a wrap, and what follows up to `‹` its prefix."""
    first, *rest = case.split("⏎")
    return case.replace("⏎", "\n").replace("‹", ""), " ".join(
        [first, *(line.rpartition("‹")[2] for line in rest)]
    )


@pytest.mark.parametrize(
    "case",
    [
        "I am sorry for the delay, but I do not⏎want to cancel the order. Please send it⏎to me.",
        "I do not⏎want to cancel⏎the order.",
        "I do not⏎want to cancel the order that I placed on Monday.",
        "The selected files will be deleted⏎permanently from this computer",
        "Could not open⏎the file",
        "Thanks.\nGood.\nI do not want the lamp that I⏎ordered on Monday.\nSorry.\nBye.\nTom",
        "The file could not be saved because the disk⏎is full.\n",
        "i am sorry for the delay, but i do not⏎want to cancel the order.",
        "Yesterday in the afternoon we visited⏎Berlin by train.",
        "THE SOFTWARE IS PROVIDED WITHOUT ANY KIND⏎OF WARRANTY.",
        "If the pain gets worse, please call Dr.⏎Smith at once.",
        "It was bought in the spring by the U.S.⏎Army, which has never made any use⏎of it.",
        "The parcel that we sent you weighs approx.⏎five kilos.",
        "The last payment for it was made in⏎2019.",
        "The tests will in time be held for all⏎- or so we hear - who live here.",
        "Hi Anna,\nWe will not be able to send the parcel⏎before Monday.\nBest regards,\nTom\nAcme",
        "Dear Sir or Madam,\nthank you for writing to us about the⏎broken lamp.",
        "We have read your letter and we look forward⏎to hearing from you very soon again\nTom",
        "Send the lamp back to us as soon as you⏎can, and please use this new address:\nTom Lee",
        "Getting Started\nThe program needs a folder in which it⏎can keep its files.",
        "- The parcel was sent to the wrong⏎  ‹address\n- The lamp was broken when it⏎  ‹came",
        "1. Open the door of the machine and⏎   ‹take the filter out.\n2. Wash it.",
    ],
)
def test_wrapped_lines_are_joined(case):
    text, expected = marked(case)
    assert plain(text) == expected
    assert plain(text.replace("\n", "\r\n")) == expected.replace("\n", "\r\n")
    assert plain(text, join_lines=False) == text


@pytest.mark.parametrize(
    "case",
    [
        "Wir haben gestern Ihre neue große⏎Bestellung erhalten.",
        "Wir haben Ihre neue Bestellung am⏎3. Mai erhalten.",
        "Wir haben Ihre neue Bestellung am 3.⏎Mai erhalten.",
        "Wir freuen uns sehr darüber, dass wir⏎Sie bald sehen.",
        "Sehr geehrte Damen und Herren,\nvielen Dank für Ihre Nachricht.",
        "Bitte benutzen Sie nur den hinteren Ein-⏎und Ausgang.",
    ],
)
def test_a_german_noun_may_begin_a_wrapped_line(case):
    text, expected = marked(case)
    assert plain(text, GERMAN) == expected


@pytest.mark.parametrize(
    "prefix", ["> ", ">", "> > ", ">> ", "    ", "\t", "# ", "  // ", "; ", "-- ", "% ", "> # "]
)
def test_prefixes_come_off(prefix):
    text = f"{prefix}We will not charge your card until the\n{prefix}order has left."
    assert plain(text) == "We will not charge your card until the order has left."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "    We will not charge your card\nuntil it has left.",
            "We will not charge your card until it has left.",
        ),
        (
            "/*\n * We will not charge your card\n * until it has left.\n */",
            "/*\nWe will not charge your card until it has left.\n */",
        ),
        (
            "we will not charge your card \nuntil it has left",
            "we will not charge your card until it has left",
        ),
        ("We hope that you like the trans-\nlation.", "We hope that you like the translation."),
        (
            "We hope that you like the hyphen\u00ad\nation.",
            "We hope that you like the hyphenation.",
        ),
        (
            "We hope that you like this well-\nknown book.",
            "We hope that you like this well-known book.",
        ),
        (
            "We hope that you like the anti-\nAmerican book.",
            "We hope that you like the anti-American book.",
        ),
        ("We hope that you will send an e-\nmail.", "We hope that you will send an e-mail."),
        (
            "私たちは商品が倉庫を出るまでカードに\n請求しません。",
            "私たちは商品が倉庫を出るまでカードに請求しません。",
        ),
        (
            "  -a, --all     do not hide the names that\n"
            "                begin with a dot\n  -b            be brief",
            "  -a, --all\tdo not hide the names that begin with a dot\n  -b\tbe brief",
        ),
    ],
)
def test_other_shapes_of_a_paragraph(text, expected):
    assert plain(text) == expected


def test_a_german_compound_is_made_whole():
    text = "Wir berechnen Ihnen dafür keine Versand-\nkosten."
    assert plain(text, GERMAN) == "Wir berechnen Ihnen dafür keine Versandkosten."


@pytest.mark.parametrize(
    "text",
    [
        "eggs\nfresh milk\nflour",
        "Things that we need for the party\nfresh eggs\nwhole milk",
        "- the name of the customer who ordered, and\n- the address.",
        " * the name of the customer who ordered,\n * the address.",
        "a) the name of the customer who ordered\nb) the address.",
        "Anna Smith\n12 High Street,\nOxford,\nEngland.",
        "Senior Vice President of Marketing\nAcme Inc.",
        "Kind regards,\nanna\n-- \nExample Company for Software and Things\nwww.example.org",
        "From: Anna Smith of the sales team in Berlin\nSubject: Your order has left.",
        "Results of the third quarter in Berlin\nSales rose by a tenth.",
        "# How to install the program on a server\nuse the package.",
        "> We will not charge your card until\n> > the order has left.",
        "We will not charge your card until\n\nthe order has left.",
        "The door is open.\nThe window is closed.\nWe are at home.",
        "the door of the house is open.\nthe window is closed.\nwe are all at home now.",
        "where is the train station please\nhow much does the ticket cost\nis there a bus as well",
        "The door of the house is open\nClose the window in the kitchen\nWe are all at home now",
        "<!-- We will not charge your card until the\norder    has left. -->",
        "Option a\nOption b",
        "Sort by\nname\nsize",
        "total = price of the first item\nif total is not known.",
        "Print(the first line of the file);\nreturn the rest.",
        "```\nWe will not charge your card until the\norder has left.\n```",
        "We will not charge your card until the\u2029order has left.",
    ],
)
def test_other_lines_stay_apart(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name    Size    Date", "Name\tSize\tDate"),
        ("name  size  date", "name\tsize\tdate"),
        ("First name  Last name", "First name\tLast name"),
        ("no files | one file | {n} files", "no files\tone file\t{n} files"),
        ("| red | green |", "| red\tgreen |"),
        ("Status      the door is open.", "Status\tthe door is open."),
        ("  -v  print the version", "  -v\tprint the version"),
        ("red apple  sweet\nold lemon  sour", "red apple\tsweet\nold lemon\tsour"),
        (
            "The price of the lamp    high\nthe size of it           small.",
            "The price of the lamp\thigh\nthe size of it\tsmall.",
        ),
    ],
)
def test_gaps_part_cells(text, expected):
    assert plain(text) == plain(text, join_lines=False) == expected


@pytest.mark.parametrize(
    "text",
    [
        "It rains.  We stay at home",
        "Ask Mr.  Smith",
        "I do not  want to cancel the order",
        "I do not   want to cancel the order.",
        "Ich habe die  Bestellung storniert.",
        "Run `ls | wc` or write {{ name | upper }} there.",
        "1.  Open the door",
    ],
)
def test_wide_spaces_in_prose_part_nothing(text):
    assert plain(text) == text


def test_justified_prose_is_joined():
    lines = [
        "We  will  not  charge  your  card",
        "until      the      order     has",
        "left our warehouse in  the  north",
        "of Berlin.",
    ]
    assert plain("\n".join(lines)) == " ".join(lines)


PROSE = (
    "We have received your letter of last week, and we are sorry to hear that the lamp was broken "
    "when it came. Our driver will bring you a new one on Monday. You do not have to pay for it, "
    "and you may keep the old one if you can find any use for it."
)


@pytest.mark.parametrize("width", range(20, 131, 11))
def test_a_paragraph_is_whole_at_any_width(width):
    lines = textwrap.wrap(PROSE, width, initial_indent="> ", subsequent_indent="> ")
    read = plain("\n".join(lines))
    assert all(line.endswith(".") for line in read.splitlines())
    assert read.replace("> ", "").split() == PROSE.split()


def test_a_paragraph_is_one_text_and_any_other_line_is_its_own():
    wrapped = textwrap.fill(PROSE, 50) + "\n"
    comment = "/*\n * We will not charge your card\n * until it has left.\n */\n"
    texts = ["Hi Anna,\n", wrapped, "\n", "Open\n", "Close\r\n", "\n", comment, "Tom"]
    assert group_lines("".join(texts).splitlines(keepends=True)) == texts


def test_the_texts_do_not_depend_on_how_lines_arrive():
    lines = (textwrap.fill(PROSE, 50) + "\nThe end\n").splitlines(keepends=True) * 200
    rng, grouper, texts, at = random.Random(0), LineGrouper(), [], 0
    while at < len(lines):
        count = rng.randint(1, 300)
        texts += grouper.add(lines[at : at + count])
        at += count
        assert min(at, len(lines)) - "".join(texts).count("\n") < MAX_HELD_LINES
    assert texts + grouper.flush() == group_lines(lines)
    assert "".join(group_lines(lines)) == "".join(lines)
    assert len(set(group_lines(lines))) == 2
