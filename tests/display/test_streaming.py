import pytest

from tests.display.reading import words
from tests.support.offline_page import OfflinePage
from wikichat.formats.display import BlockWriter
from wikichat.ui.markdown import MarkdownView
from wikichat.ui.markdown_table import CELL_GAP, column_widths

CHARACTERS_IN_A_TOKEN = 4.5
SENTENCE = "The tide turns twice in each **lunar** day, as [[Tides]] explains at length. "
REPLIES = {
    "one paragraph": SENTENCE * 39,
    "paragraphs": (SENTENCE * 5 + "\n\n") * 8,
    "list": "".join(f"{number}. {SENTENCE * 2}\n" for number in range(1, 20)),
    "code": "```python\n" + "height = amplitude * cos(speed * time)\n" * 72 + "```",
    "table": "| Port | Range | Note |\n|---|--:|---|\n"
    + "| Avonmouth | 14 m | A funnel that is close to resonance with the sea |\n" * 28,
}


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
async def test_a_reply_of_500_tokens_costs_under_50_kb_even_if_each_is_painted(renderer, reply):
    reply = reply[: int(500 * CHARACTERS_IN_A_TOKEN)]
    client = OfflinePage()
    view, stream = MarkdownView([], print, 700), renderer.stream()
    client.page.add(view)
    client.sent = 0
    for step in range(1, 501):
        view.show(stream.blocks(reply[: len(reply) * step // 500]))
    view.show(renderer.blocks(reply))
    assert len(reply) < client.sent < 50_000


def test_a_long_reply_is_not_parsed_again_from_its_top(renderer, monkeypatch):
    parsed, parse = [], BlockWriter.blocks
    monkeypatch.setattr(
        BlockWriter,
        "blocks",
        lambda self, text, **options: parsed.append(len(text)) or parse(self, text, **options),
    )
    reply, stream = (SENTENCE + "\n\n") * 200, renderer.stream()
    for end in range(0, len(reply), 40):
        stream.blocks(reply[:end])
    assert max(parsed) < 4 * len(SENTENCE)


@pytest.mark.parametrize("step", [1, 7])
def test_a_stream_settles_on_what_the_whole_text_gives(renderer, step):
    reply = "Intro\n===\n\n1. a\n\n2. b\n   more\n\n```\nx\n\ny\n```\n"
    reply += "Text\n$$\na\n+ b\n$$\n|a|b|\n|-|-|\n|1|2|\n\n> q\n> r\n\nThe end"
    stream = renderer.stream()
    for end in range(0, len(reply) - 1, step):
        stream.blocks(reply[:end])
    streamed, whole = stream.blocks(reply), renderer.blocks(reply)
    assert words(streamed) == words(whole)
    assert [block[:3] for block in streamed if block.kind != "prose"] == [
        block[:3] for block in whole if block.kind != "prose"
    ]


def test_a_stream_whose_text_is_replaced_starts_over(renderer):
    stream = renderer.stream()
    stream.blocks("First\n\nSecond one\n\nThird one")
    assert words(stream.blocks("Other")) == "Other"


def test_columns_share_the_room_but_never_break_a_word():
    narrow, wide = column_widths([(4, 4), (9, 200)], 700)
    assert narrow < 60 and narrow + wide + CELL_GAP == pytest.approx(700)
    assert min(column_widths([(14, 14)] * 6, 350)) > 14 * 8


@pytest.mark.parametrize("so_far", ["See [[", "See [[Tid", "See [[Tides]"])
def test_a_link_being_written_waits_until_it_is_whole(renderer, so_far):
    assert words(renderer.stream().blocks(so_far)) == "See"
