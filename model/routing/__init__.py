"""Choose a model for each text, by the languages that are asked for or detected."""
