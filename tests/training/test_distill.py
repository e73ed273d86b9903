"""`luong distill` with each kind of teacher: a luong model, a tiny Marian model, and t5-small."""

import io
import itertools
import json
import lzma
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest
import sentencepiece
import torch
import transformers

from app.cli import main
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.errors import DataError, RequestError
from tests import toy
from tests.commands import environment
from training.distill import run, sentences
from training.distill.checks import check_translations
from training.distill.output import format_rows, open_output
from training.distill.prefixes import marian_prefix, t5_prefix
from training.distill.target_text import TargetText
from training.distill.teacher import UNKNOWN, Dropped

T5 = "google-t5/t5-small"
EN_DE = CorpusOptions("en", "de")
PHRASES = [
    {"en": "The dog sleeps.", "deu": "Der Hund schläft.", "fra": "Le chien dort."},
    {"en": "A cat sees the bird.", "deu": "Eine Katze sieht ihn.", "fra": "Un chat le voit."},
    {"en": "The house is red.", "deu": "Das Haus ist rot.", "fra": "La maison est rouge."},
]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def read_pairs(path, source="en", target="de"):
    """Read a file as `luong train` does."""
    return Corpus((path,), CorpusOptions(source, target)).pairs


def arguments(file, out, *flags, teacher="en-de", source="en", target="de"):
    words = [file, "--teacher", teacher, "--source", source, "--target", target, *flags]
    return ["distill", *map(str, words), *(["--out", str(out)] if out else [])]


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture
def refusal(capsys):
    def refuse(*words, **options):
        assert main(arguments(*words, **options)) == 1
        return capsys.readouterr().err

    return refuse


@pytest.fixture
def english(tmp_path):
    return write(tmp_path / "english.txt", (phrase["en"] for phrase in PHRASES))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "pairs.tsv"


# Reading


def test_paragraphs_are_split_and_what_is_left_out_is_counted(tmp_path):
    first = tmp_path / "first.txt.xz"
    text = "\ufeffEr kam am 3. Mai.  Dr. Roth\tging.\r\n\r\nDas Cafe\u0301 ist\u2028zu\r\n* * *\r\n"
    first.write_bytes(lzma.compress(text.encode()))
    second = write(tmp_path / "second.txt", ["Er kam am 3. Mai.", "Wort " * 101, "Ende."])
    with sentences.read_sentences([first, second], CorpusOptions("de", "en")) as found:
        assert list(found.chunks(3, start=0)) == [
            ["Er kam am 3. Mai.", "Dr. Roth ging.", "Das Café ist zu"],
            ["Ende."],
        ]
        assert list(found.chunks(3, start=3)) == [["Ende."]]
        assert found.dropped == {"without words": 1, "duplicate": 1, "overlong": 1}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no sentence to translate"),
        (b"12\n34\n", "dropped 2 without words"),
        (b"Yes\tJa\nNo\tNein\n", "looks like a table"),
        ("Café".encode("cp1252"), "--encoding"),
        (b"One.\nTwo.\nThree.\n", "limit of 2 sentences"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_file(english, out, refusal, monkeypatch, data, message):
    monkeypatch.setattr(sentences, "MAX_SENTENCES", 2)
    english.write_bytes(data)
    assert message in refusal(english, out)
    assert list(out.parent.iterdir()) == [english]


# Checking


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("It costs 1,500.25 euros.", "Es kostet 1.500,25 Euro.", None),
        ("Room 12", "غرفة ١٢", None),
        ("No, no, no!", "Nein, nein, nein!", None),
        ("Angela Merkel said.", "Angela Merkel sagte.", None),
        ("Good morning.", " . ", "empty"),
        ("Oil is dear.", f"{UNKNOWN}l ist teuer.", "unspellable"),
        ("Good morning.", "good morning!", "copied"),
        ("We went to the old town hall.", "Wir went to the old town hall.", "copied"),
        ("It is very good.", "Es ist sehr sehr sehr gut.", "looping"),
        ("He came home late.", "Er kam heim, er kam heim, er kam heim.", "looping"),
        ("It was in 1984.", "Es war 1948 oder 9.", "changed digits"),
        ("We walked along the river until it was dark and cold.", "Wir.", "wrong length"),
    ],
)
def test_reasons_to_drop(source, target, reason):
    assert check_translations([source], [target]) == [Dropped(reason) if reason else target]


