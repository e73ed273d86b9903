"""Patterns for what must be copied and not translated.

Each is tried where a token begins. A repeat that can fail is bounded, or stops at the character
that would begin the next attempt, so that no text makes the scan quadratic.
"""

EMBEDDED = "\ufffc"
"""Stands for content that markup holds back. It is never part of another token."""

_ALNUM = r"[\p{Latin}\p{M}0-9]"
_NAME = r"[\p{Latin}\p{M}0-9_]"
_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]{0,63}+"
# Nothing that it could belong to comes before: at most an opening bracket or quote.
_ALONE = r"""(?<=(?<![^\s(\[{=,|])["'“„‘‚«»‹›*]{0,2})"""
_ENDS = rf"(?!{_NAME})"


def _nested(opening: str, closing: str, depth: int) -> str:
    """A pair of brackets with whatever is between them, other pairs too."""
    inner = f"|{_nested(opening, closing, depth - 1)}" if depth > 1 else ""
    return rf"{opening}(?:[^{opening}{closing}\ufffc]++{inner})*+{closing}"


# Addresses

_IN_URL = r"""[^\s<>"“”„«»‹›()\[\]\p{Cc}\u3000-\u303f\uff00-\uff0f\ufffc]"""
# Brackets come in pairs, and what ends a clause is no part of an address.
_REST = rf"(?:{_IN_URL}|\({_IN_URL}{{0,200}}+\)|\[{_IN_URL}{{0,200}}+\])+(?<![.,;:!?'‘’…*])"
_LABEL = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}0-9-]{1,63}+"
_URL = (
    r"(?:[A-Za-z][A-Za-z0-9+]{1,15}+://|[Ww]{3}\."
    rf"|(?:mailto|tel|sms|urn|doi|data|geo|magnet|xmpp):(?=[\w+?])){_REST}"
)
_EMAIL = (  # Also user@host, and git@host:path.
    rf"{_NAME}[\p{{Latin}}\p{{M}}0-9_.%+'-]{{0,63}}+@{_LABEL}(?:\.{_LABEL})*+(?::{_REST})?"
)
_MENTION = rf"(?<!\w)(?:@\w++(?:[.-]\w++)*+){{1,2}}(?:@|/{_REST})?|{_ALONE}/?[ru]/\w{{3,}}+"
_HASHTAG = r"#(?!\d++(?!\w))\w++(?:-\w++)*+"
_HARDWARE = (  # IPv4, then IPv6 and MAC addresses, which a time of day is not.
    r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?=\d)|(?![.,]?\d))){4}(?<!\.)"
    r"|(?=[\d:]{0,20}(?:[a-fA-F]|::))(?:[0-9a-fA-F]{0,4}+:){2,7}[0-9a-fA-F]{1,4}+(?!\w)"
)

# Paths

_IN_FOLDER = r"""[^\s\\/<>"“”„|?:\p{Cc}\ufffc]"""
_FOLDER = rf"{_IN_FOLDER}{{1,64}}+"
_WINDOWS = (  # A folder's name may have spaces: a backslash shows where it ends.
    rf"(?:[A-Za-z]:(?=[\\/])|\\(?=\\\w)|\.{{1,2}}(?=\\)|%\w{{1,64}}+%(?=\\)"
    rf"|{_NAME}{{1,64}}+(?=\\(?![nrt]|u\p{{AHex}}{{4}})\w))"
    rf"(?:\\{{1,2}}{_FOLDER}(?:(?<![.,;]) {_FOLDER}){{0,3}}(?=\\))*+"
    rf"(?:\\{_FOLDER}(?:(?<![.,;]|\.\w{{1,4}}) [\p{{Lu}}\d][\w.-]{{0,64}}){{1,3}}"
    rf"(?:(?<=\.\w{{1,4}}|Files|Documents|Data|Settings|Dateien)(?!\w))|{_REST})"
)
_FOLDERS = "app|bin|build|config|dev|dist|docs|etc|lib|opt|src|tests?|tmp|usr|var"
_MEDIA = "application/|(?:text|image)/(?=html|plain|css|csv|xml|png|jpeg|gif|svg|webp)"
_UNIX = (
    rf"{_ALONE}(?:~\w{{0,32}}+|\.{{1,2}})?/(?=[\w.*~${{]){_REST}"
    # `and/or` is words, so a relative path must show more than its slashes.
    rf"|(?<![\w/-])(?=\p{{L}}[\w-]{{0,64}}+/)(?:(?=(?:{_FOLDERS})/|{_MEDIA})"
    rf"|(?=[\w/-]{{1,128}}?(?:_|\w\w\.[a-z]|/\.\w|/[{{*:<]|/(?!\S)|[a-z]\d|[a-z][A-Z])))"
    rf"[\w-]++(?=/){_REST}"
)

