"""Tools for running, testing and measuring the app. None of them ships."""
