"""The options that choose which tests run and how, and the fixtures that all tests share."""

import math
import os
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, is_hypothesis_test, settings

from model.bundle import Bundle
from model.translator import Translator
from tests import toy

QUICK = (
    "model",
    "app/engine",
    "app/api/test_routes.py",
    "app/test_logs.py",
    "app/test_settings.py",
    "model/corpus",
    "training/data",
    "test_dependencies.py",
)
"""The folders and files of `--quick`. The rest train networks, or start many processes."""
QUICK_EXAMPLES, WIDE_EXAMPLES = 0.2, 10
"""Factors on the number of examples that each property test asks for."""

# By default every run draws the same examples, so that a change fails only by its own fault.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "wide",
    settings.get_profile("default"),
    deadline=None,
    print_blob=True,
    suppress_health_check=list(HealthCheck),
)
torch.set_num_threads(1)  # Before any module's fixtures run. Other tests have the other cores.


def pytest_addoption(parser):
    group = parser.getgroup("luong")
    for flag, meaning in (
        ("--quick", "run only the quick tier, with fewer examples for each property"),
        ("--wide", "run only the property tests, on many more examples, drawn at random"),
        ("--downloads", "also run the tests that download a model"),
        ("--no-skips", 'fail a test that skips, unless its reason begins with "only"'),
    ):
        group.addoption(flag, action="store_true", help=meaning)
    group.addoption("--image", help="a built image, for tests/test_container.py")
    group.addoption("--engine", default="docker run", help="the command that runs it")


def pytest_configure(config):
    settings.load_profile("wide" if config.option.wide else "seeded")
    if not config.option.downloads:
        os.environ["HF_HUB_OFFLINE"] = "1"  # So that a test which lacks the mark fails.


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _is_selected(item)])
    items[:] = filter(_is_selected, items)
    if config.option.wide or config.option.quick:
        for test in {item.function for item in items if _is_property(item)}:
            _scale_examples(test, WIDE_EXAMPLES if config.option.wide else QUICK_EXAMPLES)


def _is_selected(item):
    option = item.config.option
    if item.get_closest_marker("downloads") and not option.downloads:
        return False
    if option.wide:
        return _is_property(item)
    if option.quick:
        return any(item.path.is_relative_to(Path(__file__).parent / path) for path in QUICK)
    return True


def _is_property(item):
    return is_hypothesis_test(item.function)


def _scale_examples(test, factor):
    # A profile cannot do this, because a test's own `@settings` override it.
    own = test._hypothesis_internal_use_settings
    examples = math.ceil(factor * own.max_examples)
    test._hypothesis_internal_use_settings = settings(own, max_examples=examples)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)


def _fail_if_skipped(report, config):
    """Apply `--no-skips`. A reason such as "only on Linux" names what no install can provide."""
    if config.option.no_skips and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith("only"):
            report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {reason}"
    return report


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
