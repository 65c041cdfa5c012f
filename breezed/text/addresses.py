"""Tells an address on the web from any other."""


def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))
