import pytest
import torch

from model.errors import DataError
from model.network.network import Network
from training.recipe import RECIPES, load_recipe, recipe_for


def test_the_papers_network_has_the_weights_of_its_equations_and_no_others():
    with torch.device("meta"):
        network = Network(load_recipe("paper").model)
    n, words = 1000, 50_000
    lstms = 8 * (4 * n * 2 * n) + 4 * n * n  # The first decoder layer is fed `ht` as well.
    attention = n * n + (n * n + n) + 2 * n * n  # W_a; W_p and v_p; W_c.
    assert network.size == 3 * words * n + lstms + attention


@pytest.mark.parametrize("name", [path.stem for path in sorted(RECIPES.glob("*.toml"))])
def test_flags_override_any_built_in_recipe(name):
    assert load_recipe(name, {"attention_type": "local-m"}).model.attention_type == "local-m"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nlearning_rat = 1", r"training\.learning_rat: Extra"),
        ("[training]\ndropout = 1.5", r"training\.dropout: .*less than 1"),
        ("[model]\nembedding_size = 64", "tied_embeddings needs"),
        ("[model\n", "line 1"),
        ("model = 3", "model"),
    ],
)
def test_a_faulty_recipe_is_refused_by_key(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(DataError, match=f"mine.toml.*{message}"):
        load_recipe(str(tmp_path / "mine.toml"))


def test_defaults_grow_with_the_corpus():
    shapes = [recipe_for(size, {})[1].model for size in (10**3, 4 * 10**6, 10**8)]
    assert [(shape.vocabulary_size, shape.hidden_size) for shape in shapes] == [
        (1000, 384),
        (4200, 384),
        (8000, 512),
    ]
