"""Build the ASGI application: all the routes of a service, and their middleware."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from app import __version__
from app.api import deepl, libretranslate, routes
from app.api.page import install_page
from app.engine.service import Service
from app.http.keys import Keys
from app.http.middleware import RequestMiddleware
from app.http.problems import install_problems
from app.http.root_path import RootPath


def create_app(service: Service) -> ASGIApp:
    api = FastAPI(
        title="luong",
        summary="Translation that shows its work.",
        version=__version__,
        # The stock pages load their scripts from other hosts. Swagger UI is served from here.
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
    )
    install_problems(api, [libretranslate.DIALECT, deepl.DIALECT])
    keys = Keys(service.settings.api_key)
    for protocol in (routes, libretranslate, deepl):
        api.include_router(protocol.make_router(service, keys))
    install_page(api)
    if prefix := service.settings.root_path:
        api.add_middleware(RootPath, prefix, api.router)
    app: ASGIApp = api
    if origins := service.settings.cors_origin:  # Outside the rest, so that a 500 has it too.
        app = CORSMiddleware(
            app,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return RequestMiddleware(app, closing=lambda: service.draining)
