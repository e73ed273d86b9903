"""Admit requests, and batch their work across callers."""
