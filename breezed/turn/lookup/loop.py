"""The one loop that looks things up, for a chat, for /run and for a step of research.

Each round runs the calls that were asked for. What comes next depends on what they gave:

- The user's own output, such as the kernel's, goes back to the model that called the tool.
- The web's text goes to a model with no tools, history or files, which can only ask for searches.

No failure here fails the turn, and none passes without a word.
"""

from collections.abc import Awaitable, Callable, Sequence

import msgspec
import structlog
import trio
from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.errors import BreezedError
from breezed.evidence.dates import recency_of
from breezed.evidence.fence import fenced
from breezed.evidence.pool import Candidate, Standing
from breezed.evidence.rank import Ranker
from breezed.limits import KERNEL_ROUNDS, SEARCH_ROUNDS, TOOL_CALLS
from breezed.models.base import Call, Said, Schema, object_of, strings
from breezed.tools import web_search
from breezed.tools.base import Tool, ToolContext, Use
from breezed.turn import cues, prompts
from breezed.turn.lookup import deciding
from breezed.turn.output import Output
from breezed.turn.replies import Request, request, requests_in
from breezed.turn.roles import Roles
from breezed.turn.sources import budget
from breezed.turn.sources.selecting import choose
from breezed_protocol import Depth

FEEDBACK_CHARS = 2000  # Of a run's output, for the model that wrote the code.
NEXT_CHARS = 6000  # Of the web's text, for deciding on a further round.
NOT_ALLOWED = "The run was not allowed."
_NEXT = Schema("next", object_of(searches=strings(3, 120)))
log = structlog.get_logger()


class LookupTask(msgspec.Struct, frozen=True, kw_only=True):
    """What to look up, and how far to go."""

    question: str
    tools: Sequence[Tool]
    briefing: deciding.Briefing
    asked: Sequence[Said]  # What the acquire model is shown.
    # In place of asking that model what to do first.
    opening: Callable[[], Awaitable[list[Request]]] | None = None
    fallback: Sequence[Request] = ()  # For when it cannot be asked.
    depth: Depth = "quick"
    insists: bool = False  # It searches whatever the model says, and again if it finds nothing.


class LookupResult(msgspec.Struct):
    """What a lookup gave."""

    candidates: list[Candidate] = []
    uses: list[Use] = []
    queries: list[str] = []
    undecided: bool = False

    def has(self, origin: str) -> bool:
        """Whether anything of this origin was found."""
        return any(candidate.document.origin == origin for candidate in self.candidates)


