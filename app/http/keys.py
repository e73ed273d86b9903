"""API keys. Each protocol finds the key in its own place, and has it checked here."""

import hashlib
import hmac
from collections.abc import Iterable

from fastapi import Request
from pydantic import SecretStr

from model.errors import AccessError


class Keys:
    def __init__(self, keys: Iterable[SecretStr]) -> None:
        # Digests are all of one length, so comparing them does not give a key's length away.
        self._digests = [_digest(key.get_secret_value()) for key in keys]

    @property
    def required(self) -> bool:
        return bool(self._digests)

    def check(self, given: object, place: str) -> None:
        """`place` tells a caller where the key goes. With no keys set, anything passes."""
        if not self.required:
            return
        if not given:
            raise AccessError(f"an API key is needed, as {place}", missing=True)
        digest = _digest(str(given))
        if not sum(hmac.compare_digest(digest, known) for known in self._digests):
            raise AccessError("the API key is not valid", missing=False)


def credentials(request: Request, scheme: str) -> str | None:
    """What follows `scheme` in the Authorization header."""
    name, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if name.lower() == scheme.lower() else None


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
