"""Approved translations: the memories and the glossaries that apply to every text."""

from model.memory.approved import Approved

__all__ = ["Approved"]
