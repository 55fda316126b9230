"""The screens that show a chat as a tree."""
