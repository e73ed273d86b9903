"""Read source text into sentences, tokens and pieces. Training and serving share this code.

A *token* is a word, a punctuation character or a *protected span*, which is copied and not
translated. A *piece* is a subword of the model's vocabulary, and a *slot* is a piece that stands
for a protected span. A *mark* is a quotation mark or a bracket, and a *stop* ends a sentence.
"""
