"""A turn's stages as spans: logged always, and sent to Langfuse over OTLP when its keys are set."""

import contextlib
import os
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import httpx
import msgspec
import structlog
import trio

from breezed import __version__, net
from breezed.config.live import LiveConfig
from breezed_protocol.parts import Usage

BACKLOG = 256  # Traces. With a dead collector, later ones are dropped.
SEND_SECONDS = 5
log = structlog.get_logger()
_parent: ContextVar[str] = ContextVar("span", default="")


class Span(msgspec.Struct):
    name: str
    kind: str
    id: str
    parent: str
    start: int
    end: int = 0
    model: str | None = None
    usage: Usage | None = None
    input: str | None = None
    output: str | None = None
    failed: bool = False

    @property
    def ms(self) -> float:
        return round((self.end - self.start) / 1e6, 1)


class Trace:
    """The spans of one turn."""

    def __init__(self, session_id: str) -> None:
        self.id, self.session_id = os.urandom(16).hex(), session_id
        self.spans: list[Span] = []

    @contextlib.contextmanager
    def span(self, name: str, kind: str = "span", input: str | None = None) -> Iterator[Span]:
        """Time what runs within, and log it as a stage."""
        span = Span(name, kind, os.urandom(8).hex(), _parent.get(), time.time_ns(), input=input)
        token = _parent.set(span.id)
        try:
            yield span
        except Exception:
            span.failed = True
            raise
        finally:
            _parent.reset(token)
            span.end = time.time_ns()
            self.spans.append(span)
            about = {
                key: value
                for key, value in (("model", span.model), ("failed", span.failed))
                if value
            }
            log.info(
                "stage",
                stage=name,
                ms=span.ms,
                **about,
                private={"input": input[:1000]} if input else {},
            )

    def timings(self) -> dict[str, float]:
        """Milliseconds by stage. Of stages that ran side by side, the longest."""
        longest: dict[str, float] = {}
        for span in self.spans:
            longest[span.name] = max(span.ms, longest.get(span.name, 0))
        return longest


class Exporter:
    """The actor that sends traces."""

    def __init__(self, config: LiveConfig) -> None:
        self._config = config
        self.mailbox, self._traces = trio.open_memory_channel[Trace](BACKLOG)

    def submit(self, trace: Trace) -> None:
        """Queue a trace, if tracing is on. This never waits."""
        environ = self._config.current.environ
        if environ.get("LANGFUSE_PUBLIC_KEY") and environ.get("LANGFUSE_SECRET_KEY"):
            with contextlib.suppress(trio.WouldBlock):
                self.mailbox.send_nowait(trace)

    async def run(self) -> None:
        """Send traces until cancelled."""
        async with net.new_client() as client:
            unsent: list[Trace] = []
            try:
                async for trace in self._traces:
                    unsent = [trace, *self._waiting()]
                    await self._send(client, unsent)
                    unsent = []
            finally:
                with trio.move_on_after(0.5, shield=True):
                    if last := unsent + self._waiting():
                        await self._send(client, last)

    def _waiting(self) -> list[Trace]:
        return [
            self._traces.receive_nowait()
            for _ in range(self._traces.statistics().current_buffer_used)
        ]

    async def _send(self, client: httpx.AsyncClient, traces: list[Trace]) -> None:
        environ, include_text = (
            self._config.current.environ,
            self._config.current.config.tracing.include_text,
        )
        host = (
            environ.get("LANGFUSE_HOST")
            or environ.get("LANGFUSE_BASE_URL")
            or "https://cloud.langfuse.com"
        )
        spans = [_otlp(trace, span, include_text) for trace in traces for span in trace.spans]
        scope = {"scope": {"name": "breezed", "version": __version__}, "spans": spans}
        resource = {
            "resource": {"attributes": _attributes({"service.name": "breezed"})},
            "scopeSpans": [scope],
        }
        try:
            with trio.fail_after(SEND_SECONDS):
                reply = await client.post(
                    f"{host.rstrip('/')}/api/public/otel/v1/traces",
                    json={"resourceSpans": [resource]},
                    auth=(
                        environ.get("LANGFUSE_PUBLIC_KEY", ""),
                        environ.get("LANGFUSE_SECRET_KEY", ""),
                    ),
                    headers={"x-langfuse-ingestion-version": "4"},
                )
            if not reply.is_success:
                log.warning("tracing.refused", status=reply.status_code)
        except (httpx.HTTPError, httpx.InvalidURL, trio.TooSlowError, ValueError) as error:
            log.warning("tracing.failed", kind=type(error).__name__)


def _otlp(trace: Trace, span: Span, include_text: bool) -> dict[str, Any]:
    usage = span.usage and {"input": span.usage.input_tokens, "output": span.usage.output_tokens}
    encoded = {"usage_details": usage} | (
        {"input": span.input, "output": span.output} if include_text else {}
    )
    model = span.model and span.model.partition("/")[2]  # Langfuse prices a model by its own name.
    observed = {
        "type": span.kind,
        "model.name": model,
        "level": "ERROR" if span.failed else None,
    }
    observed |= {
        key: msgspec.json.encode(value).decode() for key, value in encoded.items() if value
    }
    values = {f"langfuse.observation.{key}": value for key, value in observed.items()}
    return {
        "traceId": trace.id,
        "spanId": span.id,
        **({"parentSpanId": span.parent} if span.parent else {}),
        "name": span.name,
        "kind": 1,
        "startTimeUnixNano": str(span.start),
        "endTimeUnixNano": str(span.end),
        "attributes": _attributes(
            values
            | {
                "session.id": trace.session_id,
                "gen_ai.request.model": model,
                "langfuse.trace.name": "breezed",
            }
        ),
        "status": {"code": 2 if span.failed else 1},
    }


def _attributes(values: dict[str, str | None]) -> list[dict[str, Any]]:
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items() if value]
