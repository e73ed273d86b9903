import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Before any test can import onnxruntime.

import pytest
import torch
from hypothesis import HealthCheck, settings

from model.bundle import Bundle
from model.translator import Translator
from tests import toy

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Already here, for the fixtures of a module. Other tests have the other cores.
torch.set_num_threads(1)


def pytest_addoption(parser):
    parser.addoption("--image", help="a built image, for tests/test_container.py")
    parser.addoption("--engine", default="docker run", help="the command that runs it")


@pytest.fixture(autouse=True)
def _seeded_and_single_threaded():
    torch.manual_seed(0)
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def en_de():
    return Translator.load(Bundle.open("en-de"))


@pytest.fixture(scope="session")
def toy_translator():
    return Translator.load(Bundle.open(toy.BUNDLE))
