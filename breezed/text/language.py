"""Whether a text is in English, the one language that the small models know."""

from breezed.patterns import regex

SAMPLE_CHARS = 2000
OTHER_SCRIPT_SHARE = 0.3  # Of its letters. Less is a name or a quotation.
TELLING_WORDS = 7  # English with this many words has one of its small ones, a table's row aside.

_ENGLISH = frozenset(
    """the of and to is are was were that with for by from this has have had it its which what who
    how when where why does did not be been they their he she his her at on or than""".split()
)
# The commonest words of other languages in Latin letters, but for those that English has too.
_OTHERS = frozenset(
    """der die das und ist nicht ein eine den dem des mit von zu auf für wurde sind wie
    wer welche im le la les et est une du dans que qui pour pas sur au quel quelle el
    los las es una por con para del se en qué cuál fue il di che è non per della sono
    gli não uma com os da em foi het een van niet zijn och är att inte på og er det ikke
    av til jest się nie że w z na ve bir bu için dan yang untuk adalah ja ei oli je și
    este và của là""".split()
)
_WORD = regex(r"[^\W\d_]+")


def is_english(text: str) -> bool:
    """A few words with no sign of any language count as English."""
    found = _WORD.findall(text[:SAMPLE_CHARS])
    letters = "".join(found)
    if sum(letter > "\u024f" and letter != "μ" for letter in letters) > OTHER_SCRIPT_SHARE * len(
        letters
    ):
        return False
    # A capital marks a name, such as Los Angeles, except at the very start.
    plain = [word.lower() for at, word in enumerate(found) if not at or word.islower()]
    english, others = (sum(word in known for word in plain) for known in (_ENGLISH, _OTHERS))
    if english or others:
        return english >= others
    has_accents = not "".join(plain[1:]).replace("μ", "").replace("µ", "").isascii()
    return not (
        has_accents or (len(plain) >= TELLING_WORDS and ":" not in text and _lacks_a(plain))
    )


def _lacks_a(words: list[str]) -> bool:
    """These are English too, but prove little, since other languages have them."""
    return {"a", "an", "in", "as", "no", "can", "may", "will"}.isdisjoint(words)
