"""Pair the sentences of a text with those of its translation: sentence alignment.

`evidence` scores candidate pairs, and `beads` finds the best sequence of them. `translations` pairs
a text with a given translation for forced decoding, and `documents` makes a memory of two files.
"""
