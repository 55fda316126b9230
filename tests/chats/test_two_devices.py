"""Two devices do anything, and sync in any order by any means. They converge, and lose no text silently."""

import os
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.chats.devices import Device, git
from wikichat.formats.chat_reader import read_chat
from wikichat.model.editing import delete_branch, restore_branch
from wikichat.model.threads import create_thread, select
from wikichat.model.tree import new_message

SIDES = st.sampled_from([0, 1])
PICKS = st.integers(0, 30)
WAYS = ["conflict copy", "git markers", "merged text", "last writer wins"]
WORD = re.compile(r"\bw\d+x\b")


class TwoDevices(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.devices = [Device(self.folder / name) for name in "ab"]
        self.count = 0
        self.promised = set()
        """Every word that a device has saved and no user has removed."""
        self.chat = self.devices[0].start(self.word(), self.word())
        self.devices[1].receive(self.devices[0])
        self.base = self.bytes(0)

    def word(self):
        self.count += 1
        self.promised.add(word := f"w{self.count}x")
        return word

    def bytes(self, side):
        return self.devices[side].file(self.chat).read_bytes()

    def load(self, side):
        return self.devices[side].chats.load(self.chat.id)

    def update(self, side, change):
        return self.devices[side].chats.update(self.chat.id, change)

    def pick(self, side, pick):
        choices = [*self.load(side).nodes, None]
        return choices[pick % len(choices)]

    def forgo(self, nodes):
        self.promised -= words_in(nodes)

    @rule(side=SIDES, long=st.booleans())
    def send(self, side, long):
        self.devices[side].say(
            self.chat, f"{self.word()}\n\nCommon ground.\n\n{self.word()}" if long else self.word()
        )

    @rule(side=SIDES, pick=PICKS)
    def branch(self, side, pick):
        self.devices[side].say(self.chat, self.word(), parent=self.pick(side, pick))

    @rule(side=SIDES, pick=PICKS)
    def switch(self, side, pick):
        self.update(side, lambda chat: select(chat, self.pick(side, pick)))

    @rule(side=SIDES, pick=PICKS)
    def name_a_thread(self, side, pick):
        self.update(side, lambda chat: create_thread(chat, f"Thread {pick}", self.pick(side, pick)))

    @rule(side=SIDES, pick=PICKS)
    def rename(self, side, pick):
        self.update(side, lambda chat: replace(chat, title=f"Title {pick}", tags=(f"t{pick % 3}",)))

    @rule(side=SIDES, pick=PICKS, undo=st.booleans())
    def delete(self, side, pick, undo):
        if node_id := self.pick(side, pick):
            before = self.load(side)
            after = self.update(side, lambda chat: delete_branch(chat, node_id))
            if undo:
                self.update(side, lambda chat: restore_branch(chat, before, node_id))
            else:
                self.forgo(node for node in before.nodes.values() if node.id not in after.nodes)

    @rule(side=SIDES, pick=PICKS, kind=st.sampled_from(["reword", "insert", "remove"]), saved=st.booleans())
    def edit_by_hand(self, side, pick, kind, saved):
        device = self.devices[side]
        chat = self.update(side, replace)
        if not chat.path:
            return
        node = chat.path[pick % len(chat.path)]
        block = f"## {node.role} [{node.label}]\n{node.text}\n\n"
        if block.encode() not in self.bytes(side):
            return
        if kind == "reword":
            device.edit(chat, block, f"{block.rstrip()} {self.word()}\n\n")
        elif kind == "insert":
            device.edit(chat, block, f"{block}## user [09:00]\n{self.word()}\n\n")
        else:
            device.edit(chat, block, "")
            self.forgo([node])
        device.chats.refresh()
        if saved:
            self.update(side, replace)

    @rule(side=SIDES)
    def crash_while_answering(self, side):
        device = self.devices[side]
        answer = new_message(self.load(side).thread.current_node, "assistant", self.word())
        device.checkpoints.save(self.chat.id, answer)
        device.checkpoints._held.pop(answer.id).close()  # What the system does for a dead process.
        device.restart()
        assert self.load(side).node(answer.id).status == "interrupted"

    @rule(side=SIDES)
    def restore(self, side):
        self.devices[side].chats.restore_dropped(self.chat.id)

    @rule(side=SIDES, way=st.sampled_from(WAYS), both=st.booleans())
    def sync(self, side, way, both):
        """The other device's file arrives on `side`. With `both`, the same result lands on each."""
        ours, theirs = self.bytes(side), self.bytes(1 - side)
        arrived = {"": theirs}
        if way == "conflict copy":
            arrived[".sync-conflict-20260102-153000-ABCDEFG"] = ours
        elif way != "last writer wins":
            for name, data in (("ours", ours), ("base", self.base), ("theirs", theirs)):
                (self.folder / name).write_bytes(data)
            union = ["--union"] * (way == "merged text")
            arrived[""] = git(
                self.folder, "merge-file", "-p", *union, "ours", "base", "theirs", check=False
            ).stdout
        for device in self.devices if both else [self.devices[side]]:
            file = device.file(self.chat)
            before = read_chat(file.read_bytes())
            for suffix, data in arrived.items():
                file.with_stem(file.stem + suffix).write_bytes(data)
            device.chats.refresh()
            after = read_chat(file.read_bytes())
            if after.seal == before.seal:  # Just what Undo in an editor does.
                self.promised -= words_in(before.typed) - words_in(after.chat.nodes.values())
        self.base = arrived[""] if both else theirs

    @invariant()
    def every_word_is_shown_or_on_offer(self):
        found = set()
        for device in self.devices:
            dropped = device.chats.dropped(self.chat.id)
            notice = device.chats.notice(self.chat.id)
            assert len(dropped) == (notice.dropped if notice else 0)
            assert len(device.files()) == 1
            found |= words_in([*device.chats.load(self.chat.id).nodes.values(), *dropped])
        assert self.promised <= found

    def converge(self):
        for side in (0, 1):
            self.restore(side)
            self.update(side, replace)
        for side in (0, 1):
            self.sync(side, "conflict copy", both=False)
        one, other = self.load(0), self.load(1)
        assert (one.nodes, one.children, one.path) == (other.nodes, other.children, other.path)
        assert (one.title, set(one.tags), set(one.threads)) == (
            other.title,
            set(other.tags),
            set(other.threads),
        )
        assert self.promised <= words_in(read_chat(self.bytes(0)).chat.nodes.values())
        for word in sorted(self.promised)[:3]:
            assert self.devices[0].chats.search(f'"{word}"')

    @rule()
    def come_home(self):
        self.converge()

    def teardown(self):
        try:
            self.converge()
        finally:
            for device in self.devices:
                device.chats.close()
            shutil.rmtree(self.folder)


def words_in(nodes):
    return {word for node in nodes for word in WORD.findall(node.text)}


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_devices_converge_and_lose_nothing(no_flushing):
    histories = int(os.environ.get("WIKICHAT_TEST_HISTORIES", "8"))
    run_state_machine_as_test(TwoDevices, settings=settings(max_examples=histories, stateful_step_count=30))
