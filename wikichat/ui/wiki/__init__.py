"""The wiki's screens: browse, read, edit, history and health."""
