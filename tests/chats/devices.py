"""A device with one vault, and the things that people do on it."""

import shutil
import subprocess

from wikichat.model.chat import new_chat
from wikichat.model.editing import add_message
from wikichat.model.tree import new_message
from wikichat.store.chats import ChatStore
from wikichat.store.checkpoints import Checkpoints
from wikichat.store.vault import Vault

CURRENT = object()


def said(chat, text, parent=CURRENT):
    """The chat with one more message, from whoever's turn it is."""
    parent = chat.thread.current_node if parent is CURRENT else parent
    role = "assistant" if parent and chat.nodes[parent].role == "user" else "user"
    return add_message(chat, new_message(parent, role, text))


def chat_of(*texts, title="Tides"):
    chat = new_chat(title)
    for text in texts:
        chat = said(chat, text)
    return chat


def texts(chat):
    return sorted(node.text for node in chat.nodes.values())


def path(chat):
    return [node.text for node in chat.path]


def node_with(chat, text):
    [node] = [node for node in chat.nodes.values() if node.text == text]
    return node


def branches(chat):
    """The texts from the root to each leaf."""

    def up_to(node):
        return [*(up_to(chat.nodes[node.parent]) if node.parent else []), node.text]

    return sorted(up_to(node) for node in chat.nodes.values() if node.id not in chat.children)


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=check, capture_output=True)


class Device:
    def __init__(self, folder):
        (folder / "vault").mkdir(parents=True, exist_ok=True)
        self.vault = Vault(folder / "vault", folder / "device")
        self.root = self.vault.root
        self.chats = None
        self.restart()

    def restart(self):
        if self.chats:
            self.chats.close()
        self.chats, self.checkpoints = ChatStore(self.vault), Checkpoints(self.vault)
        self.chats.recover()
        self.checkpoints.recover(self.chats)
        self.chats.refresh()

    def start(self, *texts, title="Tides"):
        return self.chats.create(chat_of(*texts, title=title))

    def say(self, chat, *texts, parent=CURRENT):
        for text in texts:
            chat = self.chats.update(chat.id, lambda now, text=text, parent=parent: said(now, text, parent))
            parent = CURRENT
        return chat

    def file(self, chat):
        return self.root / self.chats.path_of(chat.id)

    def files(self):
        return sorted(self.vault.chats.rglob("*.md"))

    def edit(self, chat, old, new):
        file = self.file(chat)
        assert old.encode() in file.read_bytes()
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode(), 1))

    def put(self, name, content):
        file = self.vault.chats / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def receive(self, other):
        shutil.copytree(other.vault.chats, self.vault.chats, dirs_exist_ok=True)
        self.chats.refresh()

    def remembers(self, word):
        """Whether any byte of the device's own folder still spells this word."""
        return any(
            word.encode() in file.read_bytes() for file in self.vault.device.rglob("*") if file.is_file()
        )
