import pytest

from wikichat.model import editing, threads
from wikichat.model.chat import new_chat
from wikichat.model.tree import MessageNode


def add(chat, node_id, parent, follow=True):
    role = "user" if node_id.startswith("q") else "assistant"
    return editing.add_message(chat, MessageNode(node_id, parent, role, node_id, "12:00:00"), follow=follow)


def path(chat):
    return [node.id for node in chat.path]


@pytest.fixture
def chat():
    """q1 - a1 - q2 - a2, then a second answer b1 to q1, which is current."""
    chat = new_chat("Tides")
    for node_id, parent in [("q1", None), ("a1", "q1"), ("q2", "a1"), ("a2", "q2"), ("b1", "q1")]:
        chat = add(chat, node_id, parent)
    return chat


def test_coming_back_to_a_branch_returns_to_where_it_was_left(chat):
    chat = threads.enter_branch(chat, "a1")
    assert path(chat) == ["q1", "a1", "q2", "a2"]
    chat = threads.select(add(chat, "b2", "q2"), "a2")
    chat = threads.enter_branch(threads.enter_branch(chat, "b1"), "a1")
    assert path(chat)[-1] == "a2"


def test_the_way_back_after_resuming_leads_to_the_place_left(chat):
    chat = threads.select(threads.select(chat, "a2"), "q1")
    assert threads.landing(chat, "q1", below=True) == "a2"


def test_a_name_stays_with_its_branch_and_grows_at_its_tip(chat):
    chat = threads.create_thread(chat, "Short  answer", "b1")
    chat = threads.enter_branch(chat, "a1")
    assert (chat.thread.name, chat.find_thread("short answer").current_node) == ("", "b1")
    chat = add(threads.enter_branch(chat, "b1"), "q3", "b1")
    assert (chat.thread.name, chat.thread.current_node) == ("Short answer", "q3")
    chat = add(chat, "q4", "b1")
    assert (chat.thread.name, chat.find_thread("Short answer").current_node) == ("", "q3")
    assert len(chat.threads) == 2


def test_a_thread_left_waiting_gets_its_answer_without_moving_the_user(chat):
    chat = add(threads.create_thread(chat, "Waiting", "b1"), "q3", "b1")
    chat = add(threads.select(chat, "a2"), "a3", "q3", follow=False)
    assert (path(chat)[-1], chat.find_thread("Waiting").current_node) == ("a2", "a3")


def test_deleting_a_thread_keeps_its_messages_and_the_place(chat):
    named = threads.create_thread(chat, "Gone", "a2")
    after = threads.delete_thread(named, "Gone")
    assert (after.nodes, path(after)) == (chat.nodes, path(named))
    assert named.thread.id in after.deleted and not any(thread.name for thread in after.threads)


def test_undoing_a_deletion_restores_order_names_and_place_and_keeps_what_came_since(chat):
    before = threads.create_thread(chat, "Long", "a2")
    deleted = editing.delete_branch(before, "a1")
    assert (list(deleted.nodes), path(deleted)) == (["q1", "b1"], ["q1", "b1"])
    restored = editing.restore_branch(add(deleted, "q3", "b1"), before, "a1")
    assert list(restored.nodes) == ["q1", "a1", "q2", "a2", "b1", "q3"]
    assert (restored.thread.name, path(restored)) == ("Long", path(before))
    assert not restored.deleted.keys() & restored.nodes.keys()


def test_a_position_at_an_unsaved_answer_is_saved_at_its_question(chat):
    on_screen = add(chat, "streaming", "q2")
    assert path(threads.with_position(chat, on_screen)) == ["q1", "a1", "q2"]
