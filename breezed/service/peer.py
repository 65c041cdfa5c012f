"""Which user owns the other end of a loopback connection. Linux only: see sock_diag(7)."""

import socket
import struct

NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
NLM_F_REQUEST = 1
ANY = 0xFFFFFFFF
_UID_AND_INODE = (
    16 + 4 + 48 + 12
)  # Past the netlink header, the state, the socket's id and three counters.


def owner(client: tuple[str, int], server: tuple[str, int]) -> int | None:
    """None when that socket has no owner any more.

    One exact look-up, where /proc/net/tcp would list every socket.
    """
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    addresses = (socket.inet_pton(family, host) for host in (client[0], server[0]))
    request = struct.pack("=BBBBI", family, socket.IPPROTO_TCP, 0, 0, ANY)
    request += struct.pack("!HH16s16s", client[1], server[1], *addresses) + struct.pack(
        "=III", 0, ANY, ANY
    )
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as kernel:
        kernel.send(
            struct.pack("=IHHII", 16 + len(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0)
            + request
        )
        reply = kernel.recv(4096, socket.MSG_DONTWAIT)
    if struct.unpack_from("=H", reply, 4)[0] != SOCK_DIAG_BY_FAMILY:
        return None
    uid, inode = struct.unpack_from("=II", reply, _UID_AND_INODE)
    return int(uid) if inode else None
