"""Stand-ins for the translator, whose links a test can choose, and generated documents."""

import re
from collections import Counter

import turbohtml
from lxml import etree
from markdown_it import MarkdownIt

from model.markup import TagRules, read_markup
from model.results import Alignment, Link, SentencePair, Word
from model.text.spans import EMBEDDED
from tests.files import rewritten

_VISIBLE = "alt", "title"
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_WORD = re.compile(r"\w+://\S+|[\w']+|\S")
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s)|[;。]|(?<=\S)(?=[^\S\n]*(?:\n|\Z)))|\S")


def words_of(text, shift=0):
    return [Word(m[0], shift + m.start(), shift + m.end()) for m in _WORD.finditer(text)]


def translate(plain, sentence_by_sentence):
    """Translate `plain` with a stand-in, and return the text and its alignment.

    The stand-in takes a sentence, and gives its translation and (source, target, weight) links.
    """
    text, read = "", 0
    sources, targets, links, pairs = [], [], [], []
    for match in _SENTENCE.finditer(plain):
        text += plain[read : match.start()]
        translated, found = sentence_by_sentence(match[0])
        links += [Link(len(sources) + i, len(targets) + j, weight) for i, j, weight in found]
        sources += words_of(match[0], match.start())
        targets += words_of(translated, len(text))
        pairs.append(SentencePair(match.span(), (len(text), len(text) + len(translated))))
        text, read = text + translated, match.end()
    return text + plain[read:], Alignment(sources, targets, links, "", pairs)


def _read(document, format, rules):
    rules = {name: r if isinstance(r, bool) else frozenset(r) for name, r in rules.items()}
    return read_markup(document, format, TagRules(**rules)).between("en", "de")


def plain(document, format="html", **rules):
    """Return what the model sees of a document, with `_` for what is kept."""
    return _read(document, format, rules).plain.replace(EMBEDDED, "_")


def through(document, sentence_by_sentence, format="html", **rules):
    markup = _read(document, format, rules)
    return markup.restore(*translate(markup.plain, sentence_by_sentence)).text


def through_file(name, data, sentence_by_sentence):
    """Translate a file's segments with a stand-in."""
    return rewritten(name, data, lambda segment: through(segment, sentence_by_sentence))


def shout(sentence):
    """Translate word for word, into capitals."""
    return sentence.upper(), [(n, n, 1.0) for n in range(len(words_of(sentence)))]


def scripted(translation, pharaoh):
    links = [(*map(int, link.split("-")), 1.0) for link in pharaoh.split()]
    return lambda sentence: (translation, links)


def html_tree(document):
    """Parse HTML by the standard's tree construction, into an lxml tree."""

    def convert(node):
        element = etree.Element(node.tag, {k: str(v) for k, v in node.attrs.items()})
        for child in node.children:
            if isinstance(child, turbohtml.Element):
                element.append(convert(child))
            elif isinstance(child, turbohtml.Text):
                etree.SubElement(element, "_text").text = child.data
            elif getattr(
                child, "data", True
            ):  # An empty one only keeps two marks of Markdown apart.
                etree.SubElement(element, "_comment")
        return element

    return convert(turbohtml.parse_fragment(document))


def xml_tree(document):
    return etree.fromstring(f"<root>{document}</root>")


def shape(element):
    """Describe an element without what is translated and the order of its children."""
    children = sorted(shape(child) for child in element if child.tag != "_text")
    return str(element.tag), sorted((k, k in _VISIBLE or v) for k, v in element.items()), children


def visible(element):
    """Count the characters that a reader sees, in text and in attributes."""
    values = [each.get(name) or "" for each in element.iter() for name in _VISIBLE]
    return Counter("".join("".join([*element.itertext(), *values]).split()))


def markdown_tree(document):
    """Render Markdown with a parser that is not ours, into an lxml tree."""
    return html_tree(re.sub("(</?)s>", r"\1del>", _MARKDOWN.render(document)))


_TARGET_WORDS = ["Hund", "der", "schläft", "größer", "😀", ",", ".", "<", ">", "&", "<b>", "</p>"]
_TARGET_WORDS += ["&amp;", "amp;", "]]>", "]]", "<!--", "</title>", "<script>", "b", '"']
_TARGET_WORDS += [*"*_`[]()!#-+|\\=:'", "**", "1.", "2)", "~~", "---", "[a]", "[x]", "snake_case"]


def erratic(random):
    """Make a stand-in that writes any words, some copied and some hostile, with any links."""

    def sentence_by_sentence(sentence):
        source = [word.text for word in words_of(sentence)]
        if random.random() < 0.15:
            return sentence, [(n, n, 1.0) for n in range(len(source))]
        words = [word for word in source if EMBEDDED not in word and random.random() < 0.3]
        words += random.choices(_TARGET_WORDS, k=random.randint(1, len(source) + 2))
        words += [EMBEDDED] * sentence.count(EMBEDDED)
        random.shuffle(words)
        text = "".join(word + random.choice(["", " ", " ", " "]) for word in words).strip()
        density = random.choice([0, 0.05, 0.2, 0.6, 1])
        pairs = [(i, j) for i in range(len(source)) for j in range(len(words_of(text)))]
        return text, [(*p, random.uniform(0.01, 1)) for p in pairs if random.random() < density]

    return sentence_by_sentence


_TEXTS = ["The", "dog", "sleeps", "in", "naïve", "😀", "H2O", "https://example.org/a", EMBEDDED]
_TEXTS += [" "] * 12 + [". ", ". ", ", ", ";", "\n  ", "\r\n", "\u00a0", ">"]
_TEXTS += ["&amp;", "&lt;", "&#233;", "&#x1F600;", "&#xFFFC;", "&#10;"]
_HTML_TEXTS = [*_TEXTS, "&nbsp;", "&copy", "& ", "< ", "&nvlt;", "&unknown;"]
_MARKDOWN_TEXTS = [*_TEXTS[:8], "one.", "Two,", "a_b", "\\*", "&amp;", "3"]


