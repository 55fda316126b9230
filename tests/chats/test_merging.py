import random
from dataclasses import replace

import pytest

from tests.chats.devices import branches, chat_of, node_with, path, said, texts
from wikichat.formats.chat_file import ChatFile, with_chat, write_chat
from wikichat.formats.chat_reader import read_chat
from wikichat.formats.merge import merge
from wikichat.model.editing import delete_branch, replace_message, restore_branch
from wikichat.model.threads import create_thread, delete_thread, select
from wikichat.model.tree import with_text

LATER = "2999-01-01T00:00:00Z"


def stored(file):
    return read_chat(write_chat(file if isinstance(file, ChatFile) else ChatFile(file))[0])


def merged(one, other):
    """Also checks that neither the order nor a second merge makes a difference."""
    one, other = stored(one), stored(other)
    result = stored(merge(one, other))
    for again in (merge(other, one), merge(result, one), merge(other, result), merge(result, result)):
        assert gist(again.chat) == gist(result.chat)
    return result.chat


def gist(chat):
    return chat.nodes, chat.children, chat.deleted, set(chat.threads), chat.path, chat.title, set(chat.tags)


def reworded(chat, old, new):
    return replace_message(chat, with_text(node_with(chat, old), new))


@pytest.fixture
def base():
    return chat_of("Q", "A")


def test_two_continuations_are_two_branches(base):
    assert branches(merged(said(base, "Left"), said(base, "Right"))) == [
        ["Q", "A", "Left"],
        ["Q", "A", "Right"],
    ]


def test_siblings_of_one_second_keep_their_order(base):
    chat = base
    for text in "BCDEF":
        chat = said(chat, text, base.path[0].id)
    result = merged(chat, base)
    assert [result.nodes[key].text for key in result.siblings(base.path[1].id)] == list("ABCDEF")


def test_a_later_version_wins_and_rival_versions_both_stay(base):
    assert texts(merged(reworded(base, "A", "A1"), base)) == ["A1", "Q"]
    assert branches(merged(reworded(base, "A", "A1"), reworded(base, "A", "A2"))) == [
        ["Q", "A1"],
        ["Q", "A2"],
    ]


def test_a_deletion_holds_unless_the_other_copy_has_something_new_there(base):
    deleted = delete_branch(base, base.path[0].id)
    assert texts(merged(deleted, base)) == []
    assert texts(merged(deleted, reworded(base, "A", "A1"))) == ["A1", "Q"]
    assert branches(merged(deleted, said(base, "New"))) == [["Q", "A", "New"]]


def test_an_undone_deletion_survives_the_copy_that_saw_only_the_deletion(base):
    deleted = delete_branch(base, base.path[1].id)
    undone = restore_branch(deleted, base, base.path[1].id)
    assert texts(merged(undone, deleted)) == ["A", "Q"]
    assert texts(merged(delete_branch(undone, base.path[1].id), undone)) == ["Q"]


def test_a_copy_that_lost_its_tree_block_adds_nothing_twice(base):
    bare = write_chat(ChatFile(said(base, "Only here")))[0].partition(b"<!--")[0]
    assert branches(merged(read_chat(bare), base)) == [["Q", "A", "Only here"]]


def test_thread_names_and_their_deletion_survive(base):
    named = create_thread(base, "Keep", base.path[1].id)
    moved = said(base, "On")
    moved = replace(moved, threads=(moved.thread._replace(updated=LATER),))
    result = merged(named, moved)
    assert result.find_thread("Keep").current_node == base.path[1].id and path(result) == ["Q", "A", "On"]
    assert not any(thread.name for thread in merged(delete_thread(named, "Keep"), named).threads)


def test_visits_of_both_copies_are_kept(base):
    one, other = (select(said(base, text), None) for text in ("Left", "Right"))
    assert {*one.visited, *other.visited} == set(merged(one, other).visited)


def test_settings_survive_a_copy_that_was_continued_later(base):
    base = replace(base, tags=("old", "kept"))
    changed = with_chat(ChatFile(base), replace(base, title="Renamed", pinned=True, tags=("kept", "new")), 1)
    result = merged(changed, replace(said(base, "On"), updated=LATER, tags=("old", "kept", "theirs")))
    assert (result.title, result.pinned, set(result.tags)) == ("Renamed", True, {"kept", "new", "theirs"})
    assert merged(changed, base).updated == base.updated


def test_what_a_person_added_above_the_messages_is_kept(base):
    older = write_chat(ChatFile(base))[0].replace(b"---\n\n", b"project:\n  - sea\n---\nMy note\n\n")
    saved = write_chat(merge(read_chat(older), stored(replace(base, updated=LATER))))[0]
    assert b"project:\n  - sea\n" in saved and b"My note\n" in saved and LATER.encode() in saved


@pytest.mark.parametrize("seed", range(4))
def test_any_two_histories_merge_alike_and_keep_every_live_text(seed):
    rng = random.Random(seed)

    def wander(chat, removed):
        for _ in range(rng.randrange(6)):
            node, word = rng.choice([None, *chat.nodes.values()]), f"w{rng.random()}"
            before = chat
            match node and rng.randrange(7):
                case 0:
                    chat = reworded(chat, node.text, word)
                case 1:
                    chat = delete_branch(chat, node.id)
                case 2:
                    chat = restore_branch(delete_branch(chat, node.id), chat, node.id)
                case 3:
                    chat = create_thread(chat, word, node.id)
                case _:
                    chat = said(chat, word, node and node.id)
            removed |= set(texts(before)) - set(texts(chat))
        return chat

    for _ in range(60):
        removed = set()
        base = wander(chat_of("Q", "A"), set())
        one, other = wander(base, removed), wander(base, removed)
        result = texts(merged(one, other))
        assert {*texts(one), *texts(other)} - removed <= set(result) and len(set(result)) == len(result)
