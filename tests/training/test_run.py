"""`luong train`, from files to a bundle."""

import logging
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from model.bundle import WEIGHTS_FILE, Bundle
from model.corpus.entries import CorpusOptions
from model.errors import DataError
from model.options import Options
from model.translator import Translator
from tests import toy
from tests.commands import environment, luong
from training.run import Run, train
from training.trainer import step
from training.trainer.run_folder import RunFolder


@pytest.fixture
def run(tmp_path):
    corpus = toy.write_corpus(tmp_path / "toy.tsv")
    return Run(
        CorpusOptions("en", "de"),
        [corpus],
        tmp_path / "out",
        "toy",
        recipe=str(toy.RECIPE),
        steps=40,
    )


def start(run, **changes):
    train(run := replace(run, **changes), time.monotonic())
    return Bundle.open(run.out)


def weights(folder):
    return (folder / WEIGHTS_FILE).read_bytes()


@pytest.fixture
def steps(monkeypatch):
    """Records the source and the learning rate of each step; `stop_at` sends Ctrl-C during one."""

    class Steps(list):
        stop_at = None

    def update(stepper, batch, **options):
        state = stepper.state
        seen.append((batch.source.tolist(), state.optimizer.param_groups[0]["lr"]))
        if state.progress.step + 1 == seen.stop_at:
            os.kill(os.getpid(), signal.SIGINT)
        return real(stepper, batch, **options)

    seen, real = Steps(), step.Stepper.update
    monkeypatch.setattr(step.Stepper, "update", update)
    return seen


def test_a_run_learns_the_toy_language_with_its_numbers_and_links(run):
    toy.write_corpus(run.train[0], 3000)
    bundle = start(run, steps=300)
    sources, targets = zip(*toy.pairs(50, seed=1), strict=True)
    results = Translator.load(bundle).translate(sources, Options(alignment=True))
    assert sum(result.text == target for result, target in zip(results, targets, strict=True)) >= 47
    links = [
        (link, len(r.alignment.source_words) - 2) for r in results for link in r.alignment.links
    ]
    mirrored = [
        link.source_index + link.target_index == last
        for link, last in links
        if link.target_index <= last
    ]
    assert sum(mirrored) / len(mirrored) > 0.9
    assert bundle.manifest.scores[0].value > 90
    assert not RunFolder(run.out).checkpoint.exists()


@pytest.mark.parametrize(("limit", "stop_at"), [(40, 17), (None, 110)])
@pytest.mark.usefixtures("brief_head")
def test_an_interrupted_run_resumes_to_the_very_same_model(run, tmp_path, steps, limit, stop_at):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        toy.RECIPE.read_text().replace("validate_every = 50", "validate_every = 25\npatience = 2")
    )
    run = replace(run, steps=limit, recipe=str(recipe))
    start(run, out=tmp_path / "unbroken")
    unbroken, steps[:], steps.stop_at = steps[:], [], stop_at
    with pytest.raises(KeyboardInterrupt):
        start(run)
    assert len(steps) == stop_at
    start(run)
    assert steps == unbroken
    assert weights(run.out) == weights(tmp_path / "unbroken")


def test_a_run_that_is_killed_while_it_saves_resumes_to_the_very_same_model(run, tmp_path):
    def command(out):
        files = ["--train", run.train[0], "--recipe", run.recipe, "--out", out]
        return ["train", "--source", "en", "--target", "de", "--steps", "60", *files]

    always_saving = (
        "import app.cli, training.trainer.loop as l; l.CHECKPOINT_SECONDS = 0; app.cli.main()"
    )
    checkpoint = RunFolder(run.out).checkpoint
    with subprocess.Popen(
        [sys.executable, "-c", always_saving, *command(run.out)], env=environment()
    ) as process:
        while not (checkpoint.exists() and any(checkpoint.parent.glob("*.partial"))):
            assert process.poll() is None
        process.kill()
    resumed = luong(*command(run.out))
    assert b"resuming at step" in resumed.stderr
    assert luong(*command(tmp_path / "unbroken")).returncode == resumed.returncode == 0
    assert weights(run.out) == weights(tmp_path / "unbroken")


