"""The settings of `luong serve`. Each comes from its flag, or else from a `LUONG_*` variable."""

import re
import socket
from pathlib import Path
from typing import Annotated, Any

import proclimits
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from model.bundle import RuntimeName, shipped
from model.errors import SetupError
from model.system.cores import usable_cores

_MAX_DEFAULT_WORKERS = 8
"""Bounds the default memory on a large host, since each worker has its own copy of the models."""
_MEMORY_PER_WORKER = 384 * 2**20
"""What a worker with both shipped models stays within. `benchmarks/strain` checks it."""
_CAN_SUPERVISE = hasattr(socket, "send_fds")
"""The supervisor passes connections as file descriptors, which Windows cannot do."""
_ORIGIN = re.compile(r"\*|[a-z][a-z+-]*://[\w.:\[\]-]+")
_PATH_SEGMENT = re.compile(r"(?!\.+$)[\w.~-]+", re.ASCII)
"""Characters that a URL need not escape, but not dots alone."""
_VISIBLE_ASCII = re.compile(r"[!-~]+")


def _default_workers() -> int:
    """Return one worker for each usable core, or fewer if a memory limit requires it."""
    workers = min(usable_cores(), _MAX_DEFAULT_WORKERS) if _CAN_SUPERVISE else 1
    if memory := proclimits.get_memory_budget():
        return max(1, min(workers, memory.limit // _MEMORY_PER_WORKER))
    return workers


def _without_default_port(origin: str) -> str:
    for scheme, port in (("https://", ":443"), ("http://", ":80")):
        if origin.startswith(scheme):
            return origin.removesuffix(port)
    return origin


class Settings(BaseSettings):
    """`luong serve --help` describes each field."""

    model_config = SettingsConfigDict(env_prefix="LUONG_", env_ignore_empty=True, frozen=True)

    models: Annotated[list[str], NoDecode] = Field(
        default_factory=lambda: [*map(str, shipped())], min_length=1
    )
    memory: Annotated[list[Path], NoDecode] = []
    glossary: Annotated[list[Path], NoDecode] = []
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    root_path: str = ""
    api_key: Annotated[list[SecretStr], NoDecode] = []
    runtime: RuntimeName = "onnx"
    cors_origin: Annotated[list[str], NoDecode] = []
    workers: int = Field(default_factory=_default_workers, ge=1, le=256 if _CAN_SUPERVISE else 1)
    threads: int = Field(default=1, ge=1, le=256)
    queue_seconds: float = Field(default=10, gt=0, le=3600)
    drain_seconds: float = Field(default=0, ge=0, le=3600)
    stop_seconds: float = Field(default=25, ge=0, le=3600)
    spool: Path | None = None
    spool_megabytes: int = Field(default=48, ge=1)
    max_texts: int = Field(default=1_000, ge=1)
    max_characters: int = Field(default=200_000, ge=1)

    @field_validator("models", "memory", "glossary", "cors_origin", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        if isinstance(value, str):
            return [name for part in value.split(",") if (name := part.strip())]
        return value

    @field_validator("cors_origin")
    @classmethod
    def _as_origins(cls, values: list[str]) -> list[str]:
        """Normalise each origin to what a browser sends. One with a path could never match."""
        origins = [value.lower().removesuffix("/") for value in values]
        if not all(map(_ORIGIN.fullmatch, origins)):
            raise PydanticCustomError("origin", "Input should be * or such as https://example.org")
        return [_without_default_port(origin) for origin in origins]

    @field_validator("root_path")
    @classmethod
    def _as_prefix(cls, value: str) -> str:
        """Normalise `mt`, `/mt` and `/mt/` to `/mt`."""
        prefix = f"/{value.strip('/')}".rstrip("/")
        if not all(map(_PATH_SEGMENT.fullmatch, prefix.split("/")[1:])):
            raise PydanticCustomError("root_path", "Input should be a path such as /mt")
        return prefix

    @field_validator("api_key", mode="before")
    @classmethod
    def _as_keys(cls, value: Any) -> Any:
        """Split and check the keys.

        An empty one is refused, not dropped: `--api-key "$UNSET"` must not open the service.
        """
        keys = [key.strip() for key in (value.split(",") if isinstance(value, str) else value)]
        if not all(map(_VISIBLE_ASCII.fullmatch, keys)):
            raise PydanticCustomError("api_key", "A key should be printable ASCII, with no spaces")
        return keys


def load_settings(flags: dict[str, Any]) -> Settings:
    """Return the settings for parsed flags. An error names the flag or variable at fault."""
    given = {name: flags[name] for name in Settings.model_fields if flags.get(name) is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        given_as = f"--{name.replace('_', '-')}" if name in given else f"LUONG_{name.upper()}"
        shown = "not usable" if name == "api_key" else repr(fault["input"])
        raise SetupError(f"{given_as} is {shown}: {fault['msg']}") from None
