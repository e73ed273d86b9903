"""Every package that is imported is declared in pyproject.toml and pinned in constraints.txt."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
FOLDERS = "app", "model", "training", "benchmarks", "tests"


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


SERVING = names(PROJECT["dependencies"])
EVERYTHING = SERVING.union(*map(names, PROJECT["optional-dependencies"].values())) - {"luong"}


def imported_packages(folder):
    modules = set()
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - {*FOLDERS, *sys.stdlib_module_names}


@pytest.fixture(scope="module")
def distributions():
    return packages_distributions()


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("app", SERVING),
        ("model", SERVING | {"torch"}),
        ("training", EVERYTHING),
        ("benchmarks", EVERYTHING | {"joeynmt"}),  # A peer that is installed by hand.
        ("tests", EVERYTHING),
    ],
    ids=FOLDERS,
)
def test_what_is_imported_is_declared(distributions, folder, allowed):
    undeclared = {
        package
        for package in imported_packages(folder)
        if not names(distributions.get(package, [package])) & allowed
    }
    assert undeclared == set()


def test_what_is_declared_is_pinned():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    assert EVERYTHING - names(line for line in lines if not line.startswith("#")) == set()
