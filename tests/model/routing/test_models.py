"""Choosing a model by its languages and its name."""

from dataclasses import replace

import pytest

from model.bundle import Bundle
from model.errors import RequestError
from model.routing.models import ModelSet
from tests import toy


@pytest.fixture
def models():
    bundle = Bundle.open(toy.BUNDLE)
    described = [("a", "en", "de"), ("b", "en", "de"), ("c", "en", "fr"), ("d", "de", "en")]
    updates = ({"name": name, "source": a, "target": b} for name, a, b in described)
    return ModelSet(replace(bundle, manifest=bundle.manifest.model_copy(update=u)) for u in updates)


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [
        (("en-GB", "de_AT"), "a"),
        (("auto", "FR"), "c"),
        (("de", None), "d"),
        (("en", "de", "b"), "b"),
        ((None, None, "b"), "b"),
    ],
)
def test_choosing_a_model(models, asked, chosen):
    assert models.choose(*asked).manifest.name == chosen


@pytest.mark.parametrize(
    ("asked", "field", "message"),
    [
        ((None, None), "source", "pairs en-de, en-fr, de-en$"),
        (("en", None), "target", "pairs en-de, en-fr$"),
        (("de", "fr"), "target", 'from "de" to "fr"; there are en-de, en-fr, de-en'),
        (("Deutsch", None), "source", "there are en-de"),
        (("de", None, "a"), "source", "a translates en-de"),
        ((None, None, "z"), "model", "a, b, c, d"),
    ],
)
def test_a_request_that_settles_no_pair_is_told_the_pairs(models, asked, field, message):
    with pytest.raises(RequestError, match=message) as caught:
        models.choose(*asked)
    assert caught.value.field == field


def test_narrowing_keeps_the_default_of_each_pair_that_fits(models):
    assert [bundle.manifest.name for bundle in models.narrowed("en", None).bundles] == ["a", "c"]
