"""The examples that stand beside each rule for protected spans."""

from functools import cache

import pytest

from model.text.protected import RULES, compile_pattern
from model.text.tokens import tokenize


@cache
def pattern_of(name):
    return compile_pattern(f"(?&{name})")


def first_match(text, start):
    """Return the name of the first rule that matches at `start`, and where its match ends."""
    for rule in RULES:
        if match := pattern_of(rule.name).match(text, start):
            return rule.name, match.end()
    return None, start


def test_each_rule_has_a_name_of_its_own_and_examples_of_both_sorts():
    assert len({rule.name for rule in RULES}) == len(RULES)
    assert all(rule.matches and rule.rejects for rule in RULES)


@pytest.mark.parametrize(
    ("name", "example"), [(rule.name, example) for rule in RULES for example in rule.matches]
)
def test_a_rule_is_the_first_to_match_its_examples(name, example):
    marked = example if "⟨" in example else f"⟨{example}⟩"
    start, end = marked.index("⟨"), marked.index("⟩") - 1
    text = marked.replace("⟨", "").replace("⟩", "")
    assert first_match(text, start) == (name, end)
    assert (start, end) in [(t.start, t.end) for t in tokenize(text) if t.protected]


@pytest.mark.parametrize(
    ("name", "text"), [(rule.name, text) for rule in RULES for text in rule.rejects]
)
def test_a_rule_takes_no_token_of_its_counterexamples(name, text):
    assert name not in [first_match(text, token.start)[0] for token in tokenize(text)]
