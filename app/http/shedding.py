"""Shed load: while the service is full, refuse a request before its body is read."""

from collections.abc import Callable, Iterable

from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.problems import problem_reply
from model.errors import BusyError

_PATHS = "/translate", "/align"
"""The routes to which short requests come in numbers. Any other is refused in the usual way."""


class LoadShedder:
    """A refusal takes its time from the same core as translations do, and here it takes less."""

    def __init__(
        self,
        app: ASGIApp,
        routes: Iterable[BaseRoute],
        root_path: str,
        refusal: Callable[[], BusyError | None],
    ) -> None:
        """`refusal` returns the error for any request that came now, if there would be one."""
        self._app, self._refusal = app, refusal
        self._routes = {
            prefix + route.path: route
            for route in routes
            if isinstance(route, Route) and route.path in _PATHS
            for prefix in ("", root_path)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = self._routes.get(scope["path"]) if scope.get("method") == "POST" else None
        if route and (error := self._refusal()):
            scope["route"] = route  # For the log and the metrics.
            await problem_reply(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)
