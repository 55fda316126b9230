"""Where a built app starts, on a phone or a desktop."""

from wikichat.ui.launch import run_window

if __name__ == "__main__":
    run_window()
