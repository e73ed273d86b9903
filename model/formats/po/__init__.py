"""The syntax of gettext's PO files, for reading them as corpora and for filling them in.

`catalogue` parses a file, `strings` handles its escapes, `directives` those of format strings, and
`header` edits its header.
"""
