"""Which language a text is in, by its script and its commonest words."""

import unicodedata
from collections import Counter

from breezed.patterns import regex

ENGLISH, UNKNOWN = "en", "und"
SAMPLE_CHARS = 2000
OTHER_SCRIPT_SHARE = 0.3  # Of its letters. Less is a name or a quotation.
TELLING_WORDS = 7  # English with this many words has one of its small ones, a table's row aside.
TELLING_CHARS = 100  # A shorter sentence cannot tell Spanish from Portuguese.
LAST_LATIN = "\u024f"

# By the first word of a letter's Unicode name. A script stands for its most written language.
_SCRIPTS = {
    "ARABIC": "ar",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "GREEK": "el",
    "HANGUL": "ko",
    "HEBREW": "he",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "LATIN": "vi",  # Of the Latin letters, only Vietnamese has many past LAST_LATIN.
    "THAI": "th",
}
_ENGLISH = frozenset(
    """the of and to is are was were that with for by from this has have had it its which what who
    how when where why does did not be been they their he she his her at on or than
    my you your please""".split()
)
_TELLING = _ENGLISH - set("was on at by had her he be".split())  # Other languages have these too.
# And one language or another has these: Dutch "is" and "of", Danish "for", Polish "to".
_ONLY_ENGLISH = _TELLING - set("is of to for are have has my or been it not".split())
# The commonest words of other languages in Latin letters, but for those that English has too.
_OTHERS = {
    language: frozenset(listed.split())
    for language, listed in {
        "de": "der die das und ist nicht ein eine den dem des mit von zu auf für wurde sind wie wer"
        " welche im ich es vom bitte wird werden haben bei nach aus um über oder auch sich einen"
        " einer zum zur seit nur",
        "fr": "le la les et est une du dans que qui pour pas sur au quel quelle des je ce en",
        "es": "el los las es una por con para del se en qué cuál fue la que este esta",
        "it": "il di che è non della sono gli la una con del questo questa",
        "pt": "não uma com os da em foi que para por este esta",
        "nl": "het een van niet zijn en dit ik voor naar ook geen werd wordt heeft bij uit",
        "sv": "och är att inte på det",
        "da": "og er det ikke av til på",
        "pl": "jest się nie że w z na",
        "tr": "ve bir bu için",
        "id": "dan yang untuk adalah",
        "fi": "ja ei oli",
        "ro": "și este",
        "vi": "và của là",
    }.items()
}
OTHER_LANGUAGES = sorted({*_SCRIPTS.values(), *_OTHERS})
_ANY_OTHER = frozenset[str]().union(*_OTHERS.values())
_WORD = regex(r"[^\W\d_]+")


def language_of(text: str) -> str:
    """The ISO 639 code of a text's language, or UNKNOWN for one that is only known not to be
    English. A few words with no sign of any language count as English.
    """
    found = _WORD.findall(text[:SAMPLE_CHARS])
    letters = "".join(found)
    foreign = [] if letters.isascii() else [c for c in letters if c > LAST_LATIN and c != "μ"]
    if len(foreign) > OTHER_SCRIPT_SHARE * len(letters):
        return _by_script(foreign)
    # A capital marks a name, such as Los Angeles, except at the very start.
    plain = [word.lower() for at, word in enumerate(found) if not at or word.islower()]
    english, others = (sum(word in known for word in plain) for known in (_ENGLISH, _ANY_OTHER))
    if others > english:
        return max(_OTHERS, key=lambda language: sum(word in _OTHERS[language] for word in plain))
    if english:
        return ENGLISH
    has_accents = not "".join(plain[1:]).replace("μ", "").replace("µ", "").isascii()
    is_prose = ":" not in text and "|" not in text
    if has_accents or (len(plain) >= TELLING_WORDS and is_prose and _lacks_a(plain)):
        return UNKNOWN
    return ENGLISH


def language_within(text: str, around: str) -> str:
    """The language of a sentence in a text whose language is `around`. A few words show little."""
    own = language_of(text)
    if own == ENGLISH:
        return ENGLISH if around == ENGLISH or has_english_words(text) else around
    if around == ENGLISH:
        return own if is_plainly_foreign(text) else ENGLISH
    return around if own == UNKNOWN or (len(text) < TELLING_CHARS and around != UNKNOWN) else own


def is_english(text: str) -> bool:
    """Whether a text is in English, and so needs none of the models for other languages."""
    return language_of(text) == ENGLISH


def is_plainly_foreign(text: str) -> bool:
    """Whether a text is surely not in English, as "Los Angeles weather" only seems not to be.

    Nothing less may start the download of a model for other languages.
    """
    found = _WORD.findall(text[:SAMPLE_CHARS])
    plain = {word.lower() for at, word in enumerate(found) if not at or not word[0].isupper()}
    is_other_script = any(letter > LAST_LATIN for word in plain for letter in word.strip("μ"))
    signs = sum(word in _ANY_OTHER or not word.isascii() for word in plain)
    return not is_english(text) and (is_other_script or signs > 1)


def has_english_words(text: str) -> bool:
    """Whether a text shows that it is English, and does not just lack signs of anything else."""
    return _is_english_with(_TELLING, text)


def is_plainly_english(text: str) -> bool:
    """Whether it has a word that no other language has. Nothing less lets wording judge it."""
    return _is_english_with(_ONLY_ENGLISH, text)


def _is_english_with(signs: frozenset[str], text: str) -> bool:
    found = (word.lower() for word in _WORD.findall(text[:SAMPLE_CHARS]))
    return not signs.isdisjoint(found) and is_english(text)


def _by_script(letters: list[str]) -> str:
    scripts = (unicodedata.name(letter, "").partition(" ")[0] for letter in letters[:100])
    languages = Counter(_SCRIPTS.get(script, UNKNOWN) for script in scripts)
    # Japanese is written in Chinese characters too, and often has more of those than of its own.
    return "ja" if "ja" in languages else languages.most_common(1)[0][0]


def _lacks_a(words: list[str]) -> bool:
    """These are English too, but prove little, since other languages have them."""
    return {"a", "an", "in", "as", "no", "can", "may", "will"}.isdisjoint(words)
