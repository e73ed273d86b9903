"""Check API keys. Each protocol finds the key in its own header or field, and passes it here."""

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

    def check(self, given: object, where: str) -> None:
        """Raise `AccessError` unless `given` is a valid key or no keys are set.

        `where` tells a caller who sent none where the key goes.
        """
        if not self.required:
            return
        if not given:
            raise AccessError(f"an API key is needed, as {where}", missing=True)
        digest = _digest(str(given))
        # Compared with every key, so that the time does not tell which one matched.
        matches = [hmac.compare_digest(digest, known) for known in self._digests]
        if not any(matches):
            raise AccessError("the API key is not valid", missing=False)


def credentials(request: Request, scheme: str) -> str | None:
    """Return what follows `scheme` in the Authorization header, or None if it has another."""
    name, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if name.lower() == scheme.lower() else None


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
