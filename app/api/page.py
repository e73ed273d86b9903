"""Serve the page at `/`, Swagger UI at `/docs`, and their files. Nothing comes from other hosts."""

from collections.abc import Awaitable, Callable
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

_WEB = Path(__file__).parents[1] / "web"
_SWAGGER = Path(str(files("fastapi_swagger.resources")))
_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
"""The types of the files that are served.

The system's table is not used, since it may call a module plain text, which a browser refuses.
"""

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'self'; form-action 'none'; frame-ancestors 'self'"
)
_PAGE_POLICY = f"{_POLICY}; img-src 'self'; require-trusted-types-for 'script'"
_DOCS_POLICY = f"{_POLICY}; img-src 'self' data: blob:"
"""Swagger UI has its icons in its style sheet, and shows an image reply from memory."""
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}

_Endpoint = Callable[[Request], Awaitable[Response]]


def install_page(app: FastAPI) -> None:
    routes = {
        "/": _document("index.html", _PAGE_POLICY),
        "/docs": _document("docs.html", _DOCS_POLICY),
        "/web/{name}": _folder(_WEB),
        "/swagger/{name}": _folder(_SWAGGER),
    }
    for path, endpoint in routes.items():
        app.add_route(path, endpoint, methods=["GET"], include_in_schema=False)


def _document(name: str, policy: str) -> _Endpoint:
    """Return an endpoint that serves an HTML file under a content security policy."""
    template = Template((_WEB / name).read_text(encoding="utf-8"))

    async def endpoint(request: Request) -> Response:
        # Every URL is relative. The base lets them resolve from /mt as they do from /mt/.
        base = f"{request.scope.get('root_path', '').rstrip('/') or '.'}/"
        return HTMLResponse(
            template.substitute(base=escape(base)),
            headers=_HEADERS | {"Content-Security-Policy": policy},
        )

    return endpoint


def _folder(folder: Path) -> _Endpoint:
    """Return an endpoint that serves those files of a folder that have a known type."""
    static = StaticFiles(directory=folder)
    types = {f.name: _MEDIA_TYPES[f.suffix] for f in folder.iterdir() if f.suffix in _MEDIA_TYPES}

    async def endpoint(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in types:
            raise HTTPException(404)
        response = await static.get_response(name, request.scope)
        response.headers.update(_HEADERS | {"Content-Type": types[name]})
        return response

    return endpoint
