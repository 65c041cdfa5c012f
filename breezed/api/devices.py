"""Pairing other devices."""

import trio
from quart import Response

from breezed.api import remote
from breezed.api.route import Core, Nothing, Routes
from breezed.errors import Conflict, Forbidden
from breezed_protocol import connections as wire
from breezed_protocol import encode
from breezed_protocol.chat import Ok

COOKIE_SECONDS = 400 * 86_400  # The longest that browsers keep one.
routes = Routes()


@routes("GET", "/api/devices")
async def listing(core: Core, asked: Nothing) -> wire.DeviceList:
    """The paired devices."""
    paired = core.devices.paired.items()
    return wire.DeviceList([wire.DeviceRow(name, device.paired) for name, device in paired])


@routes("POST", "/api/devices")
async def invite(core: Core, asked: Nothing) -> wire.Invitation:
    """A link that pairs one device, within five minutes."""
    if not (url := core.config.config.remote.url):
        raise Conflict(
            "Set `port` and `url` under [remote] in the config file, and restart breezed."
            " docs/connecting.md shows how."
        )
    link = f"{url.rstrip('/')}/pair#{core.devices.invite()}"
    return wire.Invitation(link, await trio.to_thread.run_sync(_qr_code, link))


def _qr_code(link: str) -> str:
    import segno

    return segno.make_qr(link).svg_data_uri(scale=5, light="white")


@routes("DELETE", "/api/devices")
async def revoke(core: Core, asked: wire.Named) -> wire.DeviceList:
    """Lock a device out."""
    await core.devices.revoke(asked.name)
    return await listing(core, Nothing())


@routes(*remote.PAIRING)
async def pair(core: Core, asked: wire.PairRequest) -> Ok | Response:
    """On the remote port: trade a code for a cookie."""
    if not remote.is_remote():
        raise Forbidden("Open the link on the other device. This machine needs no pairing.")
    token = await core.devices.pair(asked.code, asked.name)
    reply = Response(encode(Ok(True)), content_type="application/json")
    is_https = (core.config.config.remote.url or "").startswith("https:")
    reply.set_cookie(
        remote.COOKIE, token, COOKIE_SECONDS, secure=is_https, httponly=True, samesite="Strict"
    )
    return reply


@routes("GET", "/api/device")
async def this_device(core: Core, asked: Nothing) -> wire.ThisDevice:
    """The switches that hold for a paired device, which may not read the settings."""
    return wire.ThisDevice(core.config.switches_of(remote.device()))


@routes("PATCH", "/api/device")
async def flip(core: Core, asked: wire.DevicePatch) -> wire.ThisDevice:
    """On the remote port: remember this device's own switches."""
    if not (name := remote.device()):
        raise Forbidden("This machine is no paired device. Change its switches in the settings.")
    await core.devices.flip(name, asked.switches)
    return await this_device(core, Nothing())
