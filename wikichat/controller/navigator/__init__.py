"""The branch navigator: what its map, list and comparison show, and what can be done from them."""