# Placeholders

_CONVERSION = (
    r"[-+#0']{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|ll|[hlLzjtq](?=[diuoxXfFeg]))?"
)
_PRINTF = (
    rf"%(?:(?:\d{{1,2}}\$|\([\w .-]{{1,64}}+\)|<\w{{1,64}}+>|\[\d\]){_CONVERSION}[A-Za-z@]"
    r"|#@\w{1,64}+@|\d{1,2}(?:![a-z]{1,3}!|%(?!\w))|[A-Za-z_]\w{1,63}+%(?![sd\d(])"
    rf"|[sd](?=\p{{Lu}}\p{{Ll}})|{_CONVERSION}(?:@|[A-Za-z][A-Za-z0-9_]*+)|\d++|%)"
)
UNNAMED = rf"%{_CONVERSION}[diuoxXfFeEgGcspqrv@]|\{{(?:[:!][^{{}}]{{0,64}}+)?\}}"
"""The placeholders that are filled in by their order: `%s`, `{}`."""
_COUNTED = "count|n|num|number|total|amount|page|(?:page|second|minute|hour|day|week|month|year)s"
QUANTITY = (
    rf"%(?:\d{{1,2}}\$|\(\w{{1,64}}+\))?{_CONVERSION}[diuf]|\{{\w{{0,64}}+:[,.\d]{{0,8}}+[dfnN]\d?\}}"
    rf"|(?:%\(|[$#%]?\{{\{{? ?\$?|[$:])(?:{_COUNTED}|\w{{1,64}}(?:_c|C)ount|num[_A-Z]\w{{1,64}}+)"
    r"(?:\)s|, ?number\}| ?\}{0,2})"
)
"""The placeholders whose type or name shows that a number fills them: `%d`, `{count}`."""
_BRACES = "[$#%@]?" + _nested(r"\{", r"\}", depth=8)  # ICU, Python, .NET, Java, Jinja, Ruby, shell
_SHELL = (
    r"\$(?:t?" + _nested(r"\(", r"\)", depth=3) + rf"|\$?{_IDENTIFIER}(?:\$(?!\w))?|[@?#*](?!\w))"
)
_VARIABLE = (  # With the path or the extension that it begins.
    rf"(?:{_BRACES}|{_PRINTF}|{_SHELL})"
    rf"(?:(?=/[\w.-]{{1,64}}+[/.]\w|/(?:{_FOLDERS})\b|/[\w-]{{1,64}}+\.\w){_REST}|(?:\.[a-z][a-z0-9]{{0,4}}+)++{_ENDS})?"
)
TAG = (
    r"</?[A-Za-z\d][\w:.-]{0,64}+(?:\s[^<>\ufffc]{0,500}+(?<!\s)|\s?/)?>"
    r"|\[/[a-z]{1,10}+\]|\[(?:[bius]|url|img|code|quote|color|size)(?:=[^\s\[\]\ufffc]{1,500}+)?\]"
)
_TEMPLATE = r"<[%?!][^<>\ufffc]{1,500}+>|\[\[[^\[\]\ufffc]{1,200}+\]\]|\[[%$#]?[A-Z\d_]{1,64}+\]"
_ENTITY = r"&(?:[A-Za-z][\w.-]{1,64}+|#\d{1,7}+|#[xX]\p{AHex}{1,6}+);"
_ESCAPE = r"""\\(?:u\p{AHex}{4}|x\p{AHex}{2}|[nrt"'\\]|[A-Za-z]++)"""
EMOJI_CODE = r":[A-Za-z0-9_+-]{1,64}+:"
_COLONS = rf"(?<!\w)(?:{EMOJI_CODE})++|{_ALONE}:[a-z_]\w++"
_BACKTICKS = r"(?<!\w)(?:```[^`\ufffc]++```|``[^`\ufffc]++``|`[^`\ufffc]++`)"
LINK = rf"\]\({_IN_URL}{{1,2000}}+\)"  # What follows the words of a Markdown link.

# Identifiers