def test_a_finished_run_is_left_alone_and_other_settings_are_refused_by_name(run, steps):
    start(run, steps=2)
    written = (run.out / WEIGHTS_FILE).stat().st_mtime_ns
    start(run, steps=2)
    assert (len(steps), (run.out / WEIGHTS_FILE).stat().st_mtime_ns) == (2, written)
    with pytest.raises(
        DataError, match=r"--steps was 2 and is now 3; recipe model window was 10 and is now 4\."
    ):
        start(run, steps=3, model={"window": 4})
    toy.write_corpus(run.train[0], seed=1)
    with pytest.raises(DataError, match=r"--train 1 \(toy.tsv\) was"):
        start(run, steps=2)


def test_a_folder_in_use_is_refused(run):
    with pytest.raises(DataError, match="holds no run"):
        start(run, out=run.out.parent)
    with RunFolder(run.out).claim({}), pytest.raises(DataError, match="another process"):
        start(run)


@pytest.mark.usefixtures("brief_head")
def test_a_later_stage_goes_on_from_the_weights_and_not_over_the_same_batches(run, tmp_path, steps):
    first = start(run, steps=60)
    second = start(run, init=str(first.folder), out=tmp_path / "second", steps=100)
    assert [source for source, _ in steps[:5]] != [source for source, _ in steps[60:65]]
    assert second.manifest.training.steps == 160
    assert second.manifest.scores[0].value > first.manifest.scores[0].value


def test_init_can_turn_a_model_round_but_keeps_its_languages_and_architecture(run):
    run = replace(run, init=str(toy.BUNDLE), steps=1)
    with pytest.raises(DataError, match="those two languages"):
        start(run, corpus_options=CorpusOptions("en", "fr"))
    with pytest.raises(DataError, match="attention_type global, not local-p"):
        start(run, model={"attention_type": "local-p"})
    assert (
        start(run, corpus_options=CorpusOptions("de", "en", ["en", "de"])).manifest.source == "de"
    )


def test_thirty_pairs_train_with_the_defaults_and_minutes_end_the_run(run, caplog):
    caplog.set_level(logging.INFO)
    toy.write_corpus(run.train[0], 30)
    manifest = start(run, recipe=None, steps=None, minutes=0.01).manifest
    assert manifest.architecture.vocabulary_size < 1000
    assert manifest.training.steps == 1
    assert "--minutes left time for one step" in caplog.text


@pytest.mark.usefixtures("brief_head")
def test_the_papers_recipe_runs_its_twelve_epochs(run, steps):
    small = {"embedding_size": 8, "hidden_size": 8, "attentional_size": 8}
    toy.write_corpus(run.train[0], 200)
    start(run, recipe="paper", model=small, steps=None)
    distinct = len(set(toy.pairs(200)))
    rest = distinct - (distinct // 20 + 1) - 128  # Less those held out, and one full batch.
    assert sorted(len(source) for source, _ in steps) == [rest] * 12 + [128] * 12
    assert [rate for _, rate in steps[::2]] == [1] * 8 + [1 / 2, 1 / 4, 1 / 8, 1 / 16]


@pytest.mark.usefixtures("brief_head")
def test_a_local_model_reports_its_window_and_centres(run):
    bundle = start(run, model={"attention_type": "local-p", "window": 2})
    [result] = Translator.load(bundle).translate(["Old dog sleeps."], Options(attention=True))
    [attention] = result.attention
    assert (attention.window, len(attention.centers)) == (2, len(attention.weights))
    assert all(0 < centre < len(attention.source_pieces) for centre in attention.centers)
    assert all(sum(row) < 1 for row in attention.weights)


def test_a_run_that_diverges_says_what_to_change_and_writes_no_model(run, tmp_path):
    recipe = tmp_path / "wild.toml"
    recipe.write_text(
        re.sub(r"(?m)^learning_rate.*", "learning_rate = 1e30", toy.RECIPE.read_text())
    )
    with pytest.raises(DataError, match="diverged; lower the recipe's learning_rate"):
        start(run, recipe=str(recipe))
    assert not (run.out / "manifest.json").exists()
