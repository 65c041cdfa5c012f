"""Checking any text."""

from breezed.api.route import Core, Routes
from breezed.service.tracing import Trace
from breezed.store.records import new_id
from breezed.turn.check.any_text import check_text
from breezed.turn.output import Output, unheard
from breezed.turn.roles import Roles
from breezed_protocol.checks import CheckReply, CheckRequest

routes = Routes()


@routes("POST", "/api/check")
async def check(core: Core, asked: CheckRequest) -> CheckReply:
    """Check a text against the links that it cites, the sources given, or the web."""
    shared, run_id = core.shared, new_id()
    roles = Roles(shared.services.models, core.config, None, Trace(f"check-{run_id}"))
    shared.traffic.admit()
    try:
        return await check_text(asked, roles, shared.services, Output(run_id, unheard))
    finally:
        shared.traffic.leave()
