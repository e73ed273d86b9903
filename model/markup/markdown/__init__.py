"""Markdown: CommonMark with GitHub's tables, task lists, footnotes, alerts and formulas.

`parser` finds its text and marks, `reader` puts them into a tree, and `spelling` writes a
translated paragraph so that it has the same markup and no other.
"""
