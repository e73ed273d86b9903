"""Serve under a path prefix, whether or not the proxy in front has taken it off."""

from dataclasses import dataclass

from starlette.routing import Match, Router
from starlette.types import ASGIApp, Receive, Scope, Send


@dataclass(frozen=True)
class RootPath:
    """Gives every request the form that ASGI asks for: a path that begins with its `root_path`."""

    app: ASGIApp
    prefix: str
    router: Router

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            if self._is_stripped(scope):
                scope["path"] = self.prefix + scope["path"]
                scope["raw_path"] = self.prefix.encode() + scope["raw_path"]
            elif scope["path"] == self.prefix:
                scope["path"] += "/"
            scope["root_path"] = self.prefix
        await self.app(scope, receive, send)

    def _is_stripped(self, scope: Scope) -> bool:
        """Return whether the proxy has taken the prefix off the path.

        A path that matches a route as it is counts as stripped. Under the prefix `/translate`,
        `POST /translate` only looks as if it still had the prefix.
        """
        return not f"{scope['path']}/".startswith(f"{self.prefix}/") or any(
            route.matches(scope)[0] is Match.FULL for route in self.router.routes
        )
