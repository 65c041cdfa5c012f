"""A stdio transport for the SDK.

The SDK's own reads a line of any length, and starts the server in a new session, where it would
outlive a bridge that is killed.
"""

import contextlib
import json
import os
import re
import subprocess
from collections.abc import AsyncIterator
from typing import Any

import anyio
import trio
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCMessage, jsonrpc_message_adapter

from breezed.limits import MIB, TOOL_RESULT_BYTES

LINE_BYTES = 8 * TOOL_RESULT_BYTES  # A result is often sent twice, as text and as JSON.
COMPLAINT_BYTES, COMPLAINT_LINES = 8000, 2
GRACE_SECONDS = 0.7  # To end once its input is closed, and again after SIGTERM.
# Node and npm go on after the cause, with a stack, their version or the path of a log.
_RAISED = re.compile(r"[\w.]*(?:Error|Exception)\b[^:]{0,40}: ")
_COMPLAINS = re.compile(r"\berr(?:or)?\b", re.I)


class Pipes:
    """One server process."""

    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        self._command, self._variables, self._complaint = command, variables, b""

    @property
    def ending(self) -> str:
        """That it has ended, with the lines of its standard error that say why."""
        text = re.sub(r"\x1b\[[\d;]*m", "", self._complaint.decode(errors="replace"))
        lines = [line.strip(" |+\t") for line in text.splitlines() if line.strip(" |+-\t")]
        raised = [line for line in lines if _RAISED.match(line)][-1:]
        why = raised or list(filter(_COMPLAINS.search, lines))[:COMPLAINT_LINES] or lines[-1:]
        said = f" ({'; '.join(why)[:200]})" if why else ""
        return f"its program ended{said}. Run its command in a terminal to see more"

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[Any]:
        """The two streams that the SDK's client takes."""
        pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        home = self._variables.get("HOME", os.sep)
        process: Any = await trio.lowlevel.open_process(
            self._command, env=self._variables, cwd=home, **pipes
        )
        arrived, incoming = anyio.create_memory_object_stream[SessionMessage](0)
        outgoing, waiting = anyio.create_memory_object_stream[SessionMessage](0)

        async def read() -> None:
            line = bytearray()
            with arrived:
                async for chunk in process.stdout:
                    *ends, start = chunk.split(b"\n")
                    for end in ends:
                        # Many servers print a banner, and one that is ending has no listener.
                        with contextlib.suppress(ValueError, anyio.BrokenResourceError):
                            message = _message_in(line + end)
                            await arrived.send(SessionMessage(message))
                        line.clear()
                    line += start
                    if len(line) > LINE_BYTES:
                        raise OSError(f"it sent a message of over {LINE_BYTES // MIB} MiB")

        async def write() -> None:
            with contextlib.suppress(trio.BrokenResourceError):
                async with process.stdin:
                    async for sent in waiting:
                        text = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
                        await process.stdin.send_all(f"{text}\n".encode())

        async def overhear() -> None:
            async for chunk in process.stderr:
                self._complaint = (self._complaint + chunk)[-COMPLAINT_BYTES:]

        async with trio.open_nursery() as nursery:
            for task in (read, write, overhear):
                nursery.start_soon(task)
            try:
                yield incoming, outgoing
            finally:
                with trio.CancelScope(shield=True):
                    await _end(process, outgoing)
                nursery.cancel_scope.cancel()


def _message_in(line: bytearray) -> JSONRPCMessage:
    """Node cuts an emoji in half where it shortens a text, and the SDK refuses such JSON."""
    whole = json.dumps(json.loads(line.decode(errors="replace")), ensure_ascii=False)
    return jsonrpc_message_adapter.validate_json(whole.encode(errors="replace"))


async def _end(process: Any, outgoing: Any) -> None:
    """In the order that the protocol asks for. The daemon kills what is left after that."""
    outgoing.close()
    with trio.move_on_after(GRACE_SECONDS):
        await process.wait()
    process.terminate()
    with trio.move_on_after(GRACE_SECONDS):
        await process.wait()
