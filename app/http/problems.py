"""Turn errors into replies: RFC 9457 problem documents, or what a foreign protocol expects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from model.errors import AccessError, BusyError, RequestError, SizeError

MEDIA_TYPE = "application/problem+json"
_METHODS = "GET", "HEAD", "POST"
_USAGE = "translate with POST /translate, and see /docs for the rest"


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    field: str | None = None
    limit: int | None = None


@dataclass(frozen=True)
class Dialect:
    """How a foreign protocol says that something went wrong."""

    prefixes: tuple[str, ...]
    key: str
    """The name of the JSON field that has the message."""
    status: Callable[[Exception, int], int]
    """Returns the protocol's status, given an error and the status that our routes would use."""
    names: Mapping[str, str]
    """The protocol's names for our fields."""
    usage: str
    """The hint in the reply to an unknown route."""

    def covers(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{prefix}/") for prefix in self.prefixes)


def install_problems(app: FastAPI, dialects: Sequence[Dialect]) -> None:
    for kind in (RequestError, AccessError, BusyError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, partial(_answer, dialects))


async def _answer(dialects: Sequence[Dialect], request: Request, error: Exception) -> Response:
    path = request.scope["path"].removeprefix(request.scope["root_path"])
    dialect = next((dialect for dialect in dialects if dialect.covers(path)), None)
    status, detail, headers = _explain(request, error, dialect.usage if dialect else _USAGE)
    field, limit = None, None
    if isinstance(error, RequestError):
        field = dialect.names.get(error.field, error.field) if dialect else error.field
        if error.index is not None:
            field += f"[{error.index}]"
        detail, limit = f"{field}: {detail}", error.limit
    if dialect:
        return JSONResponse({dialect.key: detail}, dialect.status(error, status), headers)
    if status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    title = HTTPStatus(status).phrase
    body = Problem(title=title, status=status, detail=detail, field=field, limit=limit)
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def _explain(
    request: Request, error: Exception, usage: str
) -> tuple[int, str, Mapping[str, str] | None]:
    """Return the status, the message and the headers for an error."""
    match error:
        case RequestError():
            return 413 if isinstance(error, SizeError) else 422, str(error), None
        case AccessError():
            return 401, str(error), None
        case BusyError():
            return 429, str(error), {"Retry-After": str(error.retry_after)}
        case HTTPException(status_code=404):
            return 404, f"no such route; {usage}", None
        case HTTPException(status_code=405):
            allowed = ", ".join(method for method in _METHODS if _takes(request, method))
            return 405, f"this route takes {allowed}", {"Allow": allowed}
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case ClientDisconnect():
            return 400, "the connection closed before the body was complete", None
    return 500, "the service failed on this request; its log has the cause", None


def _takes(request: Request, method: str) -> bool:
    """Return whether any route takes `method` at this path. Starlette asks only the first."""
    scope = {**request.scope, "method": method}
    return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)
