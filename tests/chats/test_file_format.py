import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.proofs.fuzz_chat_parser import ODD_LINES, fuzz
from tests.chats.devices import branches, chat_of, node_with, path, said, texts
from wikichat.formats.chat_file import ChatFile, write_chat
from wikichat.formats.chat_reader import Origin, UnavailableError, read_chat
from wikichat.formats.transcript import MAX_MESSAGES
from wikichat.model.editing import delete_branch, replace_message
from wikichat.model.threads import create_thread, select
from wikichat.model.tree import normalise, text_sum

PLAIN = """\
---
id: 0123
title: No
created: 2026-05-23T14:30:00Z
updated: 2026-05-23T15:12:00Z
pinned: true
tags: [oceans, moon]
---

## user [14:30:00]
Why two tides?

## assistant [14:30:15]
Two bulges.

    indented

→ saved to [[two-tides]]
"""


def written(chat):
    return write_chat(ChatFile(chat))[0].decode()


def read(text, **options):
    return read_chat(text.encode(), **options).chat


def labelled(*words):
    chat = chat_of(*words)
    return replace(chat, nodes={n.id: n._replace(label=f"10:00:0{i}") for i, n in enumerate(chat.path)})


@given(st.lists(st.lists(st.sampled_from(ODD_LINES) | st.text(), max_size=5).map("\n".join), max_size=4))
def test_any_text_round_trips_on_and_off_the_path(messages):
    chat = chat_of(*messages)
    for shown in (chat, select(chat, None)):
        assert read(written(shown)) == shown
    assert path(chat) == [normalise(text) for text in messages]


def test_each_text_is_stored_once_and_the_block_cannot_be_closed_early():
    chat = chat_of("Question", "Hidden --> answer 潮")
    text = written(said(chat, "Shown answer", chat.path[0].id))
    assert [text.count(part) for part in ("Question", "Hidden", "Shown answer", "-->", "潮")] == [1] * 5
    assert "message_count: 2\n" in text and text.endswith("-->\n")


def test_threads_visits_deletions_notes_and_unknown_fields_are_kept():
    chat = chat_of("Q", "A", "Q2")
    chat = replace_message(
        chat, chat.path[1]._replace(saved=("page",), status="truncated", details={"new": [1]})
    )
    chat = create_thread(delete_branch(chat, chat.path[2].id), "Kept", chat.path[1].id)
    for state in (chat, said(chat, "B", chat.path[0].id)):
        assert state.deleted and read(written(state)) == state
    assert "Q2" not in written(chat)


def test_a_file_with_no_tree_block_is_a_linear_chat_with_the_same_ids_everywhere():
    chat = read(PLAIN)
    assert (chat.id, chat.title, chat.pinned, chat.tags) == ("0123", "No", True, ("oceans", "moon"))
    assert path(chat) == ["Why two tides?", "Two bulges.\n\n    indented"]
    assert chat.path[1].saved == ("two-tides",)
    assert list(chat.nodes) == list(read(PLAIN.replace("bulges", "humps")).nodes)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("---\nid", "\ufeff---\nid"),
        ("---\nid", "\n\n---  \nid"),
        ("\n", "  \n"),
        ("## user", "## User"),
        (" [14:30", " \\[14:30"),
        ("title:", "Title:"),
        ("title: No", "title: Yes\ntitle: 'No'"),
        ("pinned: true", "pinned: Yes"),
        ("[oceans, moon]", "oceans, moon"),
        ("[oceans, moon]", '"#oceans #moon"'),
        ("[oceans, moon]", "\n  - oceans\n  - moon"),
        ("\n## user", "\n# A heading\n\n\n## user"),
        ("2026-05-23T15:12:00Z", "2026-05-23 15:12"),
        ("2026-05-23T15:12:00Z", "'2026-05-23T17:12:00.340+02:00'"),
        ("2026-05-23T15:12:00Z", "2026/5/23 15:12:00 UTC"),
        ("2026-05-23T15:12:00Z", "23.05.2026 15:12"),
        ("2026-05-23T15:12:00Z", "5/23/2026 3:12 PM"),
        ("2026-05-23T15:12:00Z", "Saturday, May 23rd, 2026 at 3:12 PM"),
        ("2026-05-23T15:12:00Z", "1779549120"),
    ],
)
def test_files_as_people_save_them_read_as_clean_ones_do(old, new):
    def gist(chat):
        messages = [(node.id, node.role, text_sum(node.text), node.saved) for node in chat.path]
        return chat.id, chat.title, chat.updated, chat.pinned, chat.tags, messages

    assert gist(read(PLAIN.replace(old, new))) == gist(read(PLAIN))


def test_a_date_that_could_be_two_days_is_reported_rather_than_guessed():
    file = read_chat(
        PLAIN.replace("2026-05-23T15:12:00Z", "01/02/2026").encode(), Origin(modified="2026-06-01T00:00:00Z")
    )
    assert file.chat.updated == "2026-06-01T00:00:00Z" and "01/02/2026" in file.warning


def test_without_front_matter_the_name_and_heading_stand_in():
    chat = read("# Moon notes\n\n## user [9:30]\nHello", origin=Origin("2026-05-23-1430-x.md"))
    assert (chat.title, chat.created, path(chat)) == ("Moon notes", "2026-05-23T14:30:00Z", ["Hello"])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_leaves_the_rest_of_the_top_byte_for_byte(newline):
    top = PLAIN.partition("## user")[0].replace(
        "pinned: true", "# mine\npinned: true  # why\ncontent:   {a: 1}"
    )
    top = "\ufeff" + top.replace("tags:", "folder: inbox\nmodel: m\nmessage_count: 2\ntags:") + "My  note\n\n"
    file = read_chat((top + "## user" + PLAIN.partition("## user")[2]).replace("\n", newline).encode())
    saved = write_chat(replace(file, chat=replace(file.chat, pinned=False)))[0].decode()
    assert saved.startswith(top.replace("pinned: true", "pinned: false").replace("\n", newline) + "## user")
    assert saved.count(newline) == saved.count("\n")


