"""A stdio transport for the SDK.

The SDK's own reads a line of any length, and starts the server in a new session, where it would
outlive a bridge that is killed.
"""

import contextlib
import os
import subprocess
from collections.abc import AsyncIterator
from typing import Any

import anyio
import trio
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from breezed.limits import MIB, TOOL_RESULT_BYTES

LINE_BYTES = 8 * TOOL_RESULT_BYTES  # A result is often sent twice, as text and as JSON.
COMPLAINT_BYTES = 2000


class Pipes:
    """One server process."""

    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        self._command, self._variables, self._complaint = command, variables, b""

    @property
    def last_words(self) -> str:
        """The last line that it wrote to standard error."""
        return self._complaint.decode(errors="replace").strip().rpartition("\n")[2]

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
                        with contextlib.suppress(ValueError):  # Many servers print a banner.
                            message = jsonrpc_message_adapter.validate_json(line + end)
                            await arrived.send(SessionMessage(message))
                        line.clear()
                    line += start
                    if len(line) > LINE_BYTES:
                        raise OSError(f"it sent a message of over {LINE_BYTES // MIB} MiB")

        async def write() -> None:
            with contextlib.suppress(trio.BrokenResourceError):
                async for sent in waiting:
                    text = sent.message.model_dump_json(by_alias=True, exclude_unset=True)
                    await process.stdin.send_all(f"{text}\n".encode())

        async def overhear() -> None:
            async for chunk in process.stderr:
                self._complaint = (self._complaint + chunk)[-COMPLAINT_BYTES:]

        async with trio.open_nursery() as nursery:
            for task in (read, write, overhear):
                nursery.start_soon(task)
            yield incoming, outgoing
            nursery.cancel_scope.cancel()
