"""Helpers for the operating system and the installation: cores, memory, files and extras."""
