"""Everything that the benchmark measures, in the order of its table, with the goals."""

from enum import Enum

CPU = "ms"
"""Milliseconds of processor time."""
WALL = "ms elapsed"


class Row(Enum):
    """A goal holds for the standard workload. One that `grows` may be multiplied by a larger scale."""

    LIST = "Process start to the chat list (`wikichat list`)", 245, CPU, True
    LAUNCH = "Launch to a usable screen", None, WALL
    LAUNCH_CPU = "Of which the app's own process, to its first screen", None, CPU
    INDEX_PAGES = "First index, pages", 1_500, CPU, True
    INDEX_CHATS = "First index, all messages", 5_000, CPU, True
    IMPORT = "Import, all messages (`wikichat import`)", 5_000, CPU, True
    IMPORT_AGAIN = "Import the same export again", None, CPU
    EXPORT_SIZE = "Size of that export", None, "MB"
    IMPORT_MEMORY = "Peak memory of the import", 300, "MB"
    RESCAN = "Rescan, nothing changed", 60, CPU, True
    OPEN_COLD = "Open the long chat, store only: cold", 18, CPU
    OPEN_WARM = "Open the long chat, store only: once read", 2.8, CPU
    OPEN_ON_SCREEN = "Open the long chat, through to the screen", 100, CPU
    ADD_MESSAGE = "Add a message to the long chat", 7, CPU
    SEARCH_RARE = "Search chats, rare word", 0.4, CPU, True
    SEARCH_COMMON = "Search chats, common word", 11, CPU, True
    SEND_SHORT = "Send to first token, 20 messages", 40, CPU
    SEND_LONG = "Send to first token, long chat", 80, CPU
    SEND_SHORT_ON_SCREEN = "Send to first token on screen, 20 messages", 40, CPU
    SEND_LONG_ON_SCREEN = "Send to first token on screen, long chat", 80, CPU
    ASK_SHORT = "Process start to a saved answer (`wikichat ask`), 20 messages", None, CPU
    ASK_LONG = "Process start to a saved answer (`wikichat ask`), long chat", None, CPU
    PROMPT = "Prompt for one question", 40_000, "characters"
    SWITCH_BRANCH = "Switch a branch, through to the screen", 30, CPU
    STREAM = "Sent to the client for a 500-token reply", 50, "kB"
    MAP = "Map of a 2,000-node tree", 150, CPU
    OPEN_PAGE = "Open a page: read, render and find its backlinks", 30, CPU
    OPEN_PAGE_ON_SCREEN = "Open a page, through to the screen", 30, CPU
    PROMOTE = "Save an answer as a page", 50, CPU
    LONGEST_HANDLER = "Longest hold on the event loop", 50, CPU
    MEMORY = "Resident memory of the app after 500 sends", 150, "MB"

    def __init__(self, label: str, goal: float | None, unit: str, grows: bool = False) -> None:
        self.label = label
        self.goal = goal
        self.unit = unit
        self.grows = grows
