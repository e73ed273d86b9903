"""Build the ASGI application: all the routes of a service, and their middleware."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from app import __version__
from app.api import deepl, deepl_documents, libretranslate, routes
from app.api.file_route import COUNT_HEADERS
from app.api.page import install_page
from app.engine.documents import Documents
from app.engine.service import Service
from app.http.keys import Keys
from app.http.middleware import RequestMiddleware
from app.http.problems import install_problems
from app.http.root_path import RootPath
from app.http.shedding import LoadShedder


def create_app(service: Service, documents: Documents) -> ASGIApp:
    api = FastAPI(
        title="luong",
        summary="Translation that shows its work.",
        version=__version__,
        # The stock pages load their scripts from other hosts. Swagger UI is served from here.
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        # If an operator adds an OpenTelemetry provider, FastAPI's spans would hold paths, which
        # can be secrets, and its spans and logs the messages of errors, which can quote a text.
        telemetry={"tracing": False, "logs": False},
    )
    install_problems(api, [libretranslate.DIALECT, deepl.DIALECT])
    keys = Keys(service.settings.api_key)
    own = routes.make_router(service, keys)
    api.include_router(own)
    api.include_router(libretranslate.make_router(service, documents, keys))
    api.include_router(deepl.make_router(service, keys))
    api.include_router(deepl_documents.make_router(service, documents, keys))
    install_page(api)
    if prefix := service.settings.root_path:
        api.add_middleware(RootPath, prefix, api.router)
    app: ASGIApp = LoadShedder(api, own.routes, prefix or "", service.fullness.refusal)
    if origins := service.settings.cors_origin:  # Outside the rest, so that a 500 has it too.
        app = CORSMiddleware(
            app,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=[
                "Retry-After",
                "X-Request-ID",
                "Content-Disposition",
                *COUNT_HEADERS.values(),
            ],
        )
    return RequestMiddleware(app, service.budget, closing=lambda: service.draining)
