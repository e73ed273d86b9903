"""Bring the settings of a run that the first release began up to date, so that it can resume."""

from pathlib import PurePath
from typing import Any

_SHIPPED_VERSIONS = {"a347ecc9": "en-de", "02c91c10": "de-en"}
"""The models that it shipped. It recorded them by version, where later releases do so by name."""
_READ_OTHERWISE = {".tmx", ".xml", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".po", ".pot"}
"""The formats of which it read other pairs: without placeholders, and with unapproved ones."""


def recipe_of_format_1(stored: dict[str, Any], recipe: dict[str, Any]) -> dict[str, Any]:
    """Return a stored recipe with the keys that it lacked. Those without effect are `recipe`'s."""
    later = {
        "damping": 0.0,
        "base_share": 0.0,
        "gpu_batch_scale": recipe["training"]["gpu_batch_scale"],
    }
    return stored | {
        "annotations": recipe["annotations"] | {"hints": False, "formality": False},
        "training": later | stored["training"],
    }


def settings_of_format_1(stored: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Return the stored settings as today's release would have recorded the same command.

    A file that is now read otherwise can be recognised only by its name and its place in the list.
    """
    migrated = stored | {
        "format": given["format"],
        "recipe": recipe_of_format_1(stored["recipe"], given["recipe"]),
    }
    if _SHIPPED_VERSIONS.get(stored["--init"], "") == given["--init"]:
        migrated["--init"] = given["--init"]
    for flag in ("--train", "--valid"):
        migrated[flag] = {
            file: given[flag].get(file, fingerprint) if _is_read_otherwise(file) else fingerprint
            for file, fingerprint in stored[flag].items()
        }
    return migrated


def _is_read_otherwise(file: str) -> bool:
    """`file` is a key of the settings, such as `1 (memory.tmx.gz)`."""
    return not _READ_OTHERWISE.isdisjoint(PurePath(file.removesuffix(")").lower()).suffixes)
