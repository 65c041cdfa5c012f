"""The line that leads, wherever an answer is read outside the page."""

import httpx
import openai
import pytest

from tests.cli.test_ask import on_a_terminal
from tests.finding.regatta import EARLIER, FACT, QUESTION, RIGHT, SAID, WRONG, stock
from tests.mcp.test_server import connected
from tests.world import looks_up, writes

ANSWERED = f"Answered by 1 source: {RIGHT} [1]."
OTHER_YEAR = "Unsure: the only source speaks of 2029, not 2031."
BESIDE = "Thousands lined the quay on Sunday [1]."
DIFFERS = f"Unsure: breezed read “{RIGHT}” in the sources, and the model says something else."


@pytest.fixture(autouse=True)
def _knows_two_names(reader):
    reader(RIGHT, WRONG, "0", "init")


@pytest.mark.parametrize(
    ("page", "status", "shown"),
    [
        (FACT, 0, f"Answered by 1 source.\n{RIGHT}\n“{FACT}”\n    [1] Zorvath regatta\n"),
        (EARLIER, 1, f"{OTHER_YEAR}\n\nSources"),
    ],
)
def test_ask_quote_prints_the_short_answer_or_none(home, world, page, status, shown):
    stock(world, page)

    result = home.command("ask", "--quote", QUESTION)

    assert result.returncode == status and result.stdout.startswith(shown) and not world.at("/v1")


def test_ask_leads_with_the_line_and_takes_it_back_if_the_text_fails(home, world):
    stock(world, FACT)
    world.models["chat"] = writes(SAID)
    assert home.command("ask", QUESTION).stdout.startswith(f"{ANSWERED}\n\n{SAID}\n\nSources")

    world.models["chat"] = writes(BESIDE)
    for shown in (home.command("ask", QUESTION).stdout, on_a_terminal(home, QUESTION).decode()):
        said = ["Answered by 1 source", RIGHT, "[1].", "Now that this is checked. Unsure"]
        assert sorted(said, key=shown.index) == said


def test_v1_leads_with_the_line_and_no_model_is_shown_it_again(home, world):
    stock(world, FACT)
    asked = [{"role": "user", "content": QUESTION}]
    http, url = openai.DefaultHttpxClient(trust_env=False), f"http://127.0.0.1:{home.port}/v1"

    def replies(text):
        world.models["chat"] = writes(text)
        whole = client.chat.completions.create(model="breezed", messages=asked).choices[0].message
        chunks = client.chat.completions.create(model="breezed", messages=asked, stream=True)
        streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        events = list(client.responses.create(model="breezed", input=QUESTION, stream=True))
        deltas = "".join(own.delta for own in events if own.type.endswith("text.delta"))
        assert streamed == deltas == events[-1].response.output_text
        return whole, streamed

    with home.process(), openai.OpenAI(base_url=url, api_key="none", http_client=http) as client:
        whole, streamed = replies(SAID)
        span = whole.annotations[0].url_citation
        assert whole.content == streamed and streamed.startswith(f"{ANSWERED}\n\n{SAID}\n\nSources")
        assert streamed[span.start_index : span.end_index] == SAID.removesuffix(" [1].")

        whole, streamed = replies(BESIDE)
        assert whole.content.startswith(f"{DIFFERS}\n\n{BESIDE}\n\nSources")
        assert streamed.startswith(f"{ANSWERED}\n\n{BESIDE}\n\nNow that this is checked. {DIFFERS}")

        asked += [{"role": "assistant", "content": streamed}, {"role": "user", "content": "Thanks"}]
        client.chat.completions.create(model="breezed", messages=asked)

    assert world.calls_to("chat")[-1].json["messages"][-2]["content"] == BESIDE.replace(" [1]", "")


def test_an_export_leads_with_the_line(home, world):
    stock(world, EARLIER)
    world.models["chat"] = writes(f"{WRONG} won the Zorvath regatta [1].")
    url = f"http://127.0.0.1:{home.port}/api"
    with home.process(), httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
        start = next(http.post("chat", json={"message": QUESTION}).iter_lines())
        session = httpx.Response(200, text=start).json()["sessionId"]
        page, markdown = (
            http.get("chat/export", params={"sessionId": session, "format": kind}).text
            for kind in ("html", "md")
        )

    assert f'<div class="prose doubted"><p><strong>{OTHER_YEAR}</strong>' in page
    assert markdown.partition("## breezed\n\n")[2].startswith("**Unsure: the only source speaks")


async def test_mcp_gives_the_short_answer_with_no_language_model(home, world):
    stock(world, FACT)

    async with connected(home) as client:
        reply = await client.call_tool("ask", {"question": QUESTION, "quote_only": True})

    found = reply.structured_content
    assert (found["finding"]["answer"], found["quote"]["text"]) == (RIGHT, FACT)
    assert not world.at("/v1")


async def test_v1_keeps_a_sign_and_makes_no_markup_of_a_short_answer(home, world):
    body = {"model": "breezed", "messages": [{"role": "user", "content": "How big is the fee?"}]}
    async with home.daemon() as api:
        for words, shown in (("<0%", "<0%"), ("<init", "\\<init")):
            world.results.clear()
            stock(world, f"The fee is {words} for members.")
            world.models["decide"] = looks_up(f"fee {len(words)}")
            reply = (await api.http.post("/v1/chat/completions", json=body)).json()
            assert words[1:] in reply["choices"][0]["message"]["content"].partition("\n")[0]
            assert shown in reply["choices"][0]["message"]["content"]
