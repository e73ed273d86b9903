"""Serve translations over HTTP."""

from argparse import ArgumentParser, Namespace

from app.cli.arguments import MODEL
from model.decoding.runtimes import RUNTIMES


def declare(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Each flag is also a variable: LUONG_PORT, LUONG_MAX_TEXTS, LUONG_MODELS=a,b and so on."
    )
    parser.add_argument(
        "--models",
        nargs="+",
        action="extend",
        metavar="MODEL",
        help=f"{MODEL}, or a folder of bundles; replaces the shipped set",
    )
    parser.add_argument(
        "--memory",
        action="append",
        metavar="FILE",
        help="approved translations, which are used where a sentence matches; may be repeated",
    )
    parser.add_argument(
        "--glossary",
        action="append",
        metavar="FILE",
        help="terms that apply to every request, in every protocol; may be repeated",
    )
    parser.add_argument("--host", help="default: 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: 8000")
    parser.add_argument("--root-path", metavar="PATH", help="a proxy's prefix, such as /mt")
    parser.add_argument(
        "--api-key",
        action="append",
        metavar="KEY",
        help="let in only callers with this key; may be repeated",
    )
    parser.add_argument("--runtime", choices=RUNTIMES, help="default: onnx")
    parser.add_argument(
        "--cors-origin",
        action="append",
        metavar="URL",
        help="let the pages of this origin call the service, or of any with *; may be repeated",
    )
    parser.add_argument(
        "--workers", type=int, metavar="N", help="processes (default: as cores and memory allow)"
    )
    parser.add_argument(
        "--threads", type=int, metavar="N", help="searches at once in each worker (default: 1)"
    )
    parser.add_argument(
        "--queue-seconds",
        type=float,
        metavar="N",
        help="how much work each worker accepts before it answers 429 (default: 10)",
    )
    parser.add_argument(
        "--drain-seconds",
        type=float,
        metavar="N",
        help="how long to go on serving after SIGTERM, while /ready says no (default: 0)",
    )
    parser.add_argument(
        "--stop-seconds",
        type=float,
        metavar="N",
        help="how long requests may take to finish after that, before they are cut (default: 25)",
    )
    parser.add_argument(
        "--spool",
        metavar="DIR",
        help="where translated files wait for DeepL's and LibreTranslate's clients; replicas must "
        "share it (default: a temporary folder)",
    )
    parser.add_argument(
        "--spool-megabytes", type=int, metavar="N", help="how much it holds (default: 48)"
    )
    parser.add_argument("--max-texts", type=int, metavar="N", help="in a request (default: 1000)")
    parser.add_argument(
        "--max-characters", type=int, metavar="N", help="in a request (default: 200000)"
    )


def run(arguments: Namespace) -> None:
    from app.server.supervisor import serve
    from app.settings import load_settings

    serve(load_settings(vars(arguments)))
