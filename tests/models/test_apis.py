"""The three model APIs, against what their servers really send."""

import json
import random

import httpx
import pytest
import trio

from breezed import net
from breezed.config.effective import Provider
from breezed.models.base import (
    Busy,
    Call,
    Ending,
    Image,
    ModelError,
    ModelInfo,
    Overflow,
    Said,
    Schema,
    ToolSpec,
)
from breezed.models.registry import APIS
from breezed_protocol.parts import Usage
from tests.world import Answer, data, delta, event, one_by_one, refusal, writes

TEXT = "灯塔 is\u2028 47 m."
PATHS = {
    "openai-completions": "/v1/chat/completions",
    "ollama": "/api/chat",
    "anthropic-messages": "/v1/messages",
}
ASKED = [Said("system", "Be brief."), Said("user", "Hi")]


def lines(template, *values):
    return "".join(
        template.format(json.dumps(value, ensure_ascii=False)) for value in values
    ).encode()


STREAMS = {
    "openai-completions": lines(
        ": PROCESSING\r\n\r\ndata: {}\r\n\r\n",
        {"choices": [{"delta": {"content": None, "reasoning_content": "h"}}]},
        {"choices": [{"delta": {"reasoning": "m"}}]},
        {"choices": [{"delta": {"content": TEXT}, "finish_reason": "length"}]},
        {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 3}},
    )
    + b"data: [DONE]\n\n",
    "ollama": lines(
        "{}\n",
        {"message": {"thinking": "hm"}},
        {"message": {"content": TEXT}},
        {"done": True, "done_reason": "length", "prompt_eval_count": 9, "eval_count": 3},
    ).rstrip(),
    "anthropic-messages": lines(
        "event: any\ndata: {}\n\n",
        {
            "type": "message_start",
            "message": {"usage": {"input_tokens": 4, "cache_read_input_tokens": 5}},
        },
        {"type": "ping"},
        {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "hm"}},
        {"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "x"}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": TEXT}},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "max_tokens"},
            "usage": {"output_tokens": 3},
        },
    ),
}


class Heard:
    def __init__(self):
        self.said = self.thought = ""

    async def text(self, text):
        self.said += text

    async def thinking(self, text):
        self.thought += text


class Chopped(httpx.AsyncByteStream):
    """A real connection, whose reads come in pieces of sizes that the seed picks."""

    def __init__(self, router, seed):
        self._router, self._chance = router, random.Random(seed)

    async def handle_async_request(self, request):
        response = await self._router.handle_async_request(request)
        self._rest, response.stream = await response.aread(), self
        return response

    def __aiter__(self):
        return self

    async def __anext__(self):
        if not self._rest:
            raise StopAsyncIteration
        size = self._chance.choice([1, 1, 2, 7, 40, 300])
        piece, self._rest = self._rest[:size], self._rest[size:]
        return piece


@pytest.fixture
async def connect(world):
    def connect(api="openai-completions", name="mine", seed=None, **fields):
        provider = Provider(name, name, "model", api, f"{world.url}/v1", **fields)
        return APIS[api](router if seed is None else Chopped(router, seed), provider)

    async with net.Router() as router:
        yield connect


@pytest.mark.parametrize("api", STREAMS)
async def test_any_split_of_a_stream_gives_the_same_answer(connect, world, api):
    world.routes[PATHS[api]] = Answer(STREAMS[api])
    for seed in range(40):
        ending = await connect(api, seed=seed).stream(
            ModelInfo("m"), Call(ASKED, 9), heard := Heard()
        )
        assert (heard.thought, heard.said, ending) == ("hm", TEXT, Ending(True, True, Usage(9, 3)))


@pytest.mark.parametrize(
    ("reply", "kind", "facts"),
    [
        (
            data({"error": {"type": "exceed_context_size_error", "n_ctx": 2048}}, 400),
            Overflow,
            {"window": 2048},
        ),
        (
            refusal(400, "This model's maximum context length is 8192 tokens."),
            Overflow,
            {"window": 8192},
        ),
        (data({"error": "Trying to keep the first 9000 tokens"}, 400), Overflow, {"window": None}),
        (
            data([{"error": {"message": "The input token count exceeds the maximum"}}], 400),
            Overflow,
            {},
        ),
        (refusal(413, "rate_limit_exceeded"), Overflow, {}),
        (refusal(429, headers={"Retry-After": "7"}), Busy, {"retry_after": 7}),
        (refusal(429, headers={"retry-after-ms": "250"}), Busy, {"retry_after": 0.25}),
        (Answer("<html>Bad gateway</html>", 502, "text/html"), Busy, {}),
        (refusal(429, "insufficient_quota"), ModelError, {}),
        (refusal(401, "sk-secret is no key"), ModelError, {}),
        (
            Answer([delta(content="a"), event({"error": {"message": "it fell over"}})]),
            ModelError,
            {},
        ),
        (Answer([event({"x_groq": {"error": "overloaded"}})]), Busy, {}),
    ],
)
async def test_a_failure_is_known_by_its_meaning_and_never_repeats_the_key(
    connect, world, reply, kind, facts
):
    world.models["m"] = reply
    with pytest.raises(ModelError) as failure:
        await connect(key="sk-secret").stream(ModelInfo("m"), Call(ASKED, 9), Heard())

    assert type(failure.value) is kind and "sk-secret" not in str(failure.value)
    assert {name: getattr(failure.value, name) for name in facts} == facts


