"""Show how a model reads a text, in a form that a test can compare with a string."""

from model.text.document import read_sentences


def sentences_of(text, model, localize=True):
    source, target = model.manifest.source, model.manifest.target
    return [*read_sentences(text, source, model.vocabulary, target=target, localize=localize)]


def read(text, model, localize=True):
    """Return the words in lower case, and each `⟨span⟩` as it comes out. ` | ` parts sentences."""
    sentences = sentences_of(text, model, localize)
    return " | ".join("".join(map(_shown, each.tokens)).strip() for each in sentences)


def _shown(token):
    return " " * token.spaced + (f"⟨{token.output}⟩" if token.protected else token.form.lower())
