"""`breezed pair`."""

import argparse
import sys

from breezed.cli import client
from breezed.config import file
from breezed.errors import Unavailable
from breezed.service.logfile import printable
from breezed_protocol.connections import DeviceList, Invitation, Named


def run(options: argparse.Namespace) -> int:
    """A code lives in the running daemon, so only that can make one."""
    named = file.named_path(options.config)
    with client.connected(file.load(named), named) as daemon:
        if options.action == "revoke":
            daemon.call("DELETE", "/api/devices", Named(options.name), DeviceList)
            print(printable(f"{options.name} can no longer get in."))
        elif options.action == "list":
            devices = daemon.call("GET", "/api/devices", None, DeviceList).devices
            lines = [f"{device.name}, paired on {device.paired}" for device in devices]
            print(printable("\n".join(lines) or "No device is paired."))
        elif daemon.is_private:
            raise Unavailable("breezed is not running. Start it with `breezed serve` first.")
        else:
            _show(daemon.call("POST", "/api/devices", None, Invitation).link)
    return 0


def _show(link: str) -> None:
    import segno

    print(f"Open this on the other device within five minutes. It works once.\n{link}")
    if sys.stdout.encoding.lower() == "utf-8":
        segno.make_qr(link).terminal(compact=True)
