"""What each user action does, shared by the app and the command line."""
