"""Speaks to one kernel over plain ZeroMQ sockets, since jupyter_client's own client needs
asyncio.
"""

import contextlib
import importlib
import importlib.util
import os
import secrets
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import trio

from breezed.children.child import Child, Limits, NotStarted, environment
from breezed.errors import UpstreamError
from breezed.kernel import packages
from breezed.kernel.cell import Cell
from breezed.limits import KERNEL_RUN_SECONDS, MIB
from breezed.patterns import regex
from breezed_protocol.chat import KernelHealth
from breezed_protocol.parts import KernelOutput, Raised

START_SECONDS = 60
INTERRUPT_SECONDS = 1.5  # Code that ignores an interrupt for this long is killed.
SETTLE_SECONDS = 1  # Of silence after the kernel's reply, for a run to count as over.
IDLE_SECONDS = 1800
SHOW_SECONDS = 0.25  # Each frame repeats all of the output, so a large one comes less often.
SHOWN_BYTES_A_SECOND = 200_000
MESSAGE_BYTES = 8 * MIB
NAME_BYTES = 200
_UNFIT_FOR_A_NAME = regex(r"[/\x00]|^\.+$")
_PORTS = ("shell", "iopub", "stdin", "control", "hb")
VARIABLES_LOST = "The next run starts a new kernel, with no variables."
Show = Callable[[KernelOutput], Awaitable[None]]


class Readiness:
    """What /api/health says of kernels: whether one can be started, going by the last attempt."""

    def __init__(self) -> None:
        self.failure: str | None = None
        missing = [
            name
            for name in ("ipykernel", "jupyter_client", "zmq")
            if importlib.util.find_spec(name) is None
        ]
        if missing:
            self.failure = f"{missing[0]} is not installed. Install breezed again."

    @property
    def health(self) -> KernelHealth:
        return KernelHealth(self.failure is None, self.failure)


class Kernel:
    """One session's IPython. It idles and stops with the session's actor."""

    def __init__(
        self,
        folders: Sequence[str],
        secret_names: frozenset[str],
        readiness: Readiness,
        *,
        has_run: bool = False,
        files: Path | None = None,
    ) -> None:
        """It starts in the first of `folders` that exists.

        With `has_run`, an earlier kernel's variables are gone.
        """
        self._folders, self._secret_names, self._readiness = folders, secret_names, readiness
        self._link: _Link | None = None
        self._has_run = has_run
        self._files = files
        self._folder: Path | None = None

    @property
    def is_running(self) -> bool:
        return self._link is not None

    async def place(self, name: str, data: bytes) -> Path:
        """Put a file where the code can open it, until the kernel is stopped."""
        assert self._files
        fitting = _UNFIT_FOR_A_NAME.sub("_", name).encode()[-NAME_BYTES:].decode(errors="ignore")
        path = self._files / fitting
        try:
            await trio.Path(self._files).mkdir(mode=0o700, exist_ok=True)
            await trio.Path(path).write_bytes(data)
        except OSError as error:
            raise UpstreamError(f"Cannot put {name} at {path}: {error.strerror}.") from None
        return path

    def _own_folder(self) -> Path:
        """Of mode 0700, so that no other user can reach the kernel's sockets."""
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="breezed-"))
        return self._folder

    async def run(self, code: str, show: Show | None = None) -> KernelOutput:
        """Run code, in a kernel that is started if need be. Cancelling interrupts it.

        `show` is given the output so far, from time to time and after an interruption.
        """
        restarted = False
        if self._link is None or not self._link.child.is_running:
            restarted = self._has_run
            await self._close_link()
            await self._start()
        assert self._link
        link, cell, self._has_run = self._link, Cell(kernel_restarted=restarted), True
        request = link.request(
            "execute_request",
            {"code": code, "silent": False, "allow_stdin": False, "stop_on_error": False},
        )
        is_over = False
        try:
            with trio.move_on_after(KERNEL_RUN_SECONDS):
                is_alive = await _watch(link, request, cell, show)
                is_over = True
                if not is_alive:
                    cell.error = Raised("KernelDied", f"The kernel died. {VARIABLES_LOST}")
                return cell.output()
        finally:
            if not is_over:
                lost = "" if await self._interrupt(link, request, cell) else f" {VARIABLES_LOST}"
                cell.error = Raised("Stopped", f"The code was interrupted.{lost}")
                if show:
                    await show(cell.output())
        cell.error = Raised(
            "Timeout", f"The code was interrupted after {KERNEL_RUN_SECONDS} s.{lost}"
        )
        return cell.output()

    async def _interrupt(self, link: "_Link", request: str, cell: Cell) -> bool:
        """Whether the kernel has survived it."""
        for _ in range(2):  # Python drops an interrupt that lands in a finaliser.
            with trio.move_on_after(INTERRUPT_SECONDS / 2, shield=True):
                link.child.interrupt()
                if await link.collect(request, cell):
                    return True
        await self._close_link()
        return False

    async def _start(self) -> None:
        try:
            await trio.to_thread.run_sync(importlib.import_module, "jupyter_client.session")
            cwd = await trio.to_thread.run_sync(
                lambda: next(filter(os.path.isdir, self._folders), self._folders[0])
            )
            with trio.CancelScope(shield=True):
                variables = environment(self._secret_names)
                link = self._link = await _Link.open(self._own_folder(), cwd, variables)
            with trio.fail_after(START_SECONDS):
                await link.wait_until_ready()
        except (ImportError, NotStarted, OSError, trio.TooSlowError) as error:
            await self.stop()
            self._readiness.failure = (
                f"The kernel did not start: {str(error) or 'it did not answer'}."
            )
            raise UpstreamError(
                f"{self._readiness.failure} `breezed doctor` can say more."
            ) from None
        except trio.Cancelled:
            await self.stop()
            raise
        self._readiness.failure = None

    async def stop(self) -> None:
        """End the kernel, and remove its files."""
        await self._close_link()
        for folder in filter(None, (self._folder, self._files)):
            shutil.rmtree(folder, ignore_errors=True)
        self._folder = None

    async def _close_link(self) -> None:
        link, self._link = self._link, None
        if link:
            await link.close()


