"""Runs code in the session's IPython kernel."""

from collections.abc import Sequence

from breezed.documents.document import Code, Document
from breezed.errors import UpstreamError
from breezed.models.base import ToolSpec, object_of
from breezed.service.logfile import printable
from breezed.tools.base import Arguments, Tool, ToolContext, Use, text_argument
from breezed_protocol import parts as wire


async def _run(uses: Sequence[Use], context: ToolContext) -> list[Document]:
    assert context.run_python
    outputs = []
    for use in uses:
        await context.out.status("Running the code")
        try:
            with context.trace.span("run_python", "tool", use.arguments["code"]):
                output = await context.run_python(use.arguments["code"], use.progress)
        except UpstreamError as error:
            await use.fail(str(error))
            break
        await use.finish(output)
        outputs.append(Document([Code(_as_text(output))], "Output of Python", origin="kernel"))
    return outputs


def _as_text(output: wire.KernelOutput) -> str:
    error = output.error
    lines = [
        "The kernel was restarted, so earlier variables are gone."
        if output.kernel_restarted
        else None,
        output.stdout,
        output.result,
        error.traceback or f"{error.ename}: {error.evalue}"
        if isinstance(error, wire.Raised)
        else None,
        output.stderr,
        f"{len(output.images)} plot(s) were shown to the user." if output.images else None,
    ]
    return "\n".join(line.rstrip() for line in lines if line) or "It ran, and printed nothing."


def _tidy(arguments: Arguments) -> Arguments | None:
    # What the user is shown for approval is all that runs, so nothing may hide a line.
    code = printable("\n".join(text_argument(arguments, "code").splitlines()))
    return {"code": code} if code else None


TOOL = Tool(
    spec=ToolSpec(
        "run_python",
        "Run Python in the user's IPython kernel.",
        object_of(code={"type": "string"}),
    ),
    listed_as="code",
    is_offered=lambda ask: ask.mode == "harness",
    tidy=_tidy,
    part=lambda id, given: wire.IPythonPart(id, "input-streaming", wire.Code(given["code"])),
    run=_run,
    question=lambda given: f"Run this code on your machine?\n\n{given['code']}",
    is_private=True,
    is_pointed=True,
)
