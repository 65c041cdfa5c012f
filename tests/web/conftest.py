import pytest

from breezed import net
from tests.world import World


@pytest.fixture
def proxy(monkeypatch):
    """A server named by HTTP_PROXY. Its routes are whole URLs, and it forwards nothing."""
    with World().running() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        net._proxies.cache_clear()
        yield proxy
    net._proxies.cache_clear()
