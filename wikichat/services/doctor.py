"""Checks the vault, the index and the model, and says what to do about each thing that is wrong."""

import asyncio
import os
import shutil
from collections.abc import Callable

from wikichat.model.errors import WikichatError
from wikichat.model.health import Check
from wikichat.model.progress import Problem
from wikichat.model.settings import QUOTES
from wikichat.services.connections import Connections
from wikichat.services.models import Models
from wikichat.store.chats import ChatStore
from wikichat.store.checkpoints import Checkpoints
from wikichat.store.pages import PageStore
from wikichat.store.vault import Vault

LOW_SPACE_BYTES = 50_000_000
MODEL_SECONDS = 20


async def examine(chats: ChatStore, pages: PageStore, models: Models) -> list[Check]:
    """Rebuilds a damaged index on the way. It sends the model no text, and spends no tokens."""
    steps: dict[str, Callable[[], tuple[str, list[Problem]]]] = {
        "Vault": lambda: _vault(pages.vault, chats),
        "Index": lambda: _index(chats, pages),
        "Chats": lambda: _chats(chats),
        "Pages": lambda: _pages(pages),
    }
    checks = []
    for name, step in steps.items():
        try:
            summary, problems = await asyncio.to_thread(step)
        except WikichatError as error:
            summary, problems = "Could not be checked.", [Problem("", error.message, error.next_step)]
        checks.append(Check(name, summary, tuple(problems)))
    return [*checks, await _model(models)]


def _vault(vault: Vault, chats: ChatStore) -> tuple[str, list[Problem]]:
    problems = [
        Problem(vault.relative(folder), "This folder is read-only.", "Allow writing to it.")
        for folder in (vault.root, vault.wiki, vault.chats, *(vault.chats / name for name in chats.folders()))
        if folder.exists() and not os.access(folder, os.W_OK)
    ]
    if shutil.disk_usage(vault.root).free < LOW_SPACE_BYTES:
        problems.append(Problem("", "The disk is almost full.", "Free some space."))
    if vault.device.resolve().is_relative_to(vault.root):
        message = "This device’s index and settings are inside the vault, where sync can damage or leak them."
        problems.append(Problem("", message, "Point WIKICHAT_HOME at a folder outside it."))
    if waiting := Checkpoints(vault).stranded():
        step = "They are saved by themselves once their chats’ files can be written."
        problems.append(Problem("", f"Answers that are waiting to be saved: {waiting}.", step))
    return str(vault.root), problems


def _index(chats: ChatStore, pages: PageStore) -> tuple[str, list[Problem]]:
    sound = [chats.check_index(), pages.index.check()]
    return "Sound." if all(sound) else "It was damaged, and has been rebuilt from your files.", []


def _chats(chats: ChatStore) -> tuple[str, list[Problem]]:
    chats.refresh()
    dropped = [
        Problem(
            notice.path,
            notice.message,
            f"Open the chat and choose Restore or Discard, or run `wikichat doctor --restore {notice.chat}`.",
        )
        for notice in chats.notices()
        if notice.dropped
    ]
    problems = {problem.path: problem for problem in chats.evicted() + chats.problems()}
    return _count(sum(chats.folder_counts().values()), "chat"), [*problems.values(), *dropped]


def _pages(pages: PageStore) -> tuple[str, list[Problem]]:
    pages.refresh()
    return _count(len(pages.entries()), "page"), pages.problems()


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}."


async def _model(models: Models) -> Check:
    try:
        async with asyncio.timeout(MODEL_SECONDS):
            name = await asyncio.to_thread(models.default_model)
            if name == QUOTES:
                return Check("Model", "None is set up, so answers are quotes from your pages.")
            opened = await models.open(name)
            await Connections(models).test(opened.connection)
    except WikichatError as error:
        return Check("Model", "It cannot be used.", (Problem("", error.message, error.next_step),))
    except TimeoutError:
        problem = Problem(
            "", f"Its server did not answer in {MODEL_SECONDS} seconds.", "Check that it is running."
        )
        return Check("Model", "It cannot be used.", (problem,))
    guess = " (a guess: its server does not say)" if opened.window_is_guess else ""
    return Check("Model", f"{opened.model} is ready, with a context of {opened.window:,} tokens{guess}.")
