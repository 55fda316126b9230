from wikichat.cli.main import main

main(prog_name="wikichat")
