"""The errors that have a cause which the user can mend.

    LuongError
    ├── BundleError      a model that is missing, damaged or too new
    ├── SetupError       a package, port or setting that is not as needed
    ├── DataError        a corpus, recipe or run folder that cannot be used
    ├── AccessError      an API key that is missing or wrong
    ├── BusyError        more work than the service has room for just now
    └── RequestError     a field or flag that cannot be honoured
        └── SizeError    a field that is larger than its stated limit

Libraries raise these; only the command line exits, and only the routes choose a status.
"""

from pydantic import ValidationError


class LuongError(Exception):
    """The message is written for the user and names the cause."""


class BundleError(LuongError):
    pass


class SetupError(LuongError):
    pass


class DataError(LuongError):
    pass


class AccessError(LuongError):
    def __init__(self, message: str, *, missing: bool) -> None:
        super().__init__(message)
        self.missing = missing


class BusyError(LuongError):
    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(f"{message}; try again in {retry_after} s")
        self.reason, self.retry_after = message, retry_after


class FullError(BusyError):
    """There was no room even for something small, so there is none for anything."""


class RequestError(LuongError):
    def __init__(
        self, field: str, message: str, limit: int | None = None, *, index: int | None = None
    ) -> None:
        """`message` reads on from the field's name, which each front end spells in its own way."""
        super().__init__(message)
        self.field = field
        self.limit = limit
        self.index = index
        """Which item is at fault, if the field is a list of several."""


class SizeError(RequestError):
    def __init__(self, field: str, limit: int, unit: str, *, index: int | None = None) -> None:
        super().__init__(field, f"is over the limit of {limit:,} {unit}", limit, index=index)


def describe(error: ValidationError) -> str:
    """Return one line that names each field at fault, with what is wrong with it."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
        for fault in error.errors()
    )
