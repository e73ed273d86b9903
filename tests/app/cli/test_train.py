"""The closing message of `luong train`. tests/training has the training itself."""

import logging
from argparse import ArgumentParser, Namespace

import pytest

import training.run
from app.cli import train

LANGUAGES = "--source de --target en"


@pytest.mark.parametrize(
    ("flags", "pairs", "expected"),
    [
        (
            f"{LANGUAGES} --train a.tmx --valid b.po",
            2,
            "luong serve --models mine en-de --memory a.tmx --memory b.po",
        ),
        (f"{LANGUAGES} --train a.tmx", 10**7, "luong serve --models mine en-de"),
        (
            "--source en --target pt-PT --train a.tmx --columns id,pt,en",
            2,
            "luong corpus --source en --target pt-PT --columns id,pt,en a.tmx > mine-memory.tsv && "
            "luong serve --models mine de-en en-de --memory mine-memory.tsv",
        ),
    ],
    ids=["plain", "too large for a memory", "with flags that serving lacks"],
)
def test_it_says_how_to_serve_the_model(tmp_path, monkeypatch, caplog, flags, pairs, expected):
    caplog.set_level(logging.INFO)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(training.run, "train", lambda *_: pairs)
    for name in ("a.tmx", "b.po"):
        (tmp_path / name).touch()
    train.declare(parser := ArgumentParser())
    train.run(parser.parse_args([*flags.split(), "--out", "mine"], Namespace(started=0)))
    assert caplog.messages[-1] == f"serve it with: {expected}"
