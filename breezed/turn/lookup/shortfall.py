"""Tells the user what was not looked up, and why."""

from breezed.store.records import Ask
from breezed.turn import prompts
from breezed.turn.intent import Intent
from breezed.turn.lookup.deciding import KeptOff
from breezed.turn.lookup.loop import NOT_ALLOWED, LookupResult
from breezed.turn.output import Output
from breezed_protocol.parts import (
    IPythonPart,
    KeptOffWeb,
    McpPart,
    ToolPart,
    WebFetchPart,
    WebSearchPart,
)

_BECAUSE: dict[KeptOff, str] = {
    "own-text": "this looks like work on a text of your own",
    "unclear": "this is not one plain question, and may be private",
    "task": "this looks like something to write or work out",
    "talk": "this looks like small talk",
    "at-hand": "your files, or the pages that were read already, may answer this",
    "personal": "this may tell of your own affairs",
    "known": "the model took this to need no search",
}


def tell_kept_off(reason: KeptOff, intent: Intent, out: Output) -> None:
    """Say that a guess kept the message off the web, and how to look anyway."""
    unopened = intent.has_unopened_links or (intent.links and reason != "own-text")
    links = " The links in it were not opened." if unopened else ""
    notice = (
        f"The web was not searched, because {_BECAUSE[reason]}.{links}"
        " To search anyway, start a message with /search."
    )
    out.draft.kept_off_web = KeptOffWeb(reason, notice)
    out.notice(notice)


def tell_shortfall(found: LookupResult, ask: Ask, out: Output) -> str:
    """Tell the user what was meant to be looked up and was not. Returns the same for the model."""
    parts = [use.part for use in found.uses]
    told = ""
    if ask.mode == "harness" and not ask.continues and not found.has("kernel"):
        outputs = (part.output for part in parts if isinstance(part, IPythonPart))
        why = next((str(output.error) for output in outputs if output), "The model wrote none.")
        out.notice(f"No code was run. {'' if found.undecided else why}".strip())
        told += prompts.NOT_RUN.format(
            why="the user declined" if why == NOT_ALLOWED else "it failed"
        )
    for at, part in enumerate(parts):
        if isinstance(part, WebFetchPart) and part.output and part.output.error:
            out.notice(f"{part.input.url[:200]} was not read: {part.output.error}.")
        if isinstance(part, McpPart) and part.output and part.output.error:
            if (
                any(_mends(later, part) for later in parts[at + 1 :])
                and found.uses[at].may_be_mended
            ):
                continue
            name, why = f"{part.input.server}: {part.input.tool[:100]}", part.output.error
            out.notice(f"{name} gave nothing: {why.rstrip('.')}.")
            if prompts.TOOL_FAILED not in told:
                told += prompts.TOOL_FAILED
    searches = [part.output for part in parts if isinstance(part, WebSearchPart) and part.output]
    errors = [output.error for output in searches if output.error]
    looked = any(isinstance(part, WebSearchPart | WebFetchPart) for part in parts)
    if found.has("web"):
        if errors:
            out.notice(f"{len(errors)} of {len(searches)} searches gave nothing. {errors[0]}")
    elif looked or (found.undecided and ask.mode != "harness"):
        cause = errors[0] if errors else "The search found nothing." if searches else ""
        out.notice(f"{cause} Nothing in this answer comes from the web just now.".strip())
        told += prompts.SEARCH_FAILED
    return told


def _mends(later: ToolPart, failed: McpPart) -> bool:
    """Whether it is a call of the same tool, which went well."""
    if not (isinstance(later, McpPart) and later.state == "output-available"):
        return False
    return (later.input.server, later.input.tool) == (failed.input.server, failed.input.tool)
