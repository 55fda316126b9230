"""Sharing out a model's context window. Sizes are in tokens unless they say otherwise."""

from dataclasses import dataclass, replace

BYTES_PER_TOKEN = 3
"""English prose has about four. Counting bytes errs on the safe side in other scripts too."""
TURN_OVERHEAD = 6
"""What a chat template wraps around each message."""
HISTORY_SHARE = 0.7
MIN_PROMPT = 400
MAX_REPLY = 8_192
MAX_SUMMARY = 1_200
WIKI_CHARACTERS = 40_000
INDEX_CHARACTERS = 12_000


def size_of(text: str) -> int:
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) // BYTES_PER_TOKEN + 1


def clip(text: str, tokens: int) -> str:
    """The longest start of `text` that fits."""
    limit = max(tokens - 1, 0) * BYTES_PER_TOKEN
    return text[:limit].encode(errors="replace")[:limit].decode(errors="ignore")


def split(text: str, tokens: int) -> list[str]:
    """All of `text` in parts that fit, cut at a heading, paragraph, line or sentence where there is one."""
    parts = []
    start = 0
    while start < len(text):
        part = clip(text[start : start + tokens * BYTES_PER_TOKEN], tokens) or text[start]
        if start + len(part) < len(text):
            for mark, kept in (("\n#", 1), ("\n\n", 2), ("\n", 1), (". ", 2), ("。", 1), (" ", 1)):
                if (cut := part.rfind(mark, len(part) * 2 // 3)) > 0:
                    part = part[: cut + kept]
                    break
        parts.append(part)
        start += len(part)
    return parts


@dataclass(frozen=True)
class Budget:
    window: int
    scale: float = 1.0
    """How many of the server's tokens one of ours has turned out to be."""

    @property
    def reply(self) -> int:
        """Kept free for the answer."""
        return min(self.window // 8, MAX_REPLY)

    @property
    def prompt(self) -> int:
        return int((self.window - self.reply) / self.scale)

    @property
    def history(self) -> int:
        return int(self.window * HISTORY_SHARE / self.scale)

    @property
    def summary(self) -> int:
        return min(self.prompt // 8, MAX_SUMMARY)

    @property
    def index_characters(self) -> int:
        """Depends on the window alone, so that the start of the prompt is the same on every turn."""
        return min(self.window // 16 * BYTES_PER_TOKEN, INDEX_CHARACTERS)

    def reply_limit(self, prompt: int) -> int:
        return max(min(int(self.window / self.scale) - prompt, MAX_REPLY), int(self.reply / self.scale))

    def shrunk_from(self, refused: int) -> "Budget":
        """A budget for half of a prompt that the server refused. Its real window is unknown."""
        return replace(self, scale=self.scale * self.prompt / max(min(refused, self.prompt) // 2, MIN_PROMPT))
