"""Plain values and the rules that change them. No files, SQL, network or screens."""
