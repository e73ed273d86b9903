"""Runs that the first release began, with a shipped model or a file that has changed since."""

import json

import pytest

from model.errors import DataError
from tests import toy
from training.recipe import load_recipe
from training.settings import settle_recipe
from training.trainer.run_folder import RunFolder

STORED = json.loads((toy.FORMAT_1 / "interrupted/run/settings.json").read_bytes()) | {
    "--init": "a347ecc9",
    "--train": {"1 (memory.TMX.gz)": "old", "2 (more.tsv)": "same"},
}


@pytest.fixture
def folder(tmp_path):
    folder = RunFolder(tmp_path)
    folder.work.mkdir()
    folder.checkpoint.touch()
    (folder.work / "settings.json").write_text(json.dumps(STORED))
    return folder


def given(folder, changes):
    """Return the settings of the same command today, when another recipe would be chosen."""
    recipe = folder.recipe_to_resume(load_recipe("tune"))
    return {key: value for key, value in STORED.items() if key != "format"} | {
        "--init": "en-de",
        "--train": {"1 (memory.TMX.gz)": "new", "2 (more.tsv)": "same"},
        "recipe": settle_recipe(recipe, None, predates_annotations=True).model_dump(mode="json"),
        **changes,
    }


def test_the_same_command_resumes_with_the_recipe_that_it_had(folder):
    with folder.claim(settings := given(folder, {})):
        assert settings["recipe"]["training"]["learning_rate"] == 0.01


@pytest.mark.parametrize(
    "changes",
    [
        {"--init": "de-en"},
        {"--init": "0123abcd"},
        {"--train": {"1 (memory.TMX.gz)": "new", "2 (more.tsv)": "edited"}},
        {"--train": {"1 (other.tmx)": "new", "2 (more.tsv)": "same"}},
    ],
)
def test_another_command_is_still_refused(folder, changes):
    with pytest.raises(DataError, match=next(iter(changes))), folder.claim(given(folder, changes)):
        pass
