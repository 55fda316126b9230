"""The TeX that Flet's client can draw."""

ARGUMENTS = dict.fromkeys(r"alpha pi , ; ! { } % $ cdot times approx sum int".split(), 0) | {
    "frac": 2,
    "sqrt": 1,
    "text": 1,
}
TEXT_COMMANDS = frozenset(["text", "textbf", "textit", "textrm", "textsf", "texttt", "textnormal"])
ENVIRONMENTS = frozenset(
    [
        "aligned",
        "array",
        "cases",
        "matrix",
        "bmatrix",
        "Bmatrix",
        "pmatrix",
        "vmatrix",
        "Vmatrix",
        "smallmatrix",
    ]
)
_NAMED_DELIMITERS = (
    r"\{ \} \| \langle \rangle \lfloor \rfloor \lceil \rceil \lvert \rvert \lVert \rVert \vert \Vert"
)
DELIMITERS = frozenset([*"()[]|./<>", *_NAMED_DELIMITERS.split()])
