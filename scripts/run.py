"""Set up whatever is missing, and start wikichat: python3 scripts/run.py [wikichat's arguments]"""

import os
import subprocess
import sys

sys.path.insert(0, os.path.dirname(sys.path[0]))

from scripts.environment import prepare, program

if __name__ == "__main__":
    prepare(for_tests=False)
    command = [str(program("wikichat")), *sys.argv[1:]]
    if os.name == "nt":  # Windows cannot replace a process.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
