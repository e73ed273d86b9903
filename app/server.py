"""The FastAPI application, and the server that runs it."""

import logging
import socket
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from app.body import MAX_HEAD_BYTES
from app.page import install_page
from app.prefix import RootPath
from app.problems import install_problems
from app.protocols import deepl, libretranslate
from app.routes import make_router
from app.service import Service
from app.settings import Settings
from model.errors import SetupError

log = logging.getLogger(__name__)


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="luong",
        summary="Translation that shows its work.",
        version=version("luong"),
        # The stock pages load their scripts from other hosts. Swagger UI is served from here.
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
    )
    install_page(app)
    install_problems(app, [libretranslate.DIALECT, deepl.DIALECT])
    for make in (make_router, libretranslate.make_router, deepl.make_router):
        app.include_router(make(service))
    if prefix := service.settings.root_path:
        app.add_middleware(RootPath, prefix, app.router)
    return app


def serve(settings: Settings) -> None:
    service = Service(settings)
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise SetupError(
            f"cannot listen on {settings.host} port {settings.port}: {error.strerror}; "
            "choose another with --host or --port"
        ) from error
    # Inherited by each connection. Without it, a reply's body waits 40 ms for its header's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
    log.info(
        "listening on http://%s:%d (threads: %d)", host, listener.getsockname()[1], settings.threads
    )
    # No access log: a URL may hold a user's text.
    config = uvicorn.Config(
        create_app(service),
        log_config=None,
        log_level="warning",
        access_log=False,
        h11_max_incomplete_event_size=MAX_HEAD_BYTES,
    )
    try:
        uvicorn.Server(config).run([listener])
    finally:
        service.scheduler.close()
