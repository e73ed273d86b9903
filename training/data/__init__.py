"""Turn pairs of texts into batches of pieces, and learn the tables that this needs."""
