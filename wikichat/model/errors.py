"""The one family of errors that is shown to people."""


class WikichatError(Exception):
    """A failure in plain words: what happened and, where there is one, the next step."""

    def __init__(self, message: str, next_step: str = "") -> None:
        super().__init__(f"{message} {next_step}".strip())
        self.message = message
        self.next_step = next_step


class NotFoundError(WikichatError):
    """A chat, message, thread or page that was asked for does not exist."""


class CancelledError(WikichatError):
    """The user stopped a long job. Progress callbacks raise it to end the work."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")