_UUID = r"\p{AHex}{8}(?:-\p{AHex}{4}){3}-\p{AHex}{12}"
_TIMESTAMP = r"\d{4}-\d\d-\d\dT[\d:.]{5,20}(?<=\d)Z?"
_VERSION = (
    r"[vV]?\d{1,9}+(?:\.\d{1,9}+){1,3}+"
    r"(?:[-+](?:alpha|beta|rc|dev|pre|build|SNAPSHOT)\d*+(?:[.+-]\w++)*+|\.[x*](?!\w))"
)
_ABBREVIATION = (  # e.g., z.B., Ph.D., Dr.med.
    rf"(?:\p{{L}}\.){{1,8}}+\p{{L}}{_ENDS}(?<![a-z]\.[ch](?!\.))|\p{{L}}{{1,2}}(?:\.\p{{L}}{{1,2}}){{1,8}}+\.(?<!\.[a-z]{{2}}\.)"
    r"|(?i:dr|mr|mrs|ms|prof|dipl|st|co|no|nr|vs|bzw|ca|inkl|etc)\.(?!uk|com|org)\p{L}"
)
_RUN_ON = (  # Two sentences with no space between them.
    r"\p{L}{2,64}+\.(?:\p{Lu}\p{Ll}{1,2}|I|Th(?:is|at|e[nyrs]e?)|Wh(?:at|en)|Please"
    r"|Diese?r?|Eine|Aber|Dann|Auch|Bitte)(?![\w(]|\.\w)"
)
_DOTTED = (  # A file, a domain, or a name in a program.
    rf"(?!{_ABBREVIATION}|{_RUN_ON}|\d{{1,64}}+(?:\.\d{{1,64}}+){{0,16}}+(?:\.\p{{Lu}}\p{{Ll}}|(?!\.?[\p{{L}}_-])))"
    rf"(?:{_NAME}[\p{{Latin}}\p{{M}}0-9_-]{{0,63}}+\.){{1,8}}[\p{{Latin}}_]{_NAME}*+"
    rf"(?:\.{_NAME}++)*+(?::\d++)?(?:(?=/|[?#]\w){_REST})?"
    rf"|{_ALONE}\*?(?:\.[A-Za-z]{_NAME}*+)++(?:(?=/){_REST})?"
)
_SNAKE = rf"(?={_NAME}{{0,64}}?(?:_{_ALNUM}|{_ALNUM}_)){_NAME}++"
_CAMEL = (  # But not `URLs` or `LehrerInnen`.
    r"(?=\p{Latin}{0,64}?(?:\p{Ll}(?!Innen)\p{Lu}|\p{Lu}{3}\p{Ll}{2}))\p{Latin}++"
    + rf"{_NAME}*+(?:['’]s{_ENDS})?"
)
_CODE = (  # A380, v2.1, COVID-19, 4K, 3f9c1a7e; but `3rd` and `1990er` end in words.
    rf"(?:\p{{Latin}}{{1,64}}+|\p{{Lu}}{{1,16}}+(?:-\p{{Lu}}{{1,16}}+){{0,3}}-)\d{_ALNUM}*+"
    rf"|\d{{1,64}}+(?!(?i:st|nd|rd|th|(?<=0)s|er|ern|ten?){_ENDS}|\p{{Lu}}\p{{Ll}}{{3}})"
    rf"(?=\p{{Lu}}|\p{{Ll}}{{1,64}}+[\d\p{{Lu}}]|[a-z]{_ENDS}){_ALNUM}++"
    rf"|(?=[a-f]{{12}})[a-f]++{_ENDS}"
)
_CODE = rf"(?:{_CODE})(?:[.,:]\d++|-(?=[A-Z\d]++(?!\p{{Ll}})|[a-z]{{1,16}}+\d){_ALNUM}++)*+"
_JOINED = (  # std::vector, a->b, key=value, localhost:8000, R&D
    rf"{_IDENTIFIER}(?:(?:::|->){_IDENTIFIER})++|[A-Za-z_][\w-]{{0,63}}+={_REST}"
    rf"|[a-z]{{2,64}}+:\d{{2,5}}+(?![.,]?\d)(?:(?=/){_REST})?|[A-Z]{{1,3}}&[A-Z]{{1,3}}{_ENDS}"
    rf"|{_IDENTIFIER}(?:\+{_ALNUM}++)++|(?:[a-z]{{1,32}}+-){{1,4}}[a-z]{{1,32}}+\d{_ALNUM}*+(?:-[a-z\d]++)*+"
)
_ARGUMENTS = r"""(?:\([\w$%&*=.,'" -]{0,80}+\)|\[[\w$'"-]{0,40}+\])"""
_CALL = rf"{_IDENTIFIER}(?:\(\)|(?<![A-Z]\w{{0,64}})\(\d[a-z]?\)|\[0?\]|<[A-Z][\w, ]{{0,40}}+>)"
_MARKED = rf"\p{{Latin}}{{1,64}}+(?:[®™℠]|\+\+|(?<!\w\w)#){_ENDS}"  # Acme®, C++, C#
_FLAG = (  # But not the second half of `Import und -export`.
    rf"{_ALONE}(?:--[A-Za-z]\w*+(?:-\w++)*+"
    rf"|(?<!(?:und|oder|bzw\.|sowie|,) (?=-\w{{4}}))-(?:[a-z]|[A-Z]{_ENDS})"
    rf"[A-Za-z0-9]*+(?:-\w++)*+{_ENDS})(?:={_REST})?"
)
ITEM = r"(?<=(?:^|[\t\n\r]) {0,16})\(?(?:[a-z]|[ivx]{2,4})\)(?!\S)"  # (a), iv)