def test_lengths_are_judged_by_what_is_usual_for_the_languages():
    source, whole = "I bought a new umbrella at the station.", "我在车站买了一把新伞。"
    *usual, longer = check_translations([source] * 31, [whole] * 30 + [whole + "他们都不想去" * 2])
    assert usual == [whole] * 30
    assert longer == Dropped("wrong length")


def test_unknown_words_are_those_in_lower_case_that_neither_text_has():
    results = check_translations(
        ["Tom eats sushi."] * 2, ["Tom isst sushi.", "Tom atet sushi."], known_words={"isst"}
    )
    assert results == ["Tom isst sushi.", Dropped("unknown word")]


def test_the_shortlist_leaves_out_the_rarest_pieces():
    text = TargetText(Counter({"ab": 9_000, "c": 1_000, "az": 1}), checksum="")
    assert text.shortlist(lambda words: map(list, words)) == ["a", "b", "c"]


# Writing and resuming


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Yes, sir."', '"Ja, Herr."')],
        [('"Open', 'Zu"'), ('A 5" nail', "a,b;c|d"), ('""', "back\\slash")],
        [("German", "English"), ("Source", "Target")],
    ],
)
def test_training_reads_exactly_what_was_written_in_either_direction(out, pairs):
    out.write_bytes(format_rows([("en", "de"), *pairs]))
    assert read_pairs(out) == pairs
    assert read_pairs(out, "de", "en") == [pair[::-1] for pair in pairs]


def test_a_run_stopped_at_any_write_resumes_to_the_same_file(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(run, "CHUNK_SIZE", 4)
    text = write(tmp_path / "text.txt", (english for english, _ in toy.pairs(10)))
    whole, fsync = tmp_path / "whole.tsv", os.fsync
    assert main(arguments(text, whole, teacher=toy.BUNDLE)) == 0
    assert len(read_pairs(whole)) > 4
    summary = caplog.messages[-1].partition(": ")[2]

    # The header and three chunks each sync the file, and then the record.
    for stop, torn in itertools.product(range(8), (False, True)):
        out, calls = tmp_path / f"{stop}-{torn}.tsv", itertools.count()

        def interrupt(descriptor, calls=calls, stop=stop):
            if next(calls) == stop:
                raise KeyboardInterrupt
            fsync(descriptor)

        monkeypatch.setattr(os, "fsync", interrupt)
        assert main(arguments(text, out, teacher=toy.BUNDLE)) == 130
        if torn:
            out.write_bytes(out.read_bytes()[:-3])
        assert main(arguments(text, out, teacher=toy.BUNDLE)) == 0
        assert out.read_bytes() == whole.read_bytes()
        assert caplog.messages[-1] == f"{out}: {summary}"
    assert any("resuming after 8 of 10" in message for message in caplog.messages)


def test_a_finished_run_is_kept_and_other_settings_are_refused(english, out, refusal, tmp_path):
    assert main(arguments(english, out)) == 0
    written = out.read_bytes()
    assert main(arguments(english, out)) == 0
    other = write(tmp_path / "other.txt", ["Good morning."])
    assert "different input text" in refusal(other, out)
    assert "different teacher" in refusal(english, out, teacher=toy.BUNDLE)
    assert "different --beam-size" in refusal(english, out, "--beam-size", 2)
    assert out.read_bytes() == written

    for edited in (written + b"Mine.\tMeins.\n", written.replace(b"dog", b"fox")):
        out.write_bytes(edited)
        assert "has changed" in refusal(english, out)
        assert out.read_bytes() == edited

    out.unlink()
    assert main(arguments(other, out)) == 0
    assert read_pairs(out) == [("Good morning.", "Guten Morgen.")]


def test_no_other_file_is_overwritten(english, out, refusal):
    write(out, ["Mine."])
    assert "is not a run to resume" in refusal(english, out)
    assert "is also an input" in refusal(out, out)
    assert out.read_text() == "Mine.\n"
    out.unlink()
    record = write(out.with_name("pairs.tsv.progress.json"), ["{}"])
    assert "is not a progress record" in refusal(english, out)
    assert record.read_text() == "{}\n"
    assert "must end in .tsv" in refusal(english, out.with_suffix(".de"))


def test_two_commands_cannot_write_one_file(out):
    with (
        open_output(out, [], ("en", "de")),
        pytest.raises(DataError, match="another process"),
        open_output(out, [], ("en", "de")),
    ):
        pass


# A luong model as the teacher


def test_back_translation_from_a_pipe_needs_no_extra():
    extras = "torch transformers ctranslate2 filelock safetensors"
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({extras.split()}));"
        "from app.cli import main; sys.exit(main())"
    )
    result = subprocess.run(
        [
            *(sys.executable, "-c", script),
            *arguments("/dev/stdin", None, teacher="de-en", source="de", target="en"),
        ],
        input=b"Guten Morgen.\nGuten Morgen.\n",
        capture_output=True,
        env=environment(),
        check=True,
    )
    assert result.stdout == b"de\ten\nGuten Morgen.\tGood morning.\n"
    assert b"1 pairs; dropped 1 duplicate" in result.stderr


