"""From a chat or a document to proposed pages: the source, what a model finds in it, and the changes."""
