"""The screen that turns a chat or a document into wiki pages."""
