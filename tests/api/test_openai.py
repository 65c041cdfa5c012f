import base64

import openai
import pytest
import trio

from tests.rig import soon
from tests.world import HANG, looks_up, refusal, writes

FACT = "The Zorvath lighthouse is 47 m tall."
ASKED = [
    {"role": "system", "content": "Speak plainly."},
    {"role": "user", "content": "How tall is it?"},
]


@pytest.fixture
def client(home):
    http = openai.DefaultHttpxClient(trust_env=False)
    url = f"http://127.0.0.1:{home.port}/v1"
    with (
        home.process(),
        openai.OpenAI(base_url=url, api_key="none", max_retries=0, http_client=http) as client,
    ):
        yield client


def test_the_official_client_gets_the_same_cited_answer_streamed_or_not(client, world, home):
    url = world.site("Zorvath", FACT)
    world.models |= {
        "decide": looks_up("Zorvath lighthouse"),
        "chat": writes("Well. ", FACT, " [1]"),
    }

    whole = client.chat.completions.create(model="breezed", messages=ASKED).choices[0]
    chunks = [
        c.choices[0]
        for c in client.chat.completions.create(model="stub/chat", messages=ASKED, stream=True)
    ]

    text, (cited,) = whole.message.content, whole.message.annotations
    assert text == f"Well. {FACT} [1]\n\nSources:\n- [1] Zorvath: {url}"
    assert text == "".join(chunk.delta.content or "" for chunk in chunks)
    assert whole.finish_reason == chunks[-1].finish_reason == "stop"
    span = cited.url_citation
    assert (cited.type, span.url, text[span.start_index : span.end_index]) == (
        "url_citation",
        url,
        FACT[:-1],
    )
    assert "Speak plainly." in world.calls_to("chat")[0].prompt
    assert {"breezed", "stub/chat"} <= {model.id for model in client.models.list()}
    assert home.command("sessions", "list").stdout == ""


@pytest.mark.parametrize("stream", [False, True])
def test_the_official_client_understands_each_refusal(client, world, stream):
    world.models["chat"] = refusal(401)
    tools = [{"type": "function", "function": {"name": "mine"}}]
    for fields, kind, said in (
        (
            {"model": "breezed", "tools": tools, "tool_choice": "required"},
            openai.BadRequestError,
            "none of your",
        ),
        ({"model": "gpt-4"}, openai.NotFoundError, "provider/id"),
        ({"model": "breezed"}, openai.InternalServerError, "Check its key"),
    ):
        with pytest.raises(kind, match=said):
            client.chat.completions.create(messages=ASKED, stream=stream, **fields)


@pytest.mark.parametrize("stream", [False, True])
async def test_the_model_is_stopped_when_the_client_leaves(api, world, stream):
    world.models["chat"] = writes("So far", HANG)
    body = {"model": "breezed", "messages": ASKED, "stream": stream}
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: api.http.post("/v1/chat/completions", json=body))
        await soon(lambda: world.calls_to("chat"))
        nursery.cancel_scope.cancel()

    await soon(lambda: world.calls_to("chat")[0].left and not api.core.shared.traffic.running)


async def test_a_provider_that_points_at_breezed_does_not_loop(api):
    await api.send("chat/providers", providerId="loop", baseUrl=str(api.http.base_url.join("/v1")))

    assert "points at breezed itself" in (await api.ask("Hi", model="loop/breezed"))[-1]["message"]


def test_an_answer_after_a_failed_search_says_that_it_has_no_sources(client, world):
    world.models["decide"], world.routes["/ddg"] = looks_up("Zorvath"), refusal(500)

    assert (
        "Sources:\nNone"
        in client.chat.completions.create(model="breezed", messages=ASKED)
        .choices[0]
        .message.content
    )


PIXEL = "data:image/png;base64,iVBORw0KGgo="
LEASE = "data:text/plain;base64," + base64.b64encode(b"The rent is 940 crowns.").decode()


def test_tools_files_images_and_chores_of_real_clients(client, world):
    def ask(*messages, **fields):
        said = [{"role": role, "content": content} for role, content in messages]
        client.chat.completions.create(model="breezed", messages=said, **fields)
        return world.calls_to("chat")[-1]

    image = ("user", [{"type": "image_url", "image_url": {"url": PIXEL}}])
    file = ("user", [{"type": "file", "file": {"filename": "a.txt", "file_data": LEASE}}])
    tools = [{"type": "function", "function": {"name": "mine"}}]

    assert "tools" not in ask(("user", "Hi"), ("tool", "47"), tools=tools).json
    assert PIXEL in str(ask(image).json)
    later = ask(image, ("assistant", "A dot."), file, ("assistant", "Yes."), ("user", "The rent?"))
    assert PIXEL in str(later.json) and "940 crowns" in later.prompt
    assert client.models.retrieve("stub/chat").id == "stub/chat"

    decisions = len(world.calls_to("decide"))
    ask(("user", "### Task:\nName this.\n<chat_history>USER: my salary</chat_history>"))
    ask(("user", "Write a short title for this conversation: my salary"))
    assert len(world.calls_to("decide")) == decisions
    ask(("user", "Give me the title of the newest Zorvath novel"))
    assert len(world.calls_to("decide")) == decisions + 1


def test_the_responses_api_streamed_or_not(client, world):
    url = world.site("Zorvath", FACT)
    world.models |= {"decide": looks_up("Zorvath"), "chat": writes("Well. ", FACT, " [1]")}
    parts = [{"type": "input_text", "text": "How tall?"}]
    asked = {"model": "breezed", "input": [{"role": "user", "content": parts}]}

    whole = client.responses.create(**asked, instructions="Speak plainly.")
    with client.responses.stream(**asked) as stream:
        deltas = [event.delta for event in stream if event.type == "response.output_text.delta"]
        streamed = stream.get_final_response()

    (link,) = whole.output[0].content[0].annotations
    assert whole.output_text == streamed.output_text == "".join(deltas)
    assert link.url == url and whole.output_text[link.start_index : link.end_index] == FACT[:-1]
    assert "Speak plainly." in world.prompts("chat")[0]
    with pytest.raises(openai.BadRequestError, match="stores no response"):
        client.responses.create(**asked, previous_response_id=whole.id)


def test_a_reference_is_refused_a_wrong_key_is_not_retried_and_usage_is_there(client, world):
    for reference in ({"type": "item_reference", "id": "msg_1"}, {"id": "msg_1"}):
        with pytest.raises(openai.BadRequestError, match="store: false"):
            client.responses.create(model="breezed", input=[reference, ASKED[1]])
    assert client.chat.completions.create(model="breezed", messages=ASKED).usage.total_tokens
    assert client.responses.create(model="breezed", input="Hi").usage.output_tokens
    world.models["chat"], calls = refusal(401, "wrong key"), len(world.calls_to("chat"))
    with pytest.raises(openai.APIStatusError, match="wrong key"):
        client.with_options(max_retries=2).chat.completions.create(model="breezed", messages=ASKED)
    assert len(world.calls_to("chat")) == calls + 1
