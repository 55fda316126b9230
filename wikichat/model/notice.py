"""What the user should know after sync, or another program, has changed a chat."""

from typing import NamedTuple


class Notice(NamedTuple):
    chat: str
    title: str
    path: str
    news: str
    """What was done without asking, such as a merge. It needs only to be dismissed."""
    dropped: int
    """How many messages this device saved that the file no longer has. They wait for Restore or Discard."""

    @property
    def message(self) -> str:
        if not self.dropped:
            return self.news
        subject = "1 message that was" if self.dropped == 1 else f"{self.dropped} messages that were"
        return f"Sync or another program removed {subject} saved on this device."