@pytest.mark.parametrize(
    ("api", "name", "info", "level", "sent"),
    [
        ("openai-completions", "openai", {}, "xhigh", {"reasoning_effort": "xhigh"}),
        ("openai-completions", "openai", {}, "off", {"reasoning_effort": "none"}),
        ("openai-completions", "groq", {}, "max", {"reasoning_effort": "high"}),
        ("openai-completions", "deepseek", {}, "off", {"thinking": {"type": "disabled"}}),
        (
            "openai-completions",
            "llamacpp",
            {},
            "off",
            {"chat_template_kwargs": {"enable_thinking": False}},
        ),
        ("ollama", "ollama", {"reasoning": True}, "high", {"think": True, "truncate": False}),
        ("ollama", "ollama", {"reasoning": False}, "high", {"think": None}),
        (
            "anthropic-messages",
            "anthropic",
            {},
            "off",
            {"thinking": None, "temperature": None, "system": "Be brief."},
        ),
        (
            "anthropic-messages",
            "anthropic",
            {"reasoning": True},
            "low",
            {"thinking": {"type": "enabled", "budget_tokens": 2048}},
        ),
        (
            "anthropic-messages",
            "anthropic",
            {"reasoning": True, "adaptive_thinking": True},
            "minimal",
            {"output_config": {"effort": "low"}},
        ),
    ],
)
async def test_a_thinking_level_is_sent_in_each_apis_own_words(
    connect, world, api, name, info, level, sent
):
    world.routes[PATHS[api]] = Answer(STREAMS[api])

    await connect(api, name).stream(
        ModelInfo("m", **info), Call(ASKED, 8000, thinking=level), Heard()
    )

    assert {key: world.seen[0].json.get(key) for key in sent} == sent


async def test_an_effort_that_a_model_refuses_is_lowered_from_then_on(connect, world):
    world.models["m"], api = (
        one_by_one(refusal(400, "Unsupported: reasoning_effort"), writes("Hi")),
        connect(),
    )
    for _ in range(2):
        await api.stream(ModelInfo("m"), Call(ASKED, 9, thinking="high"), Heard())

    efforts = [seen.json.get("reasoning_effort") for seen in world.seen]
    assert efforts == ["high", "medium", "medium"]


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        (
            "ollama",
            {
                "message": {
                    "tool_calls": [{"function": {"name": "look", "arguments": {"at": "this"}}}]
                }
            },
        ),
        (
            "anthropic-messages",
            {"content": [{"type": "tool_use", "name": "look", "input": {"at": "this"}}]},
        ),
    ],
)
async def test_tools_schemas_and_images_reach_the_native_apis(connect, world, api, reply):
    world.routes[PATHS[api]], shape = data(reply), {"type": "object", "title": "the shape"}
    said = [Said("user", "Hi", (Image("image/png", "cGl4ZWxz"),))]

    done = await connect(api).complete(
        ModelInfo("m"),
        Call(said, 9, (ToolSpec("look", "Looks.", {}),), Schema("s", shape)),
        Heard(),
    )

    assert [(call.name, call.arguments) for call in done.calls] == [("look", {"at": "this"})]
    assert all(part in world.seen[0].body for part in (b"Looks.", b"the shape", b'"cGl4ZWxz"'))


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("/v1/models", {"data": [{"id": "m", "max_model_len": 3000}]}),
        ("/props", {"default_generation_settings": {"n_ctx": 3000}}),
        (
            "/api/v1/models",
            {
                "models": [
                    {
                        "max_context_length": 9999,
                        "loaded_instances": [{"id": "m", "config": {"context_length": 3000}}],
                    }
                ]
            },
        ),
    ],
)
async def test_the_window_is_the_one_that_the_server_has_loaded(connect, world, path, reply):
    world.routes[path] = data(reply)

    assert (await connect().describe("m")).window == 3000


async def test_a_server_that_is_not_there_is_named_with_the_remedy(home):
    provider = Provider("desk", "desk", "model", "ollama", f"http://127.0.0.1:{home.port}")
    async with net.Router() as router:
        with (
            trio.fail_after(20),
            pytest.raises(ModelError, match=r"Cannot reach desk .*connection refused.*Start it"),
        ):
            await APIS["ollama"](router, provider).models()
