"""What a source carries beside its own text: hints for rare words, and a formality marker."""
