"""Choose the corpora to train on, check their direction, and clean their pairs."""
