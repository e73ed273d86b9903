"""Admit requests, and run their jobs together across callers."""
