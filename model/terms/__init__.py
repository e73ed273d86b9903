"""Draw a glossary from pairs: terminology extraction.

`candidates` finds the words and phrases that are frequent in the sources and rare in general.
`translations` reads each one's translation off the links, and keeps those that have a steady one.
"""

from model.terms.translations import MIN_COUNT, Term, find_terms

__all__ = ["MIN_COUNT", "Term", "find_terms"]
