"""The small words for a cause, a condition and a mere possibility.

The entailment models read past them: they take "the deposit is refunded" to follow from "the
deposit is refunded if the flat is clean", and two facts side by side for a cause and its effect.
"""

import re
from functools import cache

from breezed.text.words import UNSPACED

# For each language: what gives a cause, and what sets a condition. A word that has another common
# use, as the Dutch "als" has, is left out.
_WORDS = {
    "en": (
        "because|due to(?! be)|owing to|as a result|thanks to|in response to|on account of"
        "|(?:caused|driven|prompted|triggered) by",
        "(?<!even )(?<!as )(?<!see )(?<!ask )(?<!asked )(?<!know )(?<!clear )(?:only )?if"
        "|unless|provided that|as long as|on condition that|only when|subject to",
    ),
    "de": ("weil|wegen|aufgrund|infolge", "(?<!auch )(?<!selbst )wenn|falls|sofern|solange"),
    "fr": ("parce qu\\w*|à cause d\\w*|en raison d\\w*", "(?<!même )si|s['’]ils?|à condition"),
    "es": ("porque|debido al?|a causa del?", "(?<!incluso )si(?! bien)|siempre que|a menos que"),
    "it": ("perché|a causa d\\w*|poiché", "(?<!anche )se|qualora|purché|a meno che"),
    "pt": ("porque|devido [aà]\\w*|por causa d\\w*", "desde que|a menos que|contanto que"),
    "nl": ("omdat|doordat|vanwege|wegens", "indien|mits|tenzij"),
    "sv": ("eftersom|på grund av", "ifall|förutsatt att|såvida"),
    "pl": ("ponieważ|z powodu", "jeśli|jeżeli|o ile"),
    "tr": ("çünkü|nedeniyle|yüzünden", "eğer|şartıyla"),
    "ru": ("потому что|из-за|вследствие", "(?<!даже )если|при условии"),
    "ar": ("بسبب|لأن\\w*", "إذا|بشرط"),
    "hi": ("क्योंकि|के कारण|की वजह से", "अगर|यदि|बशर्ते"),
    "zh": ("因为|由于", "如果|除非|只要"),
    "ja": ("が原因で|のせいで", "もし"),
}
# English has its own, in `omissions`.
_POSSIBLE = {
    "de": "k[aö]nn(?:en|ten?)?|möglich\\w*|vielleicht|eventuell|dürften?|angeblich",
    "fr": "pourrai\\w+|peu(?:ven)?t|possible\\w*",
    "es": "podrían?|pueden?|quizás?|posible\\w*",
    "it": "potrebbe(?:ro)?|può|possono|forse|possibil\\w+",
    "pt": "poder[iá]\\w*|podem?|talvez|poss[ií]ve\\w+",
    "nl": "kan|kunnen|mogelijk|misschien",
    "sv": "kan|kunna|kanske|möjlig\\w*",
    "ru": "мо[жг]\\w+|возможн\\w+",
    "hi": "सकत[ाीे]|शायद|संभव",
    "zh": "可能|也许|或许",
    "ja": "かもしれ|可能性",
}
_EDGE = rf"[^\W{UNSPACED}]"


@cache
def cause_in(language: str) -> re.Pattern[str]:
    """Matches nothing in a language that is not listed."""
    return _pattern(_WORDS.get(language, ("(?!)",))[0])


@cache
def condition_in(language: str) -> re.Pattern[str]:
    """Matches the whole condition, up to the end of its clause."""
    return _pattern(_WORDS.get(language, ("(?!)",))[-1], r"[^,;:.，。、।]{3,120}")


@cache
def possibility_in(language: str) -> re.Pattern[str]:
    return _pattern(_POSSIBLE.get(language, "(?!)"))


def _pattern(words: str, rest: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<!{_EDGE})(?:{words})(?!{_EDGE}){rest}", re.I)
