import asyncio
import json
from contextlib import aclosing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.llm.conftest import KINDS, ask, request
from tests.support.wire_formats import choice, data
from wikichat.llm.connect import connect
from wikichat.llm.provider import Delta, Turn
from wikichat.llm.thinking import ThinkSplitter
from wikichat.model import presets
from wikichat.model.settings import Connection

SSE = {"Content-Type": "text/event-stream"}
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
HISTORY = [Turn("user", "One?"), Turn("assistant", "One."), Turn("user", "Two?")]
each_kind = pytest.mark.parametrize("kind", KINDS)


@each_kind
async def test_a_reply_arrives_whole_with_its_reasoning_and_usage(scripted, provider_for, kind):
    text = "Line\u2028separator, 日本語 and\r\n\r\ndata: [DONE]\n  indented "
    scripted.reply(text, reasoning="Let me see.", prompt_tokens=120, cached_tokens=100)
    outcome = await ask(provider_for(scripted, kind), turns=HISTORY)
    assert (outcome.text, outcome.reasoning, outcome.error) == (text, "Let me see.", None)
    assert (outcome.finish.truncated, outcome.finish.prompt_tokens) == (False, 120)
    assert outcome.finish.cached_tokens == (None if kind == "ollama" else 100)
    assert scripted.chats[0].messages == [("system", "Be brief."), *HISTORY]
    assert "temperature" not in json.dumps(scripted.chats[0].body)


@each_kind
async def test_text_is_passed_on_before_the_reply_ends(scripted, provider_for, kind):
    scripted.reply("Early late", hold_after=1)
    async with aclosing(provider_for(scripted, kind).stream(request())) as events:
        assert await asyncio.wait_for(anext(events), 20) == Delta("Early")


@each_kind
async def test_a_reply_that_hit_its_limit_is_truncated(scripted, provider_for, kind):
    scripted.reply("Cut sho", truncated=True)
    assert (await ask(provider_for(scripted, kind))).finish.truncated


@each_kind
async def test_one_socket_serves_many_replies(scripted, provider_for, kind):
    provider = provider_for(scripted, kind)
    for _ in range(3):
        await ask(provider)
    assert len({chat.client_port for chat in scripted.chats}) == 1


async def test_a_lone_surrogate_can_be_sent(scripted, provider_for):
    assert (await ask(provider_for(scripted), "broken \ud83d emoji")).finish


async def test_ollama_is_told_never_to_truncate(scripted, provider_for):
    await ask(provider_for(scripted, "ollama"), schema=SCHEMA)
    body = scripted.chats[0].body
    assert (body["truncate"], body["shift"], body["format"]) == (False, False, SCHEMA)
    assert body["options"] == {"num_ctx": 2048, "num_predict": 50}


async def test_anthropic_caches_the_system_prompt_and_the_history(scripted, provider_for):
    await ask(provider_for(scripted, "anthropic", "secret"), turns=HISTORY, schema=SCHEMA)
    sent = scripted.chats[0]
    assert sent.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert ["cache_control" in json.dumps(turn) for turn in sent.body["messages"]] == [False, True, False]
    assert sent.body["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert (sent.headers["x-api-key"], sent.headers["anthropic-version"]) == ("secret", "2023-06-01")


async def test_each_service_is_sent_only_its_own_fields():
    async def body_for(preset):
        async with aclosing(connect(Connection(preset.name, preset.kind, preset.base_url))) as provider:
            return provider.body(
                request(model="anthropic/claude", turns=HISTORY, schema=SCHEMA, chat_id="c1")
            )

    common = {"model", "messages", "stream", "stream_options", "response_format"}
    assert set(await body_for(presets.GEMINI)) == common | {"max_tokens"}
    assert set(await body_for(presets.OPENAI)) == common | {"max_completion_tokens", "store"}
    routed = await body_for(presets.OPENROUTER)
    assert set(routed) == common | {"max_tokens", "plugins", "session_id", "provider"}
    assert ["cache_control" in json.dumps(each) for each in routed["messages"]] == [True, False, True, False]


async def test_the_last_usage_counts_and_cost_is_kept(scripted, provider_for):
    events = [
        {"choices": [{"delta": {"content": "A", "reasoning": "hm"}}], "usage": {"completion_tokens": 1}},
        {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": {"completion_tokens": 2}},
        {"choices": [{"delta": {}, "finish_reason": None}], "usage": {"completion_tokens": 3, "cost": 0.002}},
    ]
    scripted.respond(200, "".join(map(data, events)).replace("\n", "\r\n").encode(), SSE)
    outcome = await ask(provider_for(scripted))
    assert (outcome.text, outcome.reasoning) == ("A", "hm")
    assert (outcome.finish.completion_tokens, outcome.finish.cost) == (3, 0.002)


async def test_content_may_be_a_list_of_typed_parts(scripted, provider_for):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
        {"type": "text", "text": "A"},
    ]
    scripted.respond(200, choice({"content": parts}, "stop").encode(), SSE)
    assert (await ask(provider_for(scripted)))[:2] == ("A", "hm")


def split(pieces):
    splitter = ThinkSplitter()
    deltas = [*map(splitter.feed, pieces), splitter.flush()]
    return "".join(delta.text for delta in deltas), "".join(delta.reasoning for delta in deltas)


@pytest.mark.parametrize(
    ("whole", "expected"),
    [
        ("\n<think>a < b </th</think>\n\nYes.", ("Yes.", "a < b </th")),
        ("Use a <think> tag.</think>", ("Use a <think> tag.</think>", "")),
        ("<think>never closed <", ("", "never closed <")),
        ("<thin", ("<thin", "")),
        ("<table>", ("<table>", "")),
        ("\n    indented code", ("    indented code", "")),
    ],
)
@given(st.data())
def test_think_tags_are_split_wherever_the_stream_is_cut(whole, expected, choices):
    cuts = sorted(choices.draw(st.sets(st.integers(0, len(whole)))))
    assert split(whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)) == expected
