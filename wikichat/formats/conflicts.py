"""The traces that sync tools leave when two devices change one file."""

import re

MAX_NESTING = 3

# Syncthing's; Dropbox's and Obsidian Sync's, in the user's language; ownCloud's.
_COPY_SUFFIX = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w+)?"
    r"| \((?=[^()]*(?:conflict|konflikt|conflit|конфликт|競合|冲突|衝突|충돌))"
    r"[^()]*\d{4}[^()]*(?:\(\d+\))?\)"
    r"|_conflict-\d{8}-\d{6}",
    re.IGNORECASE,
)
_MARKER = re.compile(r"(<{7}|>{7})(?: .*)?|(={7})|(\|{7}) [^|]+")
_STRUCTURE = ("## user [", "## assistant [", '{"')


def without_conflict_suffix(name: str) -> str:
    return _COPY_SUFFIX.sub("", name)


def without_markers(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _MARKER.fullmatch(line.rstrip()))


def conflict_sides(text: str, nesting: int = MAX_NESTING) -> list[str]:
    """The versions that git's conflict markers hold, or just the text if it has no complete set of them."""
    # One character is found many times quicker than seven.
    if not nesting or text.find("<<<<<<<", text.find("<")) < 0:
        return [text]
    lines = text.split("\n")
    ours: list[str] = []
    theirs: list[str] = []
    done = start = depth = 0
    dividers: list[int] = []
    base, fenced = 0, False
    for number, line in enumerate(lines):
        marker = _MARKER.fullmatch(line.rstrip())
        kind = line[0] if marker else ""
        if kind == "<":
            depth += 1
            if depth == 1:
                start, dividers, base = number, [], 0
        elif not depth:
            fenced = not line.startswith(_STRUCTURE) and fenced != line.lstrip().startswith(("```", "~~~"))
        elif kind == "=" and depth == 1:
            dividers.append(number)
        elif kind == "|" and depth == 1:
            base = base or number
        elif kind == ">":
            depth -= 1
            if depth or not dividers:
                continue
            if fenced and not any(inner.startswith(_STRUCTURE) for inner in lines[start:number]):
                continue  # A message that shows what a conflict looks like.
            # Seven equals signs can also underline a heading inside a message.
            divider = next((at for at in dividers if lines[at + 1].startswith(_STRUCTURE)), dividers[0])
            ours += lines[done:start] + lines[start + 1 : min(base or divider, divider)]
            theirs += lines[done:start] + lines[divider + 1 : number]
            done = number + 1
    if not done:
        return [text]
    sides = ("\n".join(side + lines[done:]) for side in (ours, theirs))
    return [inner for side in sides for inner in conflict_sides(side, nesting - 1)]
