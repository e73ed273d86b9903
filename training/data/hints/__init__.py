"""Learn the table of hints from a run's own pairs, and choose the hints that training shows."""
