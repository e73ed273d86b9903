"""Score translations and word links."""
