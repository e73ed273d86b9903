"""The examples in the docs, run as they are written."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import environment, luong, serving

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )


def test_decoding_with_onnxruntime_and_sentencepiece_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export, decode = map(shlex.split, blocks("docs/bundles.md", "sh")[0].splitlines())
    Path("decode.py").write_text(blocks("docs/bundles.md", "python")[0], encoding="utf-8")
    assert luong(*export[1:]).returncode == 0
    for text in (decode[-1], "A 40-year-old man paid 1,500 euros (about 1,700 dollars)."):
        printed = subprocess.check_output(
            [sys.executable, *decode[1:-1], text], env=environment(PYTHONUTF8="1")
        )
        flags = "--model", "exported", "--beam-size", 1, "--numbers", "keep"
        ours = luong("translate", *flags, stdin=text.encode())
        assert printed.splitlines()[-1] == ours.stdout


def test_the_reply_in_the_readme_is_real():
    def roughly(number):  # CPUs round differently.
        return pytest.approx(float(number), abs=0.05)

    [curl] = (block for block in blocks("README.md", "sh") if block.startswith("curl"))
    with serving() as client:
        reply = client.post("/translate", json=json.loads(shlex.split(curl)[-1]))
    assert reply.json() == json.loads(blocks("README.md", "json")[0], parse_float=roughly)


def test_the_check_in_the_readme_is_real(tmp_path, monkeypatch):
    def without_digits(text):  # CPUs round differently.
        return re.sub(r"0\.\d\d", "", text)

    monkeypatch.chdir(tmp_path)
    write, check, *shown = blocks("README.md", "console")[0].splitlines(keepends=True)
    subprocess.run(write.removeprefix("$ "), shell=True, check=True)
    printed = luong(*check.split()[2:]).stdout.decode()
    assert without_digits(printed) == without_digits("".join(shown))