class Documents:
    """Well-formed documents, in which every element has an id of its own."""

    def __init__(self, random):
        self.random = random
        self.count = 0

    def element(self, name, content=None, attributes=""):
        self.count += 1
        title = self.random.choice(
            ["", " title='a &amp; b>c'", " alt='dog'", '\r\n  class="big dog"']
        )
        opening = f'<{name} id="e{self.count}"{attributes}{title}'
        return f"{opening}/>" if content is None else f"{opening}>{content}</{name}>"

    def text(self, texts):
        return "".join(self.random.choices(texts, k=self.random.randint(0, 6)))

    def some(self, makers, depth):
        most = 6 if depth else 0
        chosen = self.random.choices(makers, k=self.random.randint(0, most))
        return "".join(make() for make in chosen)

    def inline(self, depth=3):
        def wrap(name, attributes=""):
            return lambda: self.element(name, self.inline(depth - 1), attributes)

        def text():
            return self.text(_HTML_TEXTS)

        makers = [text] * 8 + [*map(wrap, ["b", "i", "span", "sup", "code", "my-tag"])]
        makers += [wrap("span", ' translate="no"'), wrap("em", ' translate="yes"')]
        makers += [lambda: self.element(self.random.choice(["br", "img", "wbr", "input"]))]
        makers += [lambda: self.element("script", "if (a<b) go('</b>')"), lambda: "<!-- <i> -->"]
        return text() + self.some(makers, depth)

    def html(self, depth=2):
        def wrap(*names):
            def make():
                content = self.inline()
                for name in reversed(names):
                    content = self.element(name, content)
                return content

            return make

        makers = [wrap("p"), wrap("h1"), wrap("pre"), wrap("ul", "li"), wrap("p", "a")]
        makers += [wrap("table", "tbody", "tr", "td"), self.inline, lambda: "\n\t"]
        makers += [lambda: self.element("div", self.html(depth - 1))]
        makers += [lambda: self.element("textarea", self.text([*_HTML_TEXTS, "<b>"]))]
        return self.some(makers, depth)

    def xml(self, depth=3):
        def wrap(name, attributes=""):
            return lambda: self.element(name, self.xml(depth - 1) + text(), attributes)

        def text():
            return self.text(_TEXTS)

        makers = [text] * 6 + [wrap("g"), wrap("g"), wrap("p"), wrap("x", ' translate="no"')]
        makers += [wrap("g", ' xml:space="preserve"'), lambda: self.element("x")]
        makers += [lambda: "<!-- <i> -->", lambda: "<?page 3?>"]
        makers += [lambda: f"<![CDATA[{self.text([*_TEXTS, '<', '&'])}]]>"]
        return self.some(makers, depth)

    def soup(self):
        """Return tag soup: start and end tags in any order."""
        names = "a b i span code p div li ul table tr td select option svg text title pre sup font"
        names = names.split()
        makers = [lambda: self.text(_HTML_TEXTS)] * 8
        makers += [lambda: self.element(self.random.choice(names))[:-2] + ">"] * 4
        makers += [lambda: f"</{self.random.choice(names)}>"] * 4
        makers += [lambda: self.random.choice(["<br>", "<img src=a>", "</>", "<!x>", "<?y>"])]
        return "".join(make() for make in self.random.choices(makers, k=30))

    def phrase(self, depth=2, in_link=False):
        """Return words with inline Markdown, and `\\n` wherever they may be wrapped."""

        def wrap(opening, closing, is_link=False):
            return lambda: f"{opening}the {self.phrase(depth - 1, in_link or is_link)} dog{closing}"

        makers = [lambda: self.random.choice(_MARKDOWN_TEXTS)] * 12
        makers += [lambda: self.random.choice(["`a *b*`", "<br>", "![b]", "<kbd>a</kbd>"])] * 2
        makers += [
            lambda: self.random.choice(["a\nb", "a\nb", "a\\\nb", "![a dog](u 'a title')"])
        ] * 3
        if depth:
            makers += [wrap(mark, mark) for mark in ("*", "**", "_", "~~")] + [wrap("<b>", "</b>")]
        if depth and not in_link:
            makers += [wrap("[", end, True) for end in ("](u)", '](u "a title")', "][a]")]
            makers += [lambda: self.random.choice(["[a]", "[b][]", "<https://example.org>"])]
        return " ".join(make() for make in self.random.choices(makers, k=self.random.randint(1, 6)))

    def markdown(self, depth=2):
        def line():
            return self.phrase().replace("\\\n", " ").replace("\n", " ")

        def container(first, later):
            return lambda: first + self.markdown(depth - 1).replace("\n", "\n" + later)

        makers = [lambda: "So " + self.phrase()] * 4 + [lambda: f"## {line()}"]
        makers += [lambda: f"{line()} so\n===", lambda: "```\nThe *dog*\n```"]
        makers += [lambda: f"| {line()} | b |\n|-|-|\n| c | {line()} |"]
        makers += [lambda: f"<div>\n{self.random.choice(['A dog', 'A <b>b</b>'])}\nsleeps</div>"]
        if depth:
            makers += [container("> ", "> "), container("- ", "  "), container("1. ", "   ")]
        blocks = [make() for make in self.random.choices(makers, k=self.random.randint(1, 3))]
        return "\n\n".join(blocks + ["[a]: /a 'a title'\n[b]: /b"] * (depth == 2))
