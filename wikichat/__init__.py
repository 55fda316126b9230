"""Branching conversations with an LLM about your own markdown wiki."""
