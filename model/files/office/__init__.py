"""Translate DOCX, PPTX and ODT files, which are archives of XML parts with paragraphs of runs.

    a paragraph ─docx, pptx, odt─▶ items ─paragraphs─▶ stretches ─segments─▶ HTML, or plain text

The pipeline puts the tags of that HTML on the linked words, and they become runs again. `parts`
splices the new paragraphs into their XML, and leaves every other byte as it is.
"""
