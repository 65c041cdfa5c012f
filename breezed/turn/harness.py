"""Harness mode's acquire pass: rounds of Python, each one approved by the user."""

from msgspec.structs import replace

from breezed.errors import UpstreamError
from breezed.evidence.document import Evidence
from breezed.limits import KERNEL_ROUNDS
from breezed.models.base import Said, Schema, ToolSpec
from breezed.turn import prompts
from breezed.turn.acquire import FETCH_URL, WEB_SEARCH, consult, object_of
from breezed.turn.context import SessionHost, Turn
from breezed.turn.fit import pack_within
from breezed.turn.history import clipped
from breezed.turn.roles import helper_model
from breezed.turn.wants import Wants
from breezed_protocol.parts import Code, IPythonPart, KernelOutput, Option, Question, Raised

RUN_PYTHON = ToolSpec("run_python", "Run Python in the user's IPython kernel.", object_of(code={"type": "string"}))
_CODE = Schema("run_python", RUN_PYTHON.parameters)
_OPTIONS = [Option("allow", "Run it"), Option("always", "Always in this session"), Option("deny", "Do not run")]
FEEDBACK_CHARS = 2000


async def work(turn: Turn, session: SessionHost) -> tuple[Wants, list[Evidence]]:
    """What to look up on the web, and what the kernel gave."""
    model, system = await helper_model(turn, "acquire"), prompts.HARNESS.format(today=prompts.today())
    asked = [*turn.history.glimpse(4, 300), Said("user", clipped(turn.ask.text, model.window // 3))]
    tools = (RUN_PYTHON, WEB_SEARCH, FETCH_URL) if turn.ask.web_search else (RUN_PYTHON,)
    web, ran = Wants(), dict[str, Evidence]()
    for round_number in range(KERNEL_ROUNDS):
        await turn.out.status("Writing code")
        try:
            wants = await consult(turn, model, asked, (system, tools), (system + prompts.HARNESS_WITH_JSON, _CODE))
        except UpstreamError:
            break  # As in any acquire pass, the answer goes on with what there is.
        if round_number == 0 and turn.ask.web_search:
            web = Wants(wants.searches, wants.urls)
        tools = (RUN_PYTHON,)  # Output may be private, so a model that has seen any writes no query.
        failed = False
        fresh = [code for code in wants.code if code not in ran]
        for code in fresh:
            output = await _run(turn, session, code)
            if output is None:
                return web, list(ran.values())
            failed = failed or output.error is not None
            ran[code] = Evidence(f"Output of Python run {len(ran) + 1}", "", _as_text(output), whole=True)
            block = await pack_within(turn, turn.ask.text, [ran[code]], model.window // 8 + 60, FEEDBACK_CHARS)
            asked += [
                Said("assistant", code),
                Said("user", prompts.HARNESS_RESULT.format(block=block.text if block else "")),
            ]
        if not fresh or (model.is_builtin and not failed):  # The built-in model never knows that it is done.
            break
    return web, list(ran.values())


async def _run(turn: Turn, session: SessionHost, code: str) -> KernelOutput | None:
    """None when it did not run."""
    part = IPythonPart(turn.out.tool_call_id(), "input-streaming", Code(code))
    await turn.out.tool(part)
    try:
        if not session.runs_without_asking:
            question = Question("run", "single", f"Run this code on your machine?\n\n{code}", _OPTIONS)
            choice = (await session.ask_user(question)).selected_ids
            if choice not in (["allow"], ["always"]):
                raise UpstreamError("The run was not allowed.")
            if choice == ["always"]:
                session.allow_runs()
        await turn.out.status("Running the code")
        with turn.trace.span("run_python", "tool", code):
            output = await session.run_python(code)
    except UpstreamError as error:
        await turn.out.tool(replace(part, state="output-error", output=KernelOutput(error=str(error))))
        return None
    await turn.out.tool(replace(part, state="output-available", output=output))
    return output


def _as_text(output: KernelOutput) -> str:
    lines = [
        output.kernel_restarted and "The kernel was restarted, so earlier variables are gone.",
        output.stdout,
        output.result,
        isinstance(output.error, Raised) and f"{output.error.ename}: {output.error.evalue}",
        output.stderr,
        output.images and f"{len(output.images)} plot(s) were shown to the user.",
    ]
    return (
        "\n".join(line.rstrip() for line in lines if isinstance(line, str) and line) or "It ran, and printed nothing."
    )
