"""Words as they are compared: folded, stemmed, and in pairs of characters where a script has no
spaces.
"""

import threading
import unicodedata
from functools import lru_cache

import Stemmer

from breezed.patterns import regex

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = regex(rf"[{UNSPACED}]+|(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_UNSPACED_LETTER = regex(f"[{UNSPACED}]")
_ACCENTS = regex("[\u0300-\u036f\u064b-\u0655\u0640]")
_POWER = regex("[⁰¹²³⁴-⁹⁻](?<=[0-9].)")

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before
    being between both but by can could did do does doing during each for from further
    had has have having he her here hers him his how i if in into is it its itself just
    may me might more most much must my of off on once only or other our out over own s
    same shall she should so some such t than that the their them then there these they
    this those through to too under until up upon us very was we were what when where
    which while who whom whose why will with within would you your der die das und ist
    von zu den dem des ein eine im mit wie wer welche welcher wurde el la los las de del
    que en un una es por con para se cual como le les du et est une qui dans и в на что
    как с по из""".split()
)

_stemmers = threading.local()  # A stemmer keeps state, so threads cannot share one.


def with_powers_marked(text: str) -> str:
    """To be done before Unicode's normalising, which would make 106 of 10⁶."""
    return _POWER.sub(lambda power: f"^{power[0]}", text)


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", with_powers_marked(text.casefold()))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", plain))


def fold_in_place(text: str) -> str:
    """As `fold`, but a character for a character, so that a span in one is a span in the other."""
    return text.lower() if text.isascii() else "".join(map(_folded_character, text))


@lru_cache(maxsize=8192)
def _folded_character(character: str) -> str:
    folded = fold(character)
    return folded if len(folded) == 1 else character


def is_unspaced(word: str) -> bool:
    return _UNSPACED_LETTER.match(word) is not None


def words(text: str) -> list[str]:
    """Folded, in order."""
    found: list[str] = []
    for word in _WORD.findall(fold(text)):
        if len(word) > 2 and is_unspaced(word):
            size = (
                3 if word[0] < "\u3040" else 2
            )  # Alphabets need a letter more than ideographs to say as much.
            found += [word[start : start + size] for start in range(len(word) - size + 1)]
        else:
            found.append(word)
    return found


def letters_of(text: str) -> str:
    """Its words, folded, with a space around each. In a script without spaces, each character is
    one.
    """
    found = (" ".join(word) if is_unspaced(word) else word for word in _WORD.findall(fold(text)))
    return f" {' '.join(found)} "


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The part of a folded word that its forms share."""
    script = ord(word[0])
    language = (
        "russian" if 0x400 <= script < 0x500 else "arabic" if 0x600 <= script < 0x700 else "english"
    )
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    stemmed: str = getattr(_stemmers, language).stemWord(word) or word
    # Cutting long stems joins derived forms, and serves the languages that have no stemmer here.
    return stemmed[:7] if stemmed.isalpha() else stemmed


def content_stems(text: str) -> list[str]:
    """The stems of all but the commonest words."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
