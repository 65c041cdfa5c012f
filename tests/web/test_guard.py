import pytest

from breezed.errors import UpstreamError
from breezed.web.fetch import download
from breezed.web.guard import is_public, web_url
from tests.world import Answer, World

PRIVATE = """0.0.0.0 127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1
fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::
2001::1 2001:db8::1"""


def test_only_addresses_of_the_open_internet_are_public():
    assert [address for address in PRIVATE.split() if is_public(address)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))


@pytest.mark.parametrize(
    "text", ["file:///etc/hosts", "ftp://a.example", "http://", "http://me:pw@a.example", "x"]
)
def test_only_plain_http_is_a_web_address(text):
    assert web_url(text) is None


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"]
)
async def test_this_machine_is_refused_however_it_is_spelled(world, host):
    with pytest.raises(UpstreamError, match=r"fetch\.allow_hosts"):
        await download(f"http://{host}:{world.port}/", [])
    assert not world.seen


async def test_a_redirect_is_checked_like_the_first_address(world):
    with World().running() as other:
        world.routes["/go"] = Answer(status=302, headers={"Location": other.url})
        with pytest.raises(UpstreamError, match="private address"):
            await download(f"{world.url}/go", [f"127.0.0.1:{world.port}"])
        assert not other.seen


async def test_a_private_address_is_refused_before_the_proxy_hears_of_it(world, proxy):
    with pytest.raises(UpstreamError, match="private address"):
        await download(world.url, [])
    assert not proxy.seen
