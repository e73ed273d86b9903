import pytest

from model.text.annotations.formality import wrong_pronouns


@pytest.mark.parametrize(
    ("source", "german", "formality", "wrong"),
    [
        ("you can go", "Sie können gehen", "informal", {"Sie"}),
        ("your card is here", "ihre Karte ist hier", "informal", {"ihre"}),
        ("they love you", "Sie lieben dich", "informal", set()),
        ("you can go", "Sie können gehen", "formal", set()),
        ("you can go", "du kannst gehen", "formal", {"du"}),
        ("you like Cirque du Soleil", "Sie mögen Cirque du Soleil", "formal", set()),
    ],
)
def test_an_opening_pronoun_is_wrong_only_if_it_must_be_the_reader(
    source, german, formality, wrong
):
    assert wrong_pronouns(german, source, formality) == wrong
