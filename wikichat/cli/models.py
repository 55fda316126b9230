"""Which model a command uses for a chat."""

from wikichat.llm.provider import ProviderError
from wikichat.model.settings import QUOTES
from wikichat.services.models import Models
from wikichat.services.overrides import variable


async def stand_in(models: Models, own: str) -> str | None:
    """WIKICHAT_MODEL, if the chat's `own` model is not on offer. A script cannot be asked which to use."""
    if own in ("", QUOTES) or not variable("MODEL"):
        return None
    try:
        await models.open(own)
    except ProviderError:
        return models.default_model()
    return None
