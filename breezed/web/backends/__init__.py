"""Each backend is one module with a `search` function of the shape `Backend`."""

from breezed.web.backends import brave, duckduckgo, searxng, tavily, wikipedia
from breezed.web.backends.base import Backend

BACKENDS: dict[str, Backend] = {
    "tavily": tavily.search,
    "brave": brave.search,
    "searxng": searxng.search,
    "duckduckgo": duckduckgo.search,
    "tavily-keyless": tavily.search,
    "wikipedia": wikipedia.search,
}
NAMES = {
    "tavily": "Tavily",
    "brave": "Brave Search",
    "searxng": "your SearXNG",
    "duckduckgo": "DuckDuckGo",
    "tavily-keyless": "Tavily without a key",
    "wikipedia": "Wikipedia",
}