class Lookup:
    """One task, from its first decision to its last round."""

    def __init__(
        self,
        task: LookupTask,
        roles: Roles,
        context: ToolContext,
        ranker: Ranker,
        out: Output,
        approve: Callable[[str, str], Awaitable[bool]] | None = None,
    ) -> None:
        self._task, self._roles, self._context, self._ranker = task, roles, context, ranker
        self._out, self._approve = out, approve
        self._found = LookupResult()
        self._asked, self._done = list(task.asked), list[Request]()
        self._was_refused = False

    async def run(self) -> LookupResult:
        """Run rounds until nothing more is asked for."""
        requests = await self._first()
        for round_number in range(1, KERNEL_ROUNDS + 1):
            if not (requests := self._worth_running(requests)):
                break
            used = await self._use(requests)
            try:
                requests = await self._next(round_number, requests, used)
            except BreezedError as error:
                self._out.notice(f"Looking things up stopped after round {round_number}: {error}")
                break
        return self._found

    async def _first(self) -> list[Request]:
        task = self._task
        try:
            if task.opening:
                return await task.opening()
            requests = await self._consult(task.tools)
            return requests or list(task.fallback if task.insists else ())
        except BreezedError as error:
            log.warning("acquire.failed", kind=type(error).__name__, private={"reason": str(error)})
            self._found.undecided = True
            self._out.notice(f"What to look up could not be decided: {error}")
            return list(task.fallback)

    async def _consult(self, tools: Sequence[Tool]) -> list[Request]:
        briefing = self._task.briefing
        return await deciding.consult(self._roles, briefing, self._asked, tools, self._out)

    def _worth_running(self, requests: list[Request]) -> list[Request]:
        recency = recency_of(self._task.question[: deciding.SHOWN_CHARS])
        fresh = []
        for tool, arguments in requests:
            if tool is web_search.TOOL and arguments["query"] in self._found.queries:
                continue
            if tool is web_search.TOOL and recency and not self._done:
                arguments = {"recency": recency} | arguments
            if Request(tool, arguments) not in self._done:
                fresh.append(Request(tool, arguments))
        if len(fresh) > TOOL_CALLS:
            self._out.notice(f"Of {len(fresh)} lookups, only the first {TOOL_CALLS} were made.")
        return fresh[:TOOL_CALLS]

    async def _use(self, requests: list[Request]) -> list[tuple[Use, list[Document]]]:
        """Run one round. Returns the private calls, each with its output."""
        self._ranker.prepare()
        self._done += requests
        self._found.queries += [r.arguments["query"] for r in requests if r.tool is web_search.TOOL]
        together: dict[str, list[Use]] = {}
        private = []
        for tool, arguments in requests:
            if self._was_refused and tool.question:
                continue
            use = Use(arguments, tool.part(self._out.tool_call_id(), arguments), self._out)
            self._found.uses.append(use)
            await use.begin()
            if tool.question and not (
                self._approve and await self._approve(tool.question(arguments), tool.identity)
            ):
                self._was_refused = True
                await use.fail(NOT_ALLOWED)
            elif tool.question or tool.is_private:  # In order, each once it has been approved.
                documents = await self._run(tool, [use])
                private += [(use, documents)] * tool.is_private
            else:
                together.setdefault(tool.spec.name, []).append(use)
        tools = {tool.spec.name: tool for tool, _ in requests}
        async with trio.open_nursery() as nursery:
            for name, uses in together.items():
                nursery.start_soon(self._run, tools[name], uses)
        return private

    async def _run(self, tool: Tool, uses: list[Use]) -> list[Document]:
        documents = await tool.run(uses, self._context)
        candidates = self._found.candidates
        for document in documents:
            twin = next((c for c in candidates if c.document.url == document.url != ""), None)
            if twin and not (tool.is_pointed or twin.document.is_snippet):
                continue
            if document.url and not document.is_snippet and self._context.keep_page:
                self._context.keep_page(document)
            if twin:
                candidates.remove(twin)
            elif not document.url:
                number = 1 + sum(c.document.origin == document.origin for c in candidates)
                document = replace(document, title=f"{document.title}, call {number}")
            candidates.append(
                Candidate(document, Standing.GIVEN if tool.is_pointed else Standing.FOUND)
            )
        return documents

    async def _next(
        self, round_number: int, requests: list[Request], used: list[tuple[Use, list[Document]]]
    ) -> list[Request]:
        task = self._task
        if self._was_refused:
            return []
        if used:
            if round_number == KERNEL_ROUNDS:
                self._out.notice(f"The work was stopped after {KERNEL_ROUNDS} rounds.")
                return []
            return await self._after_output(used)
        if not self._found.queries or web_search.TOOL not in task.tools:
            return []
        if not self._found.candidates:
            return await self._in_other_words() if task.insists and round_number == 1 else []
        is_wanted = any(arguments.get("then") for _, arguments in self._done)
        goes_on = task.depth == "deep" or (task.depth == "auto" and is_wanted)
        return await self._after_reading() if goes_on and round_number < SEARCH_ROUNDS else []

    async def _after_output(self, used: list[tuple[Use, list[Document]]]) -> list[Request]:
        model = await self._roles.model("acquire")
        has_failed = any(use.problem for use, _ in used)
        # A terse model never knows that it is done, so it is asked again only to mend an error.
        if not all(output for _, output in used) or (model.profile.is_terse and not has_failed):
            return []
        room = budget.Room.of_tokens(model.window // 8 + 60, FEEDBACK_CHARS)
        for use, output in used:
            given = [Candidate(document, Standing.GIVEN) for document in output]
            sources = await choose(self._ranker, self._task.question, [], given, room)
            self._asked += [
                Said("assistant", "\n".join(map(str, use.arguments.values()))),
                Said("user", prompts.HARNESS_RESULT.format(block=fenced(sources))),
            ]
        await self._out.status("Writing code")
        return await self._consult([tool for tool in self._task.tools if tool.is_private])

    async def _after_reading(self) -> list[Request]:
        await self._out.status("Deciding whether to search further")
        model, queries = await self._roles.answering({"evidence"}), self._found.queries
        question = self._task.question[: deciding.SHOWN_CHARS]
        room = budget.Room.of_tokens(model.window // 2, model.profile.evidence_chars or NEXT_CHARS)
        public = [c for c in self._found.candidates if c.document.origin == "web"]
        sources = await choose(self._ranker, question, queries, public, room)
        text = prompts.NEXT.format(
            block=fenced(sources), question=question, tried="; ".join(queries)
        )
        call = Call([Said("user", text)], deciding.REPLY_TOKENS)
        reply = await self._roles.complete_json(model, call, _NEXT, self._out)
        return requests_in(reply, [web_search.TOOL])

    async def _in_other_words(self) -> list[Request]:
        question, tried = self._task.question, self._found.queries
        others = []
        if not ((await self._roles.model("acquire")).profile.is_terse or self._found.undecided):
            self._asked = [Said("user", prompts.STEP_AGAIN.format(tried=tried[0], step=question))]
            others = [call.arguments["query"] for call in await self._consult([web_search.TOOL])]
        untried = (query for query in [*others, *cues.simpler(question)] if query not in tried)
        return request(web_search.TOOL, next(untried, ""))
