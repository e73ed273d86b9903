import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import RequestError, SizeError
from model.options import Options
from model.text.document import read_sentences
from model.text.glossary import MAX_TERM_LENGTH, MAX_TERMS, Glossary
from model.text.tokens import tokenize

TERMS = {
    "bench": "Werkbank",
    "bench press": "Bankdrücken",
    "Apple": "Apple Inc.",
    "apple": "Apfel",
    "C++": "C++",
    "driver's seat": "Fahrersitz",
    "e-mail": "E-Mail",
    "Yahoo! Mail": "Yahoo! Mail",
}


def matches(text, glossary, vocabulary):
    sentences = read_sentences(text, "en", vocabulary, glossary=glossary)
    return [t.replacement for sentence in sentences for t in sentence.tokens if t.replacement]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("a bench, a bench  press and a bench pressed", ["Werkbank", "Bankdrücken", "Werkbank"]),
        ("benches, benchmark, workbench, bench-mounted, bench_id, www.a.de/bench", []),
        ('Bench one. He said: "Bench two."', ["Werkbank"] * 2),
        ("we met Mr Bench", []),
        ("the BENCH. THE BENCH PRESS", ["Werkbank", "Bankdrücken"]),
        ("How to Clean the Bench", ["Werkbank"]),
        ("an apple from Apple", ["Apfel", "Apple Inc."]),
        ("in C++, by e-mail, from the driver’s se\u00adat", ["C++", "E-Mail", "Fahrersitz"]),
        ("Clean the b&ench", ["Werkbank"]),
        ("We use Yahoo! Mail here.", ["Yahoo! Mail"]),
    ],
)
def test_whole_words_match_longest_first(en_de, text, terms):
    assert matches(text, Glossary(TERMS), en_de.vocabulary) == terms


def test_the_longest_term_of_two_glossaries_wins_and_then_the_upper(en_de):
    both = Glossary({"bench": "Bank", "a": "b"}).over(Glossary(TERMS))
    found = matches("the bench, the bench press, the apple", both, en_de.vocabulary)
    assert found == ["Bank", "Bankdrücken", "Apfel"]


WORDS = st.lists(
    st.sampled_from(["an", "and", "ant", "ß", "ss", "(", "5 km"]), min_size=1, max_size=4
)


@settings(max_examples=100)
@given(terms=st.lists(WORDS.map(tuple), max_size=8), words=st.lists(WORDS, min_size=1, max_size=3))
def test_matches_are_those_of_trying_every_term_everywhere(en_de, terms, words):
    words, expected, start = [word for some in words for word in some], [], 0
    while start < len(words):
        fitting = (term for term in terms if tuple(words[start : start + len(term)]) == term)
        longest = max(fitting, key=len, default=())
        expected += ["_".join(longest)] if longest else []
        start += len(longest) or 1
    text, glossary = " ".join(words), Glossary({" ".join(t): "_".join(t) for t in terms})
    tokens = glossary.apply(text, tokenize(text), en_de.vocabulary.cases["en"], any_case=False)
    assert [token.replacement for token in tokens if token.replacement] == expected


def test_terms_are_not_tokenised_so_that_a_large_glossary_is_quick(monkeypatch):
    monkeypatch.setattr("model.text.tokens._TOKEN", None)
    assert len(Glossary({f"w{n}" + "(" * 190: "(" * 200 for n in range(MAX_TERMS)})) == MAX_TERMS


@pytest.mark.parametrize("texts", [["a " * 600], ["a " * 60] * 10])
def test_a_glossary_may_not_blow_a_request_up(en_de, texts):
    options = Options(glossary=Glossary({"a": "x" * 200}))
    en_de.read(["a " * 400], options)
    with pytest.raises(SizeError, match="characters added") as caught:
        en_de.read(texts, options)
    assert caught.value.field == "glossary"


def test_a_term_is_applied_whole(en_de):
    options = Options(glossary=Glossary({"bench": "Werkbank"}))
    [result] = en_de.translate(["The bench is near the benchmark."], options)
    assert result.text.count("Werkbank") == 1
    assert "bench" not in result.text.rstrip(".").split()


def test_a_term_takes_the_capitals_of_its_place_unless_it_is_kept(en_de):
    options = Options(glossary=Glossary({"open": "öffnen", "npm": "npm"}))
    results = en_de.translate(["open", "Open!", "OPEN", "npm"], options)
    assert [result.text for result in results] == ["öffnen", "Öffnen!", "ÖFFNEN", "npm"]


@pytest.mark.parametrize(
    ("terms", "error", "message"),
    [
        ({f"t{n}": "x" for n in range(MAX_TERMS + 1)}, SizeError, "5,000 terms"),
        ({"a": "x" * (MAX_TERM_LENGTH + 1)}, SizeError, "200 characters"),
        ({" ": "x"}, RequestError, "empty"),
        ({"a": "\u200b"}, RequestError, "empty"),
        ({"a": "x\ny"}, RequestError, "U.000A"),
        ({"a": "\ufffc"}, RequestError, "U.FFFC"),
        ({"a b": "x", "a  b": "y"}, RequestError, "two translations"),
    ],
)
def test_bad_terms_are_refused(terms, error, message):
    with pytest.raises(error, match=message) as caught:
        Glossary(terms)
    assert caught.value.field == "glossary"
