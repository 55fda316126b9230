"""Asking a model for a whole reply that nobody watches being written."""

from contextlib import aclosing

from wikichat.llm.provider import Delta, Finish, Provider, Request


async def complete(provider: Provider, request: Request) -> tuple[str, Finish]:
    pieces, finish = [], Finish()
    async with aclosing(provider.stream(request)) as events:
        async for event in events:
            if isinstance(event, Delta):
                pieces.append(event.text)
            else:
                finish = event
    return "".join(pieces), finish
