"""Chat history that ChatGPT, Claude or Open WebUI exported, read as trees that can be continued."""
