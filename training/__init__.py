"""From parallel text to a bundle. Needs the `train` extra."""