def test_progress_is_reported(english, out, monkeypatch, caplog):
    monkeypatch.setattr(run, "CHUNK_SIZE", 2)
    monkeypatch.setattr(run, "_REPORT_SECONDS", 0)
    assert main(arguments(english, out)) == 0
    assert "66%: 2 of 3 sentences, 2 kept" in caplog.text


def test_teachers_and_flags_that_cannot_work(english, out, refusal, monkeypatch):
    assert "translates de to en, not en to de" in refusal(english, out, teacher="de-en")
    assert "is not a folder, a shipped model" in refusal(english, out, teacher="en-xx")
    assert "--prefix: is for T5 and Marian" in refusal(english, out, "--prefix", ">>de<<")
    assert "needs --target-text" in refusal(english, out, "--drop-unknown-words")
    assert "needs at least 100,000" in refusal(english, out, "--target-text", english)
    assert "--beam-size: must be" in refusal(english, out, "--beam-size", 0)
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    assert 'pip install ".[distill]"' in refusal(english, out, teacher=T5)


# Marian


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    """A model with two target languages, laid out as `opus-mt-*` are, that knows PHRASES."""
    folder, spelling = tmp_path_factory.mktemp("marian"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text for phrase in PHRASES for text in phrase.values()),
        model_writer=spelling,
        model_type="bpe",
        vocab_size=90,
        minloglevel=2,
    )
    for side in ("source", "target"):
        (folder / f"{side}.spm").write_bytes(spelling.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=spelling.getvalue())
    learned = processor.id_to_piece(list(range(3, len(processor))))
    pieces = ["</s>", "<unk>", ">>deu<<", ">>fra<<", *learned, "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    (folder / "tokenizer_config.json").write_text('{"source_lang": "eng", "target_lang": "mul"}')
    with pytest.warns(UserWarning, match="sacremoses"):
        tokenizer = transformers.MarianTokenizer.from_pretrained(folder)

    torch.manual_seed(0)
    pad = len(pieces) - 1
    shape = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.MarianConfig(
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in shape.items()},
        vocab_size=len(pieces),
        d_model=32,
        max_position_embeddings=64,
        activation_function="swish",
        scale_embedding=True,
        dropout=0.0,
        init_std=0.1,
        pad_token_id=pad,
        decoder_start_token_id=pad,
    )
    model = transformers.MarianMTModel(config)
    examples = [(f">>{to}<< {each['en']}", each[to]) for each in PHRASES for to in ("deu", "fra")]
    sources, targets = map(list, zip(*examples, strict=True))
    batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == pad] = -100
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(150):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
        model.get_input_embeddings().weight.data[pad] = 0  # Marian starts from a zero vector.
    model.save_pretrained(folder)
    return folder


@pytest.mark.parametrize(("target", "code"), [("de", "deu"), ("fr", "fra")])
def test_marian_is_given_the_target_token(marian, english, out, target, code):
    assert main(arguments(english, out, teacher=marian, target=target)) == 0
    assert read_pairs(out, "en", target) == [(each["en"], each[code]) for each in PHRASES]


