"""Translate whole files. Each format extracts its texts, and merges their translations.

file ─extract─▶ segments ─the pipeline─▶ results ─merge─▶ file
"""
