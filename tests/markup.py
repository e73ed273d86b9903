"""Stand-ins for the translator, whose links a test can choose, and generated documents."""

import re

from model.markup import TagRules, read_markup
from model.results import Alignment, Link, SentencePair, Word
from model.text.spans import EMBEDDED

_WORD = re.compile(r"\w+://\S+|[\w']+|\S")
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s)|[;。]|(?<=\S)(?=[^\S\n]*(?:\n|\Z)))|\S")


def _words(text, shift):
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
        sources += _words(match[0], match.start())
        targets += _words(translated, len(text))
        pairs.append(SentencePair(match.span(), (len(text), len(text) + len(translated))))
        text, read = text + translated, match.end()
    return text + plain[read:], Alignment(sources, targets, links, "", pairs)


def through(document, sentence_by_sentence, format="html", **rules):
    rules = TagRules(**{name: frozenset(names) for name, names in rules.items()})
    markup = read_markup(document, format, rules)
    return markup.restore(*translate(markup.plain, sentence_by_sentence)).text


def shout(sentence):
    """Translate word for word, into capitals."""
    return sentence.upper(), [(n, n, 1.0) for n in range(len(_words(sentence, 0)))]


def scripted(translation, pharaoh):
    links = [(*map(int, link.split("-")), 1.0) for link in pharaoh.split()]
    return lambda sentence: (translation, links)


_TARGET_WORDS = ["Hund", "der", "schläft", "größer", "😀", ",", ".", "<", ">", "&", "<b>", "</p>"]
_TARGET_WORDS += ["&amp;", "amp;", "]]>", "]]", "<!--", "</title>", "<script>", "b", '"']


def erratic(random):
    """Make a stand-in that writes any words, some copied and some hostile, with any links."""

    def sentence_by_sentence(sentence):
        source = [word.text for word in _words(sentence, 0)]
        if random.random() < 0.15:
            return sentence, [(n, n, 1.0) for n in range(len(source))]
        words = [word for word in source if EMBEDDED not in word and random.random() < 0.3]
        words += random.choices(_TARGET_WORDS, k=random.randint(1, len(source) + 2))
        words += [EMBEDDED] * sentence.count(EMBEDDED)
        random.shuffle(words)
        text = "".join(word + random.choice(["", " ", " ", " "]) for word in words).strip()
        density = random.choice([0, 0.05, 0.2, 0.6, 1])
        pairs = [(i, j) for i in range(len(source)) for j in range(len(_words(text, 0)))]
        return text, [(*p, random.uniform(0.01, 1)) for p in pairs if random.random() < density]

    return sentence_by_sentence


_TEXTS = ["The", "dog", "sleeps", "in", "naïve", "😀", "H2O", "https://example.org/a", EMBEDDED]
_TEXTS += [" "] * 12 + [". ", ". ", ", ", ";", "\n  ", "\r\n", "\u00a0", ">"]
_TEXTS += ["&amp;", "&lt;", "&#233;", "&#x1F600;", "&#xFFFC;", "&#10;"]
_HTML_TEXTS = [*_TEXTS, "&nbsp;", "&copy", "& ", "< ", "&nvlt;", "&unknown;"]


class Documents:
    """Well-formed documents, in which every element has an id of its own."""

    def __init__(self, random):
        self.random = random
        self.count = 0

    def element(self, name, content=None, attributes=""):
        self.count += 1
        title = self.random.choice(["", " title='a &amp; b>c'", '\r\n  class="big dog"'])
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
