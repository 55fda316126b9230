"""Screen state and user actions, without Flet."""
