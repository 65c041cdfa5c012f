"""Reads one file of the library. Run as a module, it does so apart from the indexer."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable

import msgspec

from breezed.documents import formats
from breezed.documents.document import Document, Raw, Unreadable
from breezed.library.walk import File, printable
from breezed.limits import MIB, OFFICE_BYTES, PARSE_SECONDS
from breezed.store.originals import digest_of

SECONDS = 4 * PARSE_SECONDS  # It runs at low priority, so it gets longer.
SNIFFED_BYTES = 4096
CRASHED = "reading it crashed, took too long or needed too much memory"


class Result(msgspec.Struct):
    """With none of these, it is a program or an empty file, which nobody expects to be read."""

    document: Document | None = None
    digest: str = ""  # Of a file with pages to recognise.
    fault: str = ""  # Why this version of it cannot be read.
    hindrance: str = ""  # Why it cannot be read just now, as when its disk has gone.
    is_gone: bool = False


def result_for(path: str, on_risk: Callable[[], None], *, in_full: bool = False) -> Result:
    """`on_risk` is called before any work that might bring the process down."""
    try:
        document, data = read(path, on_risk, in_full=in_full)
        return Result(document, digest_of(data) if document and document.scans else "")
    except (Unreadable, PermissionError, MemoryError) as error:
        return Result(fault=getattr(error, "strerror", None) or str(error) or CRASHED)
    except FileNotFoundError:
        return Result(is_gone=True)
    except OSError as error:
        return Result(hindrance=f"it cannot be read now: {error.strerror}")
    finally:
        signal.alarm(0)


def read(path: str, on_risk: Callable[[], None], *, in_full: bool) -> tuple[Document | None, bytes]:
    """It and its bytes. Until it is read `in_full`, a picture is only known to be one."""
    if path != printable(path):
        raise Unreadable("its name is not UTF-8 text; rename it")
    suffix = Raw(b"", name := os.path.basename(path)).suffix
    named = formats.by_suffix(suffix)
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
        data = opened.read(SNIFFED_BYTES)
        is_a_document = named or suffix in formats.UNSUPPORTED or suffix == "txt"
        is_binary = b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
        if not data.strip() or (not is_a_document and (is_binary or formats.binary_format(data))):
            return None, b""
        if formats.picture_type(data) and not in_full:
            return Document([], scans=(1,)), b""
        data += opened.read(OFFICE_BYTES) if len(data) == SNIFFED_BYTES else b""
    binary = formats.binary_format(data)
    if len(data) > (most := binary.most_bytes if binary else OFFICE_BYTES):
        raise Unreadable(f"it is over {most // MIB} MiB")
    if not in_full and (binary or named is formats.EML or len(data) > SNIFFED_BYTES * 16):
        on_risk()
        signal.alarm(SECONDS)  # Its default action ends even a parser that never returns.
    return formats.read(Raw(data, name)), data


class Apart:
    """A large file, which a process of its own reads so that no small one waits for it."""

    def __init__(self, file: File, folder: str) -> None:
        self.file = file
        self._output = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        number = self._output.fileno()
        command = [sys.executable, "-P", "-m", "breezed.library.reading", str(number), file.path]
        self._process = subprocess.Popen(command, pass_fds=[number])

    def result(self) -> Result | None:
        """None until it has ended."""
        if self._process.poll() is None:
            return None
        with self._output as output:
            if self._process.returncode:
                return Result(fault=CRASHED)
            output.seek(0)
            return msgspec.msgpack.decode(output.read(), type=Result)


if __name__ == "__main__":
    with open(int(sys.argv[1]), "wb") as written:
        written.write(msgspec.msgpack.encode(result_for(sys.argv[2], lambda: None)))
