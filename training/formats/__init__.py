"""Parallel text in the files that people have. Each reader yields entries as it goes."""
