"""Check API keys, wherever a protocol has its callers put them."""

import hashlib
import hmac
from collections.abc import Iterable
from dataclasses import dataclass

from fastapi import Request
from pydantic import SecretStr

from app.http.forms import find_urlencoded
from app.http.middleware import query_of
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


@dataclass
class KeyCheck:
    """The check of one request, in a protocol whose key may be one of the fields.

    The key is checked as soon as it is seen, so that little is read or parsed for a stranger.
    """

    keys: Keys
    field: str
    where: str
    """Tells a caller who sent no key where it goes."""
    accepted: str = ""
    """The valid key that the caller gave. It stays empty if the service has no keys."""

    @property
    def pending(self) -> bool:
        return self.keys.required and not self.accepted

    def offer(self, given: object) -> None:
        """Check a key if there is one. If not, it may yet come."""
        if given:
            self.demand(given)

    def offer_query(self, request: Request) -> None:
        if self.pending:
            self.offer(find_urlencoded(query_of(request), self.field))

    def demand(self, given: object) -> None:
        """Raise `AccessError`, unless this or an earlier key is valid."""
        if self.pending:
            self.keys.check(given, self.where)
            self.accepted = str(given)


def credentials(request: Request, scheme: str) -> str | None:
    """Return what follows `scheme` in the Authorization header, or None if it has another."""
    name, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if name.lower() == scheme.lower() else None


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
