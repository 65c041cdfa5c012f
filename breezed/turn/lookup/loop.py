"""The one loop that looks things up, for a chat, for /run and for a step of research.

Each round runs the calls that were asked for. What comes next depends on what they gave:

- The user's own output, such as the kernel's, goes back to the model that called the tool.
- A tool's complaint about its arguments goes back once, to a model that has only that tool.
- The web's text goes to a model with no tools, history or files, which can only ask for searches.

No failure here fails the turn, and none passes without a word.
"""

import json
from collections.abc import Awaitable, Callable

import msgspec
import trio
from msgspec.structs import replace

from breezed.documents.document import Document
from breezed.errors import BreezedError
from breezed.evidence.fence import fenced
from breezed.evidence.need import Fact
from breezed.evidence.pool import Candidate, Standing
from breezed.evidence.rank import Ranker
from breezed.limits import KERNEL_ROUNDS, SEARCH_ROUNDS, TOOL_CALLS
from breezed.models.base import Call, Said, Schema, object_of, strings
from breezed.tools import web_search
from breezed.tools.base import Tool, ToolContext, Use
from breezed.turn import prompts
from breezed.turn.intent import simpler
from breezed.turn.lookup import deciding
from breezed.turn.lookup.deciding import Decision, LookupTask
from breezed.turn.output import Output
from breezed.turn.profiles import profile_of
from breezed.turn.replies import Request, request, requests_in
from breezed.turn.roles import Roles
from breezed.turn.sources import budget
from breezed.turn.sources.selecting import choose
from breezed.web.links import page_key
from breezed_protocol.parts import Source, WebSearchPart

FEEDBACK_CHARS = 2000  # Of a run's output, for the model that wrote the code.
NEXT_CHARS = 6000  # Of what was found, for deciding on a further round.
NOT_ALLOWED = "The run was not allowed."
NEXT_SCHEMA = Schema("next", object_of(searches=strings(3, 120)))


class LookupResult(msgspec.Struct):
    """What a lookup gave."""

    candidates: list[Candidate] = []
    uses: list[Use] = []
    queries: list[str] = []
    undecided: bool = False

    @property
    def search_failure(self) -> str | None:
        """Why a search could not be made, if none could."""
        problems = [use.problem for use in self.uses if isinstance(use.part, WebSearchPart)]
        return str(problems[0]) if problems and all(problems) else None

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
        self._was_refused = self._has_mended = False

    async def run(self, first: Decision) -> LookupResult:
        """Run rounds, from this decision on, until nothing more is asked for."""
        requests, self._found.undecided = list(first.requests), first.has_failed
        if first.sent_question:
            need = replace(self._task.need, text=first.sent_question)
            self._task = replace(self._task, need=need)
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

    async def once_more(self, fact: Fact) -> bool:
        """Search again, since what was read does not answer. Returns whether a new page came."""
        if self._task.depth != "auto" or not self._found.queries:
            return False
        before = len(self._found.candidates)
        await self._out.status("The sources do not answer this, so searching again")
        if requests := self._another_search(fact):
            await self._use(requests)
        return len(self._found.candidates) > before

    def _another_search(self, fact: Fact) -> list[Request]:
        """The first search in fewer words, or else within another time. It adds no word, since
        the query may have been written to leave something of the message out.
        """
        first = next(arguments for tool, arguments in self._done if tool is web_search.TOOL)
        query, recency = first["query"], None if first.get("recency") else fact.recency
        untried = (own for own in simpler(query)[:-1] if own not in self._found.queries)
        other = query if recency else next(untried, query if first.get("recency") else "")
        arguments = {"query": other} | ({"recency": recency} if recency else {})
        return [Request(web_search.TOOL, arguments)] if other else []

    def _worth_running(self, requests: list[Request]) -> list[Request]:
        recency = self._task.need.recency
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
                if tool.is_private:
                    private.append((use, documents))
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
            page = document.url and page_key(document.url)
            twin = next((c for c in candidates if page and page_key(c.document.url) == page), None)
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
        if mended := await self._mended():
            return mended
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
        wants_to_see = has_failed or profile_of(model).knows_when_done
        if not (wants_to_see and all(output for _, output in used)):
            return []
        room = budget.Room.of_tokens(model.window // 8 + 60, FEEDBACK_CHARS)
        for use, output in used:
            given = [Candidate(document, Standing.GIVEN) for document in output]
            sources = await choose(self._ranker, self._task.need, [], given, room)
            self._asked += [
                Said("assistant", "\n".join(map(str, use.arguments.values()))),
                Said("user", prompts.HARNESS_RESULT.format(block=fenced(sources))),
            ]
        await self._out.status("Writing code")
        briefing, tools = self._task.briefing, [t for t in self._task.tools if t.is_private]
        decision = await deciding.consult(self._roles, briefing, self._asked, tools, self._out)
        return list(decision.requests)

    async def _mended(self) -> list[Request]:
        """One more try for calls that a tool refused. The model that reads the tool's complaint
        gets no other tool, so that the complaint cannot send anything elsewhere.
        """
        refused = next((use for use in self._found.uses if use.may_be_mended), None)
        if refused is None or self._has_mended:
            return []
        self._has_mended = True
        tool = next(tool for tool, arguments in self._done if arguments is refused.arguments)
        calls = [arguments for other, arguments in self._done if other is tool]
        if any(use.arguments in calls and not use.problem for use in self._found.uses):
            return []  # The model could well repeat the call that has had its effect.
        complaint = Source(1, tool.spec.name, "", [str(refused.problem)])
        asked = [
            *self._asked,
            Said("assistant", f"{tool.spec.name} {json.dumps(refused.arguments['arguments'])}"),
            Said("user", prompts.TOOL_REFUSED.format(block=fenced([complaint]))),
        ]
        await self._out.status("Correcting the call")
        roles, model = self._roles, await self._roles.model("acquire")
        if not model.info.tools:
            return (await deciding.by_name(roles, model, asked, [tool], self._out))[:1]
        decision = await deciding.consult(
            roles, self._task.briefing._replace(may_read_whole=False), asked, [tool], self._out
        )
        return list(decision.requests[:1])

    async def _after_reading(self) -> list[Request]:
        await self._out.status("Deciding whether to search further")
        model, queries = await self._roles.answering({"evidence"}), self._found.queries
        need, chars = self._task.need, profile_of(model).evidence_chars or NEXT_CHARS
        room = budget.Room.of_tokens(model.window // 2, chars)
        public = [c for c in self._found.candidates if c.document.origin == "web"]
        sources = await choose(self._ranker, need, queries, public, room)
        text = prompts.NEXT.format(
            block=fenced(sources), question=need.text, tried="; ".join(queries), where="web "
        )
        call = Call([Said("user", text)], deciding.REPLY_TOKENS)
        reply = await self._roles.complete_json(model, call, NEXT_SCHEMA, self._out)
        return requests_in(reply, [web_search.TOOL])

    async def _in_other_words(self) -> list[Request]:
        question, tried = self._task.need.text, self._found.queries
        others = []
        if not self._found.undecided:
            write_queries = profile_of(await self._roles.model("acquire")).write_queries
            order = prompts.STEP_AGAIN.format(tried=tried[0], step=question)
            written = await write_queries(self._roles, order, self._out)
            others = [call.arguments["query"] for call in written]
        untried = (query for query in [*others, *simpler(question)] if query not in tried)
        return request(web_search.TOOL, next(untried, ""))
