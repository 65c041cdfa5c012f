"""Runs a turn to its end, whatever happens, and accounts for it."""

import time
from collections.abc import Awaitable, Callable

import structlog

from breezed.errors import BreezedError, first_of
from breezed.service.tracing import Exporter, Trace
from breezed.turn.output import Output

UNEXPECTED = "breezed hit a fault of its own ({kind}). `breezed logs --run {run}` shows where."
log = structlog.get_logger()


async def attempt(
    work: Callable[[], Awaitable[None]],
    question: str,
    run_id: str,
    trace: Trace,
    out: Output,
    exporter: Exporter,
) -> BreezedError | None:
    """The error that ended it, if one did."""
    began, outcome = time.perf_counter(), "stopped"
    with structlog.contextvars.bound_contextvars(
        session_id=trace.session_id, run_id=run_id, actor="turn"
    ):
        log.info("turn.start")
        try:
            with trace.span("turn", input=question) as span:
                await work()
                span.output = out.draft.text
            outcome = "done"
        except (
            Exception,
            BaseExceptionGroup,
        ) as raised:  # One turn's fault must reach its own client, and no other.
            if isinstance(raised, BaseExceptionGroup) and (stopped := raised.split(Exception)[1]):
                # It failed just as it was being stopped, and the stop stands.
                raise stopped from None
            error = first_of(raised)
            outcome = type(error).__name__
            if isinstance(error, BreezedError):
                log.warning("turn.failed", kind=outcome, private={"reason": str(error)})
                return error
            log.error("turn.crashed", error=error)
            return BreezedError(UNEXPECTED.format(kind=outcome, run=run_id))
        finally:
            elapsed = round((time.perf_counter() - began) * 1000, 1)
            log.info(
                "turn.end",
                outcome=outcome,
                model=out.draft.model,
                ms=elapsed,
                stages=trace.timings(),
            )
            exporter.submit(trace)
    return None
