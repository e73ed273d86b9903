"""Approved translations: the translation memories and the glossaries that apply to every text.

    files ─approved─▶ `store` ─candidates─▶ `adaptation` ─matches─▶ `recall` ─▶ passages of a text

An entry matches a text that has the same wording, whatever their *values*: the numbers,
placeholders, tags and addresses that `template` finds.
"""

from model.memory.approved import Approved

__all__ = ["Approved"]
