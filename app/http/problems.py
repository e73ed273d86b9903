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
    error = _with_advice(request, error, dialect.usage if dialect else _USAGE)
    if not dialect:
        return problem_reply(error)
    problem = as_problem(error, dialect.names)
    status = dialect.status(error, problem.status)
    return JSONResponse({dialect.key: problem.detail}, status, _headers(error))


def problem_reply(error: Exception) -> Response:
    """Return the reply of our own routes to an error."""
    problem, headers = as_problem(error), _headers(error)
    if problem.status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    return Response(problem.model_dump_json(exclude_none=True), problem.status, headers, MEDIA_TYPE)


def as_problem(error: Exception, names: Mapping[str, str] | None = None) -> Problem:
    """Describe an error. `names` has a foreign protocol's names for our fields."""
    status, detail = _explain(error)
    field, limit = None, None
    if isinstance(error, RequestError):
        field = (names or {}).get(error.field, error.field)
        if error.index is not None:
            field += f"[{error.index}]"
        detail, limit = f"{field}: {detail}", error.limit
    title = HTTPStatus(status).phrase
    return Problem(title=title, status=status, detail=detail, field=field, limit=limit)


def _explain(error: Exception) -> tuple[int, str]:
    """Return the status and the message for an error."""
    match error:
        case RequestError():
            return 413 if isinstance(error, SizeError) else 422, str(error)
        case AccessError():
            return 401, str(error)
        case BusyError():
            return 429, str(error)
        case HTTPException():
            return error.status_code, error.detail
        case ClientDisconnect():
            return 400, "the connection closed before the body was complete"
    return 500, "the service failed on this request; its log has the cause"


def _headers(error: Exception) -> Mapping[str, str] | None:
    if isinstance(error, BusyError):
        return {"Retry-After": str(error.retry_after)}
    return error.headers if isinstance(error, HTTPException) else None


def _with_advice(request: Request, error: Exception, usage: str) -> Exception:
    """Replace the router's bare 404 and 405 with errors that say what there is instead."""
    match error:
        case HTTPException(status_code=404, detail=HTTPStatus.NOT_FOUND.phrase):
            return HTTPException(404, f"no such route; {usage}")
        case HTTPException(status_code=405):
            allowed = ", ".join(method for method in _METHODS if _takes(request, method))
            return HTTPException(405, f"this route takes {allowed}", {"Allow": allowed})
    return error


def _takes(request: Request, method: str) -> bool:
    """Return whether any route takes `method` at this path. Starlette asks only the first."""
    scope = {**request.scope, "method": method}
    return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)
