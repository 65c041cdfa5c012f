"""Makes a watch, with the choices that it keeps, and describes one."""

import re
from datetime import UTC, datetime

from msgspec.structs import replace

from breezed.actors import naming
from breezed.actors.schedule import pause_of
from breezed.actors.shared import Shared
from breezed.config import scope
from breezed.config.effective import Effective
from breezed.errors import Invalid, TooLarge
from breezed.limits import NAME_CHARS, QUERY_CHARS
from breezed.service.tracing import Trace
from breezed.store import watches
from breezed.store.records import Ask, SessionRecord, new_id, timestamp
from breezed.store.watches import Watch
from breezed.text import intervals
from breezed.turn.context import Material, Turn
from breezed.turn.history import History
from breezed.turn.output import Output, unheard
from breezed.turn.roles import Roles, models_by_role
from breezed.web.bounds import Bounds, operators_in
from breezed_protocol import watches as wire
from breezed_protocol.scope import Scope

EXAMPLE = "/watch every 6h Has the Brest ferry strike ended?"


def request_in(typed: str) -> wire.WatchRequest:
    """From what follows /watch. Raises at what cannot be watched."""
    rest = re.sub(r"(?<!\S)--web(?!\S)", "", typed)
    every, question = intervals.split_off(rest.strip())
    request = wire.WatchRequest(question, every or "1d", web_search=True if rest != typed else None)
    _require_valid(request)
    return request


def name_of(question: str) -> str:
    return f"Watch: {question}"[:NAME_CHARS]


async def add(shared: Shared, request: wire.WatchRequest, chat: SessionRecord | None) -> Watch:
    """Store it, to speak in this chat or in a new one. Its first look is due at once."""
    question, config, models = (
        _require_valid(request),
        shared.config.current,
        shared.services.models,
    )
    session = chat or await naming.new_record(shared, request.cwd)
    if request.model:
        models.check(config, request.model)
    by_role = models_by_role(config, request.model)
    model = by_role["evidence"] or by_role["default"] or await models.default_key(config)
    own = (scope.given(request.scope), operators_in(question).scope)
    scopes = tuple(s for s in (*config.scopes_of(session.cwd), *own) if s and s != Scope())
    if clash := Bounds().within(*scopes).clash:
        raise Invalid(f"This watch would find nothing: {clash}. Change where it looks.")
    wants_library = config.switches.library if request.library is None else request.library
    watch = Watch(
        id=new_id()[:8],
        session_id=session.id,
        question=question,
        seconds=intervals.seconds_of(request.every),
        cwd=session.cwd,
        model=model,
        scopes=scopes,
        in_library=wants_library and bool(config.library_folders),
        next_run=0,
    )
    watch = replace(watch, on_the_web=await _goes_to_the_web(shared, watch, request.web_search))
    if not (watch.on_the_web or watch.in_library):
        raise Invalid("A watch needs somewhere to look. Add a folder, or turn Web search on.")
    session = replace(session, name=name_of(question))
    await shared.store.write(watches.add, watch, None if chat else session)
    shared.watches_changed.ring()
    shared.broadcaster.announce("history")
    return watch


async def _goes_to_the_web(shared: Shared, watch: Watch, chosen: bool | None) -> bool:
    """Its question is sent as it stands, so one on the user's own affairs stays in the library."""
    if chosen is not None:
        return chosen
    if watch.in_library and not shared.config.current.switches.web_search:
        return False
    from breezed.turn.watch.looking import intent_of

    intent = await intent_of(turn_of(shared, watch, Trace(watch.session_id)))
    may_be_private = intent.is_personal and not intent.links
    if may_be_private and not watch.in_library:
        raise Invalid(
            "This may tell of your own affairs, and a watch sends its question to the search"
            " service as it stands. Reword it, or add --web (`webSearch: true`) to send it anyway."
        )
    return not may_be_private


def _require_valid(request: wire.WatchRequest) -> str:
    """Returns its question, on one line."""
    question = " ".join(request.question.split())
    if not question:
        raise Invalid(f"A watch needs a question, such as: {EXAMPLE}")
    if len(question) > QUERY_CHARS:
        raise TooLarge(f"A watch's question takes up to {QUERY_CHARS} characters. Shorten it.")
    intervals.seconds_of(request.every)
    if problems := operators_in(question).problems:
        raise Invalid(problems[0])
    return question


def _ask_of(watch: Watch, config: Effective) -> Ask:
    """It is stored with each report, so that asking that again keeps the watch's choices."""
    library = watch.in_library and config.switches.library
    bounds = Bounds().within(*watch.scopes)
    own = Scope(bounds.only or (), bounds.never, bounds.after or None, bounds.before or None)
    return Ask(
        web_search=watch.on_the_web,
        library=library,
        model=watch.model,
        scope=None if bounds.is_open else own,
    )


def turn_of(shared: Shared, watch: Watch, trace: Trace) -> Turn:
    """It has no session, and so no code, no MCP tools and no history."""
    config, services = shared.config.current, shared.services
    roles = Roles(services.models, config, watch.model, trace, is_alone=True)
    # Its scope is the one that it was made with, but a site that is banned later is banned for it.
    banned = (Scope(never=own.never) for own in config.scopes_of(watch.cwd))
    return Turn(
        watch.question,
        _ask_of(watch, config),
        "",
        Material(),
        History([]),
        roles,
        services,
        Output(new_id(), unheard),
        cwd=watch.cwd,
        bounds=Bounds().within(*watch.scopes, *banned),
    )


def places_of(watch: Watch) -> str:
    """Where it looks, in words."""
    bounds = Bounds().within(*watch.scopes)
    web = "the web" + ("" if bounds.is_open else f" ({bounds})")
    places = {web: watch.on_the_web, "your folders": watch.in_library}
    return " and ".join(place for place, is_used in places.items() if is_used)


def confirmation(watch: Watch, config: Effective, *, is_here: bool) -> str:
    """The answer to /watch."""
    chat = "here" if is_here else f"in a chat of its own, “{name_of(watch.question)}”"
    sent = " The question is sent as it stands, unattended." if watch.on_the_web else ""
    return (
        f"breezed now watches this every {intervals.written(watch.seconds)}, in"
        f" {places_of(watch)}.{sent} It gives a first answer {chat}, and then speaks only when"
        f" that has changed. {pause_of(watch, config) or ''}"
    ).strip()


def row_of(watch: Watch, config: Effective, *, is_looking: bool = False) -> wire.Watch:
    def moment(seconds: float) -> str:
        return timestamp(datetime.fromtimestamp(seconds, UTC) if seconds else None)

    return wire.Watch(
        watch.id,
        watch.question,
        intervals.written(watch.seconds),
        watch.session_id,
        moment(watch.next_run),
        watch.unread,
        watch.model,
        places_of(watch),
        moment(watch.last_run) if watch.last_run else None,
        watch.error,
        pause_of(watch, config),
        is_looking,
        list(watch.notices),
    )
