import pytest

from model.bundle import Bundle
from model.translator import Translator


@pytest.fixture(scope="package")
def models(en_de):
    """The shipped models, by their source language."""
    return {"en": en_de, "de": Translator.load(Bundle.open("de-en"))}