def test_a_typo_fixed_by_hand_is_an_edit():
    chat = chat_of("same", "same", "same", "same")
    edited = read(written(chat).replace("same", "fixed", 1))
    assert list(edited.nodes) == list(chat.nodes) and path(edited) == ["fixed", "same", "same", "same"]
    assert edited.path[0].was == (text_sum("same"),)


def test_a_changed_time_and_trimmed_spaces_are_not_edits():
    chat = labelled("Q  \nmore", "A")
    edited = read(written(chat).replace("Q  ", "Q").replace("[10:00:01]", "[11:30]"))
    assert list(edited.nodes) == list(chat.nodes) and not any(node.was for node in edited.path)


def test_a_block_that_was_moved_and_reworded_at_once_keeps_its_place():
    text = written(labelled("Q1", "A1", "Q2", "A2", "Q3", "A3"))
    second, third, tree = (text.index(mark) for mark in ("## user [10:00:02]", "## user [10:00:04]", "<!--"))
    edited = read(text[:second] + text[third:tree].replace("Q3", "Q3!") + text[second:third] + text[tree:])
    assert branches(edited) == [["Q1", "A1", "Q2", "A2", "Q3!", "A3"]]


def test_blocks_typed_by_hand_join_the_thread():
    text = written(labelled("Q", "A")).replace("## assistant", "## user [10:30]\nAlso\n\n## assistant")
    assert path(read(text + "\n## user [11:00]\nBelow the block\n")) == ["Q", "Also", "A", "Below the block"]


def test_a_block_removed_by_hand_is_deleted_and_its_children_move_up():
    chat = labelled("Q", "A", "Q2")
    chat = select(said(chat, "Other", chat.path[1].id), chat.path[2].id)
    edited = read(written(chat).replace("## assistant [10:00:01]\nA\n", ""))
    assert branches(edited) == [["Q", "Other"], ["Q", "Q2"]]
    assert edited.deleted == {node_with(chat, "A").id: (text_sum("A"),)}


def test_under_a_wrong_seal_nothing_counts_as_edited_or_deleted():
    chat = labelled("Q", "A", "Q2")
    text = re.sub('"seal":".*"', '"seal":"0"', written(chat)).replace("\nA\n", "\nGarbled\n")
    alone, helped = read(text), read(text, known=lambda: list(chat.nodes.values()))
    assert not alone.deleted and path(alone) == ["Q", "Garbled", "Q2"]
    assert branches(helped) == [["Q", "A", "Q2"], ["Q", "Garbled"]] and helped.path == chat.path


def test_the_block_may_stand_anywhere_or_twice():
    chat = chat_of("Q", "A")
    chat = said(chat, "B", chat.path[0].id)
    text, _, rest = written(chat).partition("<!--")
    moved = text.replace("## assistant", f"<!--{rest}\n## assistant")
    for variant in (moved, f"{moved}<!--{rest}", moved.replace("-->\n", "")):
        assert read(variant).nodes == chat.nodes


def test_a_broken_tree_still_opens_and_keeps_what_it_cannot_read():
    records = [("a", "b"), ("b", "a"), ("c", "nowhere"), ("c", "nowhere")]
    lines = [json.dumps({"id": key, "parent": up, "role": "user", "text": key}) for key, up in records]
    block = "\n".join([*lines, '{"thread":"t","current":"gone"}', '{"text":"cut sho', '{"future":1}'])
    file = read_chat(f"{PLAIN}\n<!-- wikichat:tree 1\n{block}\n-->\n".encode())
    assert {"a", "b", "c"} < set(texts(file.chat)) and len(file.chat.path) == 2
    assert "cut sho" in file.warning
    assert b'\n{"future":1}\n{"text":"cut sho\n' in write_chat(file)[0]


def test_a_message_about_git_conflicts_is_not_one():
    example = "```\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n```"
    assert path(read(PLAIN.replace("Why two tides?", example)))[0] == example


@pytest.mark.parametrize(
    ("text", "why"),
    [(PLAIN.replace("No", "a: b"), "line 3"), (PLAIN + "<!-- wikichat:tree 2\n-->\n", "newer version")],
)
def test_what_cannot_be_saved_safely_opens_read_only(text, why):
    chat = read(text)
    assert why in chat.read_only and chat.id == "0123" and len(chat.path) == 2


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\r\n",
        b"\0" * 99,
        b"---\nid: cut",
        "é".encode("latin-1"),
        b"## user [1:00]\n" * (MAX_MESSAGES + 1),
    ],
    ids=["empty", "blank", "zeroes", "cut short", "not UTF-8", "too many messages"],
)
def test_unreadable_never_means_no_messages(data):
    with pytest.raises(UnavailableError):
        read_chat(data)


def test_a_thread_of_any_depth_needs_no_recursion():
    assert len(read("## user [10:00]\nagain\n" * 3000).path) == 3000


def test_damaged_files_are_refused_or_read_saved_and_merged():
    outcomes = fuzz(seconds=60, seed=0, cases=1000)
    assert outcomes["read"] > outcomes["refused"] > 0
