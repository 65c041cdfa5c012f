"""Gathers one run's messages into what a notebook would show for them."""

import base64
import re
from typing import Any

from breezed.kernel.packages import INSTALLABLE
from breezed.limits import KERNEL_IMAGE_BYTES, KERNEL_OUTPUT_CHARS
from breezed.patterns import regex
from breezed_protocol.parts import KernelOutput, Raised

MAX_IMAGES = 6
MAX_DISPLAYS = 200
TRACEBACK_CHARS = 3000
LEFT_OUT = "\n[output was left out here]\n"
_ESCAPES = regex(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_BARE_OBJECT = regex(r"<[\w.]+ (?:object|at 0x\w+)[^>]*>")  # It has no text of its own.
_ROW_END = "\ue000"  # The parser would strip a line break.
_MISSING = regex(r"No module named '(\w+)")


class _Stream:
    """Printed text. When it is too long its middle goes, since the result comes last."""

    def __init__(self) -> None:
        self._head, self._lines, self._line = "", "", ""

    def write(self, text: str) -> None:
        *ended, rest = (self._line + _clean(text)).split("\n")
        self._lines += "".join(f"{_last_written(line)}\n" for line in ended)
        ending = "\r" if rest.endswith("\r") else ""
        self._line = (_last_written(rest) + ending)[-KERNEL_OUTPUT_CHARS:]
        if len(self._head) + len(self._lines) + len(self._line) > KERNEL_OUTPUT_CHARS:
            half = KERNEL_OUTPUT_CHARS // 2
            self._head = self._head or (self._lines + self._line)[:half] + LEFT_OUT
            self._line = self._line[-half:]
            self._lines = self._lines[max(0, len(self._lines) + len(self._line) - half) :]

    def __str__(self) -> str:
        return self._head + self._lines + self._line.rstrip("\r")


class Cell:
    """The output of one run, so far."""

    def __init__(self, *, kernel_restarted: bool = False) -> None:
        self.error: Raised | None = None
        self.changes = 0
        self._kernel_restarted, self._clears_next = kernel_restarted, False
        self._clear()

    def _clear(self) -> None:
        self._streams = {"stdout": _Stream(), "stderr": _Stream()}
        self._displays: dict[object, str] = {}  # Text or a `data:` URL, by display id.
        self._images: set[object] = set()
        self._notes: set[str] = set()

    def add(self, kind: str, content: dict[str, Any]) -> None:
        """Take a message of the Jupyter protocol."""
        if kind == "execute_reply":
            self._add_reply(content)
        elif kind == "error":
            self.error = _raised(content)
        elif kind == "clear_output":
            self._clears_next = bool(content.get("wait"))
            if not self._clears_next:
                self._clear()
        elif kind in ("stream", "execute_result", "display_data", "update_display_data"):
            if self._clears_next:
                self._clears_next = False
                self._clear()
            if kind == "stream":
                self._streams.get(content["name"], self._streams["stderr"]).write(content["text"])
            else:
                key = (content.get("transient") or {}).get("display_id")
                if kind == "execute_result" and len(self._displays) >= MAX_DISPLAYS:
                    self._images.discard(self._displays.popitem()[0])  # The result matters more.
                    self.leave_out("some of what was displayed")
                self._display(key or self.changes, content["data"])
        else:
            return
        self.changes += 1

    def leave_out(self, what: str) -> None:
        """Say, once, that something is missing."""
        self._notes.add(f"[{what} was left out]\n")

    def output(self) -> KernelOutput:
        """As it stands now."""
        texts = _Stream()
        texts.write("\n".join(v for key, v in self._displays.items() if key not in self._images))
        return KernelOutput(
            str(self._streams["stdout"]),
            str(self._streams["stderr"]) + "".join(sorted(self._notes)),
            str(texts) or None,
            self.error,
            [url for key, url in self._displays.items() if key in self._images] or None,
            self._kernel_restarted,
        )

    def _add_reply(self, content: dict[str, Any]) -> None:
        """Help text and an unknown magic's error come only with the reply."""
        for payload in content.get("payload") or ():
            if payload.get("source") == "page":
                self._display("page", payload["data"])
        if content.get("status") == "error" and not self.error:
            self.error = _raised(content)

    def _display(self, key: object, data: dict[str, Any]) -> None:
        image = _image(data)
        others = [self._displays[other] for other in self._images if other != key]
        is_full = len(others) >= MAX_IMAGES or sum(map(len, [image, *others])) > KERNEL_IMAGE_BYTES
        if image and is_full:
            self.leave_out("an image")
        elif key not in self._displays and len(self._displays) >= MAX_DISPLAYS:
            self.leave_out("some of what was displayed")
        else:
            self._displays[key] = image or _shortened(_text(data), KERNEL_OUTPUT_CHARS)
            (self._images.add if image else self._images.discard)(key)


def _image(data: dict[str, Any]) -> str:
    """As a `data:` URL. An SVG that is shown as an image can run and load nothing."""
    for media in ("image/png", "image/jpeg"):
        if media in data:
            return f"data:{media};base64," + re.sub(r"[^A-Za-z0-9+/=]", "", str(data[media]))
    if "image/svg+xml" in data:
        drawing = str(data["image/svg+xml"]).encode(errors="replace")
        return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"
    return ""


def _text(data: dict[str, Any]) -> str:
    plain = str(data.get("text/plain", ""))
    if plain and not _BARE_OBJECT.fullmatch(plain):
        return plain
    if "text/html" in data:
        from selectolax.lexbor import LexborHTMLParser

        page = LexborHTMLParser(_clean(str(data["text/html"])[: 5 * KERNEL_OUTPUT_CHARS]))
        page.strip_tags(["script", "style"])
        for row in page.css("tr"):
            if not row.css_first("table"):
                cells = (cell.text(separator=" ", strip=True) for cell in row.css("th, td"))
                row.replace_with(_ROW_END + " | ".join(cells) + _ROW_END)
        lines = page.text(separator=" ", strip=True).split(_ROW_END)
        return "\n".join(filter(None, map(str.strip, lines)))
    return str(
        data.get("text/markdown") or data.get("text/latex") or data.get("application/json") or plain
    )


def _raised(content: dict[str, Any]) -> Raised:
    name, value = (_shortened(str(content.get(key, "")), 1000) for key in ("ename", "evalue"))
    traceback = _shortened("\n".join(map(str, content.get("traceback") or ())), TRACEBACK_CHARS)
    missing = _MISSING.match(value)
    package = INSTALLABLE.get(missing[1]) if missing else None
    return Raised(name, value, traceback or None, package)


def _shortened(text: str, most: int) -> str:
    text = _clean(text)
    return text if len(text) <= most else text[: most // 2] + LEFT_OUT + text[-most // 2 :]


def _clean(text: str) -> str:
    return _ESCAPES.sub("", text).encode(errors="replace").decode()


def _last_written(line: str) -> str:
    """A progress bar writes its line again after each carriage return."""
    return line.rstrip("\r").rpartition("\r")[2]