# Signs

EMOTICON = (
    r"(?<![\w=:;])(?:[:;=]['’]?-?[()DPpO/|*]|</?3++|\^[_.-]?\^|-_-|¯\\_\(ツ\)_/¯)(?![\w/])"
    r"|(?<=\p{L})[:;]-\)"
)
_EMOJI = (  # `\X` would count back through a whole run of flags.
    r"\p{Regional_Indicator}{1,2}"
    r"|(?=[0-9#*]\ufe0f?\u20e3|[\p{So}\p{No}\p{Nl}\p{Co}\p{Cn}\p{Cc}])\X"
)
SYMBOL = r"[[\p{S}#%*@\\_{}§¶†‡•‣‰′″※]--[\ufffc´]]"
_SYMBOLS = (
    rf"-{{1,2}}>|<-{{1,2}}|!==?|&&|//++|-{{3,}}+|\.{{4,}}+|[!?]{{2,}}+|{SYMBOL}[\p{{M}}\u200d]*+"
)

# Numbers

_CURRENCY = r"(?:(?:US|AU|CA|NZ|HK|[ACRS])?\$|\p{Sc})"
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RUB|INR|BRL|BTC"
_UNITS = (
    r"[kcmdµμn]?m[²³23]?|[kmµμ]?g|[mcdh]?[lL]|[mµμn]?s|h|t|ha|min|sec|mph|kph|rpm|mpg|lbs?|oz|ft|yd"
    r"|[kKMGTP]i?[Bb](?:it|ps)?|bps|[kMGT]?(?:Hz|Wh?|V|J|Ω)|m[AVW]h?|Ah|k?cal|[hkM]?Pa|m?bar|psi|Nm"
    r"|dBm?|px|pt|r?em|dpi|ppi|ppm|fps|mm?ol"
)
_DIGITS = (
    r"(?:\d{1,3}(?:[ \u00a0\u2009\u202f]\d{3}(?!\d))++(?:[.,]\d++)?"  # 10 000,50
    r"|\d++(?:[.,:]\d++|['’]\d{3})*+(?:[eE][-+]?\d{1,3}(?!\w))?)"
)
_GAP = r"[ \u00a0\u2009\u202f]"
_SIGN = r"(?:(?<![\w.,%)\]-])[-−+±~≈<>≤≥])"
_PREFIX = rf"(?:(?:{_CURRENCY}|{_CURRENCY_CODES}|§§?|№){_GAP}?[-−]?|#|{_ALONE}\.)"
_SUFFIX = (
    rf"(?:[.,][-–](?!\w))?(?:(?:bn|mn|[kKMBx]|[ap]m){_ENDS})?"
    rf"(?:{_GAP}?(?:%(?!%|[sd@]{_ENDS}|\d\$|[({{])|‰|°(?:{_GAP}?[CF]{_ENDS})?|{_CURRENCY}(?![\w{{(]))"
    rf"(?!(?<={_GAP}%)[\w.]\w|(?<={_GAP}%)\w)"
    rf"|(?!(?<=\d0)s){_GAP}?(?:{_UNITS}|{_CURRENCY_CODES})(?:/(?:{_UNITS}))?(?![\w'’]|\.\p{{L}}|(?<={_GAP}\w)-))?"
)
_PHONE = r"(?:\+\d{1,3}(?: ?\(\d{1,4}\))?|\(\d{3}\)(?= \d{3}-))(?:[ -]\d{2,8}+){2,5}(?!\w)"
NUMBER = (
    rf"{_PHONE}|(?![0-9]\ufe0f?\u20e3){_SIGN}?{_PREFIX}?{_DIGITS}(?:[x×]{_DIGITS})*+{_SUFFIX}"
    rf"(?!(?<=\p{{L}})\w)"
)

ADDRESS = f"{_URL}|{_EMAIL}|{_UUID}|{_TIMESTAMP}|{_HARDWARE}|{_VERSION}|{_WINDOWS}|{_UNIX}"
"""These may begin like anything else, so they are tried first."""
NAME = f"{_JOINED}|(?:{_DOTTED}|{_SNAKE}|{_CAMEL}){_ARGUMENTS}?|{_CALL}|{_MARKED}|{_CODE}"
PLACEHOLDER = (
    f"{_MENTION}|{_HASHTAG}|{_VARIABLE}|{TAG}|{_TEMPLATE}|{_ENTITY}|{_ESCAPE}"
    f"|{_COLONS}|{_BACKTICKS}|{LINK}|{_FLAG}|{EMOTICON}|{ITEM}"
)
SIGN = f"{_EMOJI}|{_SYMBOLS}"
