"""The speed and memory benchmark: `python -m scripts.benchmark`."""
