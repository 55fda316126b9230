"""The records of a JSON file, one at a time, so that a file of any size fits in memory.

The standard decoder does the parsing. The streaming libraries need compiled code that phones do not have.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

CHUNK = 1_000_000
MAX_RECORD_CHARACTERS = 200_000_000

_SPACE = re.compile(r"[ \t\r\n]*")
_LONGEST_TOKEN = 40
"""A number, keyword or escape that ends nearer than this to the buffer's end may have been cut by it."""


class BadJsonError(ValueError):
    """Its text completes a sentence that starts with the file's name."""


def json_records(file: TextIO) -> Iterator[Any]:
    """The items of an array or of an object's `conversations` array, or else the object itself."""
    reader = _Reader(file)
    while opening := reader.peek():
        if opening == "[":
            yield from _items(reader)
        elif opening == "{":
            yield from _object(reader)
        else:
            raise BadJsonError("is not JSON")


def _items(reader: "_Reader") -> Iterator[Any]:
    for _ in reader.members("]"):
        yield reader.value()


def _object(reader: "_Reader") -> Iterator[Any]:
    fields = {}
    wraps_conversations = False
    for _ in reader.members("}"):
        key = str(reader.value())
        reader.expect(":")
        if key == "conversations" and reader.peek() == "[":
            wraps_conversations = True
            yield from _items(reader)
        else:
            fields[key] = reader.value()
    if not wraps_conversations:
        yield fields


class _Reader:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._decoder = json.JSONDecoder(strict=False)
        self._buffer = ""
        self._position = 0
        self._lines_passed = 0

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            self._position = space.end() if space else self._position
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise self._damage(self._position, at_end=not found)
        self._position += 1

    def members(self, closing: str) -> Iterator[None]:
        """Step into an array or object, and stop before each member for the caller to read it."""
        self._position += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self._position += 1

    def value(self) -> Any:
        self.peek()
        while True:
            near_end = len(self._buffer) - _LONGEST_TOKEN
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cut = error.pos > near_end or error.msg.startswith("Unterminated string")
                if not cut or not self._read_more():
                    raise self._damage(error.pos, at_end=cut) from None
            except RecursionError:
                raise BadJsonError("nests its values hundreds of levels deep") from None
            except ValueError:
                raise BadJsonError("holds a number with thousands of digits") from None
            else:
                if end <= near_end or not self._read_more():
                    self._position = end
                    return value

    def _read_more(self) -> bool:
        """Doubles what is unread, so that decoding a long record again and again stays linear."""
        unread = len(self._buffer) - self._position
        if unread >= MAX_RECORD_CHARACTERS:
            raise BadJsonError(f"holds a conversation over the limit of {MAX_RECORD_CHARACTERS // 10**6} MB")
        if more := self._file.read(min(max(CHUNK, unread), MAX_RECORD_CHARACTERS - unread)):
            self._lines_passed += self._buffer.count("\n", 0, self._position)
            self._buffer = self._buffer[self._position :] + more
            self._position = 0
        return bool(more)

    def _damage(self, position: int, *, at_end: bool) -> BadJsonError:
        line = self._lines_passed + self._buffer.count("\n", 0, position) + 1
        return BadJsonError(
            "is cut short or damaged at its end" if at_end else f"is damaged at line {line:,}"
        )
