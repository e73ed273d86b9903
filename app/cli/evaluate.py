"""Score a model against reference translations: BLEU, chrF and, given gold links, AER."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.arguments import MODEL, add_corpus_options, add_search
from model.bundle import Bundle, write_manifest
from model.errors import RequestError
from model.options import Options
from model.system.extras import require_training
from model.translator import Translator


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="as for luong train, perhaps with a third column of links; each is scored on its own",
    )
    parser.add_argument(
        "--model", action="append", required=True, help=f"{MODEL}; several are an ensemble"
    )
    add_corpus_options(parser)
    add_search(parser)
    parser.add_argument("--json", action="store_true", help="one object for each score")
    parser.add_argument(
        "--save", action="store_true", help="record the scores in the bundle, for GET /models"
    )


def run(arguments: Namespace) -> None:
    if len(arguments.model) > 1 and arguments.save:
        raise RequestError("save", "takes one model: an ensemble has no bundle")
    options = Options(arguments.beam_size)
    bundle, *others = map(Bundle.open, arguments.model)
    require_training("luong evaluate", "sacrebleu")
    from model.corpus.entries import CorpusOptions
    from model.corpus.find import find_corpora
    from training.evaluation.scores import evaluate_corpora

    manifest, runtime = bundle.manifest, arguments.runtime
    if others:
        require_training("an ensemble")
        from training.evaluation.ensemble import load_ensemble

        translator, engine = load_ensemble([bundle, *others]), f"ensemble of {1 + len(others)}"
    else:
        translator = Translator.load(bundle, runtime)
        engine = f"{runtime} {manifest.graphs[runtime]}"
    corpora = find_corpora(
        arguments.files,
        CorpusOptions(manifest.source, manifest.target, arguments.columns, arguments.encoding),
    )
    scores = {(score.data, score.metric, score.decoding): score for score in manifest.scores}
    for score in evaluate_corpora(translator, engine, corpora, options):
        scores[score.data, score.metric, score.decoding] = score
        line = (
            f"{score.data}: {score.metric} {score.value:.2f} ({score.decoding}; {score.signature})"
        )
        print(score.model_dump_json() if arguments.json else line, flush=True)
    if arguments.save:
        write_manifest(
            bundle.folder,
            manifest.model_copy(update={"scores": list(scores.values())}),
            manifest.checksums,
        )
