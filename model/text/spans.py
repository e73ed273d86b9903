"""Character ranges, and the character that stands for content which is held out of a text."""

Span = tuple[int, int]
"""The start and the end of a range of characters, in code points. The end is exclusive."""

EMBEDDED = "\ufffc"
"""Unicode's object replacement character. It is always a token of its own.

In the plain text of a page it stands for an image or a kept element, and in spelled-out pieces it
stands for a slot.
"""
