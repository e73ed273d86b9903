"""Read parallel text from the files that people have: tables, TMX, XLIFF and PO."""
