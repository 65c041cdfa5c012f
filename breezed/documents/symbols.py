"""The signs of the Symbol and Wingdings fonts, which files store as private characters."""

_SIGNS = dict(zip(b"\xb1\xb4\xb0\xa3\xb3\x6d\x2d\x2b\xb7\xfe\xfd\xa8", "±×°≤≥µ−+•☒☒☐", strict=True))
_PRIVATE = {0xF000 + code: sign for code, sign in _SIGNS.items()}


def with_signs(text: str) -> str:
    """Or "5 µg at −20" would read as "5 g at 20"."""
    return text if text.isascii() else text.translate(_PRIVATE)