async def _watch(link: "_Link", request: str, cell: Cell, show: Show | None) -> bool:
    """As `collect`, showing the output whenever it has changed."""

    async def keep_showing(show: Show) -> None:
        shown = 0
        while True:
            await trio.sleep(SHOW_SECONDS)
            if shown != (shown := cell.changes):
                await show(output := cell.output())
                await trio.sleep(len(msgspec.json.encode(output)) / SHOWN_BYTES_A_SECOND)

    async with trio.open_nursery() as nursery:
        if show:
            nursery.start_soon(keep_showing, show)
        is_alive = await link.collect(request, cell)
        nursery.cancel_scope.cancel()
    return is_alive


class _Link:
    def __init__(self, child: Child, folder: Path, key: str) -> None:
        import zmq
        from jupyter_client.session import Session

        self.child, self._session = child, Session(key=key.encode())
        self._context = zmq.Context()
        self._shell, self._iopub = self._context.socket(zmq.DEALER), self._context.socket(zmq.SUB)
        self._replied = self._idle = ""  # The last request that had each of its two endings.
        self._iopub.rcvhwm = 64
        self._iopub.subscribe(b"")
        self._shell.connect(f"ipc://{folder}/k-1")
        self._iopub.connect(f"ipc://{folder}/k-2")

    @classmethod
    async def open(cls, folder: Path, cwd: str, variables: dict[str, str]) -> "_Link":
        key, connection_file = secrets.token_hex(32), folder / "kernel.json"
        # With Unix sockets a "port" is the suffix of a file's name: k-1, k-2 and so on.
        ports = {f"{name}_port": number for number, name in enumerate(_PORTS, 1)}
        signing = {"key": key, "signature_scheme": "hmac-sha256"}
        connection = {"transport": "ipc", "ip": f"{folder}/k"} | signing | ports
        await trio.Path(connection_file).write_bytes(msgspec.json.encode(connection))
        child = Child("breezed.kernel.launcher", Limits())
        with contextlib.suppress(OSError):  # Python never looks again at a folder that was missing.
            await trio.Path(packages.folder()).mkdir(parents=True, exist_ok=True)
        await child.start(str(connection_file), str(packages.folder()), cwd=cwd, env=variables)
        return cls(child, folder, key)

    def request(self, kind: str, content: dict[str, Any]) -> str:
        message = self._session.send(self._shell, kind, content)
        assert message
        return str(message["header"]["msg_id"])

    async def wait_until_ready(self) -> None:
        """Early iopub messages are lost until the subscription is in place, so ask until one
        arrives.
        """
        while True:
            with trio.move_on_after(0.3):
                if await self.collect(self.request("kernel_info_request", {}), Cell()):
                    return
                raise OSError("it exited")

    async def collect(self, request: str, cell: Cell) -> bool:
        """Gather the request's output until it is done (True) or the kernel is dead (False)."""
        while True:
            await trio.lowlevel.checkpoint()
            if self._iopub.poll(0):
                self._take(self._iopub, request, cell)
                continue
            while self._shell.poll(0):
                self._take(self._shell, request, cell)
            if self._replied == self._idle == request:
                return True
            if not self.child.is_running:
                return False
            # A dead kernel is only silent, and the reply comes on the other socket.
            wait = (
                SETTLE_SECONDS
                if self._replied == request
                else 0.01
                if self._idle == request
                else 0.2
            )
            with trio.move_on_after(wait) as silence:
                await trio.lowlevel.wait_readable(self._iopub.fileno())
            if wait == SETTLE_SECONDS and silence.cancelled_caught and not self._iopub.poll(0):
                return True  # In a flood of output iopub drops messages, and `idle` can be one.

    def _take(self, socket: Any, request: str, cell: Cell) -> None:
        frames = socket.recv_multipart()
        if socket is self._shell and any(request.encode() in frame for frame in frames):
            self._replied = request
        if sum(map(len, frames)) > MESSAGE_BYTES:
            return cell.leave_out("output of over 8 MiB")
        message = self._session.deserialize(self._session.feed_identities(frames)[1])
        if message["parent_header"].get("msg_id") == request:
            if message["content"].get("execution_state") == "idle":
                self._idle = request
            cell.add(message["msg_type"], message["content"])
        return None

    async def close(self) -> None:
        self._context.destroy(linger=0)
        await self.child.stop()