def test_marian_with_a_shortlist_and_sources_that_it_cannot_take(marian, out, tmp_path, caplog):
    lines = ["The dog sleeps.", "The 犬.", ">>fra<< The dog.", "The </s> dog.", "dog " * 70]
    text = write(tmp_path / "text.txt", lines)
    german = write(tmp_path / "german.txt", ["Der Hund schläft. " * 40_000])
    assert main(arguments(text, out, "--target-text", german, teacher=marian)) == 0
    assert read_pairs(out) == [("The dog sleeps.", "Der Hund schläft.")]
    assert caplog.messages[-1].endswith("dropped 3 unreadable, 1 overlong")


def test_marian_resumes_only_with_the_same_prefix(marian, english, out, refusal):
    assert main(arguments(english, out, teacher=marian)) == 0
    assert main(arguments(english, out, "--prefix", ">>deu<<", teacher=marian)) == 0
    assert "teacher or prefix" in refusal(english, out, "--prefix", ">>fra<<", teacher=marian)


def test_marian_is_refused_for_other_languages(marian, english, out, refusal):
    assert "it has >>deu<< >>fra<<" in refusal(english, out, teacher=marian, target="es")
    assert "from eng, not from es" in refusal(english, out, teacher=marian, source="es")
    assert "cannot spell the prefix" in refusal(english, out, "--prefix", ">>es<<", teacher=marian)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", '{"model_type": "bert"}', "is a bert model"),
        ("config.json", "{", "cannot load"),
        ("model.safetensors", "cut off", "cannot load"),
        ("source.spm", None, "cannot load"),
        ("vocab.json", None, "cannot load"),
    ],
)
def test_a_damaged_folder_is_refused(marian, english, out, refusal, file, content, message):
    folder = shutil.copytree(marian, out.with_name("damaged"))
    (folder / file).unlink()
    if content:
        (folder / file).write_text(content)
    assert message in refusal(english, out, teacher=folder)


@pytest.mark.parametrize(
    ("declared", "tokens", "target", "prefix"),
    [
        (("en", "fr"), [], "fr", ""),
        (("tc-big-en", "fra"), [], "fr", ""),
        (("de+en", "no"), [], "nb", ""),
        (("en", "ROMANCE"), [">>fr_CA<<", ">>fr<<", ">>es<<"], "fr", ">>fr<<"),
        (("eng", "zho"), [">>cmn_Hans<<"], "zh", ">>cmn_Hans<<"),
    ],
)
def test_marian_prefixes(declared, tokens, target, prefix, caplog):
    assert marian_prefix(declared, tokens, "en", target) == prefix
    assert not caplog.messages


@pytest.mark.parametrize("declared", ["gem", "mul", "NORTH_EU", None])
def test_a_group_of_source_languages_cannot_be_checked(declared, caplog):
    assert marian_prefix((declared, "fr"), [], "en", "fr") == ""
    assert "cannot tell whether the teacher translates from en" in caplog.text


def test_prefixes_that_cannot_be_found():
    with pytest.raises(RequestError, match="to de, not to fr"):
        marian_prefix(("en", "de"), [], "en", "fr")
    with pytest.raises(RequestError, match="choose the kind of zh"):
        marian_prefix(("en", "zh"), [">>cmn_Hans<<", ">>cmn_Hant<<"], "en", "zh")
    with pytest.raises(RequestError, match="lists no pair"):
        t5_prefix({}, "en", "fr")


# T5, which is downloaded once (240 MB)


@pytest.mark.downloads
def test_t5_translates_and_target_text_restores_its_missing_letters(out, tmp_path, caplog):
    lines = ["Austria exports oil.", "The doctors want changes.", "The sign says 出口."]
    german = ["Österreich exportiert Öl. Die Ärzte wollen Reformen, keine Veränderungen."] * 12_000
    flags = "--target-text", write(tmp_path / "german.txt", german)
    assert main(arguments(write(tmp_path / "text.txt", lines), out, *flags, teacher=T5)) == 0
    assert read_pairs(out) == [
        (lines[0], "Österreich exportiert Öl."),
        (lines[1], "Die Ärzte wollen Veränderungen."),
    ]
    assert caplog.messages[-1].endswith("dropped 1 unreadable")


@pytest.mark.downloads
def test_t5_is_refused_for_a_pair_that_it_does_not_list(english, out, refusal):
    message = refusal(english, out, teacher=T5, source="de", target="en")
    assert "lists en to de, en to fr, en to ro" in message
