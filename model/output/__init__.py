"""Turn hypotheses back into text, repair it, and link its words to the source's."""
