"""Telling a model's thoughts from its answer where both arrive as text."""

from typing import Literal

from wikichat.llm.provider import Delta

OPEN, CLOSE = "<think>", "</think>"


class ThinkSplitter:
    """Moves a leading `<think>` block to the reasoning, however its tags are cut into pieces.

    Blank lines before the answer are dropped. A tag later in the answer is only text.
    """

    def __init__(self) -> None:
        self._state: Literal["start", "thinking", "after", "answer"] = "start"
        self._held = ""

    def feed(self, piece: str) -> Delta:
        if self._state == "answer":
            return Delta(piece)
        self._held += piece
        thought = ""
        if self._state == "start":
            start = self._held.lstrip()
            if start.startswith(OPEN):
                self._state, self._held = "thinking", start[len(OPEN) :]
            elif OPEN.startswith(start):
                return Delta()
        if self._state == "thinking":
            thought, closed, self._held = self._held.partition(CLOSE)
            if not closed:
                bracket = thought.rfind("<")
                if bracket >= 0 and CLOSE.startswith(thought[bracket:]):
                    thought, self._held = thought[:bracket], thought[bracket:]
                return Delta(reasoning=thought)
            self._state = "after"
        if not self._held.strip():
            return Delta(reasoning=thought)
        self._state = "answer"
        return Delta(self._held.lstrip("\r\n"), thought)

    def flush(self) -> Delta:
        """What was held back in case it was the start of a tag."""
        if self._state == "thinking":
            return Delta(reasoning=self._held)
        return Delta(self._held.strip()) if self._state == "start" else Delta()
