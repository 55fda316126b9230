from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.chats.devices import chat_of
from wikichat.model.editing import delete_branch
from wikichat.model.tree import new_message
from wikichat.store import chat_search


def found(device, query, **filters):
    return [hit.snippet for hit in device.chats.search(query, **filters)]


def test_every_branch_is_searched_and_the_match_is_marked(laptop):
    chat = laptop.start("Q", "Long ago. " * 40 + "The barnacles cling.")
    chat = laptop.say(chat, "Another answer", parent=chat.path[0].id)
    [hit] = laptop.chats.search("barnacle")
    assert (hit.chat, hit.role, hit.title) == (chat.id, "assistant", "Tides")
    assert hit.node in chat.nodes and hit.node not in [node.id for node in chat.path]
    assert [hit.snippet[start:end] for start, end in hit.spans] == ["barnacles"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("runs", "She was running"),
        ("runni", "She was running"),
        ("astron", "Astronomy"),
        ("creme brulee", "Crème brûlée"),
        ("crème", "cre\u0300me"),
        ("潮汐", "月亮引起潮汐现象"),
        ("コーヒー", "朝のコーヒーが好き"),
        ("바다", "바다에서 수영"),
        ('"spring tide"', "A spring tide"),
    ],
)
def test_forms_prefixes_accents_scripts_and_phrases(laptop, query, text):
    laptop.start(text, "A tide in spring", title="Chat")
    assert found(laptop, query) == [text]


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("елка", "Наша Ёлка", ["Ёлка"]),
        ("ёлка", "Наша елка", ["елка"]),
        ("strasse ende", "Große Straße zu Ende", ["Straße", "Ende"]),
        ("Straße", "STRASSE", ["STRASSE"]),
        ("lodz", "To Łódź", ["Łódź"]),
        ("oeuf", "Sœur, un œuf dur", ["œuf"]),
        ("καφες", "Ο καφές", ["καφές"]),
        ("🎉", "Passed🎉🥳", ["🎉"]),
        ("passed", "Passed🥳", ["Passed"]),
        ("passed🥳", "Passed 🥳", ["Passed", "🥳"]),
        ("👍🏻", "Fine 👍🏽", ["👍🏽"]),
        ("❤️", "I ❤ rye", ["❤"]),
        ("🇩🇪", "In 🇩🇪", ["🇩🇪"]),
        ("1.2.3 out", "v1.2.3 is out", ["v1.2.3", "out"]),
        ("v1.2", "Get 1.2", ["1", "2"]),
        ("“to running”", "Back to running", ["to", "running"]),
        ("„to running“", "Back to running", ["to", "running"]),
        ("« to running »", "Back to running", ["to", "running"]),
    ],
)
def test_other_spellings_emoji_and_quotes_are_found_and_marked(laptop, query, text, marked):
    laptop.start(text, "Running to 🇪🇸 🇩🇰 🔁 👎🏻 with v1.3.2 out", title="Chat")
    [hit] = laptop.chats.search(query)
    assert (hit.snippet, [text[start:end] for start, end in hit.spans]) == (text, marked)


def test_nothing_typed_is_a_syntax_error(laptop):
    laptop.start("NOT a (problem)")

    @given(
        st.lists(
            st.sampled_from([*"\"'*():^-+{}\0 %", "AND", "NEAR(", "text:", "a", "1.2", "“", "🏻", "\ud800"])
            | st.text()
        )
    )
    def search(parts):
        assert len(laptop.chats.search("".join(parts))) <= 1

    search()
    assert found(laptop, "NOT (problem") == ["NOT a (problem)"]


def test_titles_lead_and_do_not_repeat_a_message(laptop):
    laptop.start("Kelp, among many other things that grow in the sea", title="Plants")
    laptop.start("Kelp kelp", title="Seaweed")
    titled = laptop.start("Nothing of the kind", title="Kelp farming")
    hits = laptop.chats.search("kelp")
    assert [(hit.title, hit.role) for hit in hits] == [
        ("Kelp farming", None),
        ("Seaweed", "user"),
        ("Plants", "user"),
    ]
    laptop.say(titled, "Kelp after all")
    assert [hit.role for hit in laptop.chats.search("kelp")] == ["assistant", "user", "user"]


def test_the_best_of_thousands_of_matches_leads_however_old(laptop):
    laptop.start("Kelp kelp kelp", title="Old")
    chat = chat_of("Q", title="New")
    later = [new_message(chat.path[0].id, "assistant", f"Some kelp, number {n}") for n in range(3000)]
    laptop.chats.create(replace(chat, nodes={**chat.nodes, **{node.id: node for node in later}}))
    assert found(laptop, "kelp", limit=1) == ["Kelp kelp kelp"]


def test_filters_apply_before_the_limit(laptop, monkeypatch):
    monkeypatch.setattr(chat_search, "RANKED", 1)
    for month, folder in ((1, "archive"), (2, "inbox"), (3, "inbox")):
        chat = chat_of("Q", f"Kelp {month}")
        answer = chat.path[1]._replace(at=f"2026-0{month}-15T12:00:00Z", model=f"model-{month}")
        laptop.chats.create(replace(chat, folder=folder, nodes={**chat.nodes, answer.id: answer}))
    assert found(laptop, "kelp", limit=1) == ["Kelp 3"]
    assert found(laptop, "kelp", folder="Archive", limit=1) == ["Kelp 1"]
    assert found(laptop, "kelp", model="model-2") == ["Kelp 2"]
    day = clock_day("2026-02-15T12:00:00Z")
    assert found(laptop, "kelp", since=day, until=day) == ["Kelp 2"]
    assert len(found(laptop, "kelp", since=date.min, until=date.max)) == 3
    assert laptop.chats.models() == ["model-1", "model-2", "model-3"]


def clock_day(stamp):
    return datetime.fromisoformat(stamp).astimezone().date()


def test_chats_that_cite_a_page(laptop):
    chat = laptop.start("Q", "See [[sea/Tidal Force#Size|this]] and `[[Code]]`.")
    assert [entry.id for entry in laptop.chats.chats_citing(["tidal force.md", "x"])] == [chat.id]
    assert laptop.chats.chats_citing(["Code"]) == laptop.chats.chats_citing([]) == []
    laptop.chats.update(chat.id, lambda now: delete_branch(now, now.path[1].id))
    assert laptop.chats.chats_citing(["Tidal Force"]) == []


def test_of_too_many_matches_the_newest_are_ranked_whenever_they_were_imported(laptop, monkeypatch):
    monkeypatch.setattr(chat_search, "RANKED", 1)
    for year in (2024, 2026, 2023, 2025):
        chat = chat_of("Q", f"Kelp {year}")
        answer = chat.path[1]._replace(at=f"{year}-01-15T12:00:00Z")
        laptop.chats.create_many([replace(chat, nodes={**chat.nodes, answer.id: answer})])
    assert found(laptop, "kelp", limit=1) == ["Kelp 2026"]
