"""Read parallel text from the files that people have, and clean it."""
