"""Take the layout off a text, so that the model sees whole sentences, and put it back after.

    the text ─lines, wrapping, columns─▶ a line for each paragraph, a tab between cells
    the translation ─breaking─▶ as many lines as the text had, with their prefixes

`text.py` is that layer. `icu.py` is another, which gives each branch of an ICU message its whole
sentence. Neither needs links. `grouping.py` cuts a stream of lines into texts.
"""
