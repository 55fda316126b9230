"""The Flet views. They see only `controller` and `model`."""
