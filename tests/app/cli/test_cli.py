"""The commands, as a user runs them."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import sys

import pytest
import sacrebleu

from app.cli.translation import MAX_DOCUMENT_BYTES
from model.bundle import Bundle
from model.text.annotations.formality import forms_of_address
from tests import toy
from tests.commands import LUONG, environment, luong, refusal, serving

TOY = ("--model", toy.BUNDLE)


def test_translate_goes_line_for_line_and_keeps_the_line_endings():
    result = luong(
        "translate", *TOY, stdin="\ufeff Old dog sleeps.\r\n\n7\nRed tree.".encode(), LC_ALL="C"
    )
    assert result.stdout.decode() == " Schläft Hund alt.\r\n\n7\nBaum rot."


def test_translate_writes_an_object_for_each_line_of_a_file(tmp_path):
    (tmp_path / "text").write_bytes("Good morning.\r\n\r\n".encode("utf-16"))
    result = luong(
        "translate", tmp_path / "text", "--target", "de", "--alignment", "--encoding", "utf-16"
    )
    first, blank = map(json.loads, result.stdout.splitlines())
    assert [word["text"] for word in first["alignment"]["source_words"]] == ["Good", "morning", "."]
    assert (first["model"], "attention" in first, blank["text"]) == ("en-de", False, "")


def test_standard_input_has_one_direction_and_one_form_of_address():
    lines = "Hat\nWar\nKind\nHey, where are you?\nThank you for your order.\nI love you.\n"
    lines += "The children play in the garden, and the weather is fine.\n"
    quoted = "Der Hund ist alt, und die Katze schläft im Garten."
    result = luong("translate", "--json", stdin=(lines + quoted).encode())
    *results, last = map(json.loads, result.stdout.splitlines())
    assert [(each["source"], each["target"]) for each in results] == [("en", "de")] * 7
    assert len(forms_of_address("\n".join(each["text"] for each in results))) == 1
    assert last["text"] == quoted


def test_text_in_the_target_language_is_left_and_counted():
    result = luong("translate", "--target", "de", stdin=b"Der Hund ist alt.\n\n")
    assert result.stdout == b"Der Hund ist alt.\n\n"
    assert b"already in the target language: 1;" in result.stderr


def test_wrapped_lines_are_joined_in_a_stream_as_in_a_file(tmp_path):
    text = b"I am sorry for the delay, but I do not\nwant to cancel the order. Please send it\n"
    text += b"to my new address.\n"
    (tmp_path / "mail").write_bytes(text)
    joined, whole, apart = (
        luong("translate", "--model", "en-de", *flags, stdin=stdin).stdout
        for flags, stdin in (
            ([], text),
            ([], text.replace(b"\n", b" ")),
            (["--no-join-lines"], text),
        )
    )
    assert joined.split() == whole.split() != apart.split()
    assert joined.count(b"\n") == apart.count(b"\n") == 3
    luong("translate", "--model", "en-de", tmp_path / "mail", "--out", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == joined


@pytest.mark.parametrize(
    ("name", "encoding", "flags"),
    [
        ("page.HTML", "utf-8-sig", []),
        ("page.xml", "cp1252", ["--encoding", "cp1252"]),
        ("page.txt", "utf-16", ["--encoding", "utf-16", "--format", "xml"]),
    ],
)
def test_markup_is_one_document_and_keeps_its_encoding(tmp_path, name, encoding, flags):
    page = '<div class="Red ä">\r\n<p>{}</p>\r\n</div>'
    (tmp_path / name).write_bytes(page.format("Old dog sleeps.").encode(encoding))
    result = luong("translate", *TOY, tmp_path / name, *flags)
    assert result.stdout == page.format("Schläft Hund alt.").encode(encoding)


def test_a_result_object_for_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-1"><p class="ä">{}</p>'
    source = page.format("Red tree.").encode("latin-1")
    result = luong("translate", *TOY, "--format", "html", "--json", stdin=source)
    assert json.loads(result.stdout)["text"] == page.format("Baum rot.")


def test_a_document_over_the_limit_is_refused():
    page = b" " * (MAX_DOCUMENT_BYTES + 1)
    message = refusal("translate", "--format", "html", "--json", stdin=page)
    assert f"standard input is over the limit of {MAX_DOCUMENT_BYTES:,} bytes" in message


def test_translate_takes_a_glossary_and_localizes_numbers(tmp_path):
    (tmp_path / "terms.csv").write_bytes("de;en\r\nKöter;dog\r\n".encode("utf-8-sig"))
    flags = "--glossary", tmp_path / "terms.csv", "--numbers", "localize", "--format", "html"
    page = b"<p>The dog costs</p>\n<p>1,500.25 euros.</p>"
    text = json.loads(luong("translate", "--target", "de", "--json", *flags, stdin=page).stdout)
    assert (text["text"].count("Köter"), text["text"].count("1.500,25")) == (1, 1)


def test_translate_answers_a_line_before_the_next_one_comes():
    with subprocess.Popen(
        [LUONG, "translate", *TOY], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for number in (b"1\n", b"2\n"):
            process.stdin.write(number)
            assert process.stdout.readline() == number


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("translate --source fr", b"", "--source: .*de-en, en-de"),
        ("translate --target de --n-best 9", b"", "--n-best: .*4"),
        ("translate --target de no-such-file", b"", "no-such-file"),
        ("translate --target de", b"caf\xe9", "standard input is not utf-8.*--encoding"),
        ("translate --glossary terms.tsv", b"", "cannot read terms.tsv"),
        ("translate --format xml", b"<a>\n</b>", "luong: standard input is not .*line 2"),
        ("translate --format po --n-best 2", b"", "--n-best: does not go with the format po"),
        ("translate sheet.xlsx", b"", r"sheet.xlsx is a spreadsheet.*\.docx"),
        ("translate a.txt b.txt", b"", "--out: is needed"),
        ("translate --model en-fr", b"", r"en-fr is neither .*\(de-en, en-de\)"),
        ("train --source en --target EN --train a --out b", b"", "--target: is en"),
        ("train --source en --target de --train a --out b --minutes nan", b"", "not above zero"),
        ("export en-de --out b --runtime torchscript --precision int8", b"", "ONNX only"),
        ("serve --port 70000", b"", "--port is 70000.*65535"),
    ],
)
def test_a_mistake_gets_a_message(arguments, stdin, message):
    assert re.search(message, refusal(*arguments.split(), stdin=stdin))


def test_serve_refuses_a_bad_variable_a_busy_port_and_a_damaged_bundle(tmp_path):
    assert "LUONG_PORT is 'tcp://luong'" in refusal("serve", LUONG_PORT="tcp://luong")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(
            "serve", "--models", toy.BUNDLE, "--port", taken.getsockname()[1]
        )
    (shutil.copytree(toy.BUNDLE, tmp_path / "mine") / "step.onnx").write_bytes(b"")
    assert "mine is damaged: step.onnx" in refusal("serve", "--models", tmp_path)


def test_the_command_named_for_missing_torchscript_graphs_makes_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    message = refusal("translate", *TOY, "--runtime", "torchscript")
    command, out = re.search(r"Run: luong (.*), and use (\S+)", message).groups()
    assert luong(*shlex.split(command)).returncode == 0
    assert Bundle.open(out).manifest.graphs == {"torchscript": "float32"}
    assert not list((tmp_path / out).glob("*.onnx"))
    with serving("--models", out, "--runtime", "torchscript") as client:
        reply = client.post("/translate", json={"text": "Red tree.", "alignment": True}).json()
    assert reply["translations"][0]["text"] == "Baum rot."
    assert "in use" in refusal(*shlex.split(command))


def test_without_torch_the_install_command_is_named():
    without_torch = (
        "import sys, app.cli; sys.modules['torch'] = None; sys.exit(app.cli.main(sys.argv[1:]))"
    )
    for arguments in (
        "serve --runtime torchscript --workers 1",
        "export en-de --out b",
        "train --source en --target de --train a --out b",
    ):
        result = subprocess.run(
            [sys.executable, "-c", without_torch, *arguments.split()],
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 1
        assert 'pip install ".[train]"' in result.stderr


def test_serving_loads_no_torch_and_leaves_no_telemetry_behind(tmp_path):
    script = (
        "import sys, app.cli, app.server.worker, app.settings, app.server.supervisor;"
        "from app.server.worker import Documents, Service, create_app;"
        "create_app(Service(app.settings.Settings()), Documents(spool=None));"
        "print(*{'torch', 'onnx', 'training', 'onnxruntime'} & set(sys.modules))"
    )
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TMPDIR"), str(tmp_path))
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=environment(**folders, CI=""), cwd=tmp_path
    )
    assert loaded.split() == [b"onnxruntime"]
    assert list(tmp_path.iterdir()) == []


def test_evaluate_gives_sacrebleus_figures_and_can_record_them(tmp_path):
    model = shutil.copytree(toy.BUNDLE, tmp_path / "mine")
    sources, references = zip(*toy.pairs(40, seed=5), strict=True)
    references = [reference.replace("Hund", "Köter") for reference in references]
    (tmp_path / "news.en").write_text("\n".join(sources), encoding="utf-8")
    (tmp_path / "news.de").write_text("\n".join(references), encoding="utf-8")
    outputs = luong("translate", *TOY, tmp_path / "news.en").stdout.decode().split("\n")
    result = luong(
        "evaluate", tmp_path / "news.en", tmp_path / "news.de", "--model", model, "--json", "--save"
    )
    bleu, chrf = map(json.loads, result.stdout.splitlines())
    assert 30 < bleu["value"] == round(sacrebleu.corpus_bleu(outputs, [references]).score, 2) < 95
    assert chrf["value"] == round(sacrebleu.corpus_chrf(outputs, [references]).score, 2)
    assert [score.model_dump() for score in Bundle.open(model).manifest.scores[-2:]] == [bleu, chrf]
