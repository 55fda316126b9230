"""Finding messages, chats, pages and commands."""
