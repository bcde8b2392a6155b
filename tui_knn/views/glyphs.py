"""ASCII in place of every other character, for terminals that have nothing else."""

import unicodedata
from functools import cache

# A fact about the one terminal that this process has, so it is set once and not passed around.
ascii_only = False

_WORDS = {
    "√": "sqrt",
    "²": "^2",
    "Σ": "sum",
    "∞": "inf",
    "≠": "!=",
    "≥": ">=",
    "→": "->",
    "≈": "~=",
}
_LOOKALIKES = {
    "-": "−–─╴╸╌▁▔",
    "=": "━",
    "|": "│┃▏▎▍‖",
    "+": "╭╮╰╯┌┐└┘┤├┬┴┼✓",
    "#": "█▓▌▋▊▉■▐▀▂▃▄▅▆▇",
    ">": "▸›▶→",
    "<": "◂‹←",
    "^": "▲↑",
    "v": "▼↓",
    "o": "●",
    "&": "◆",
    "*": "★×",
    "O": "○",
    "A": "△",
    "H": "□",
    "%": "◇",
    "V": "▽",
    "$": "☆",
    "@": "◉",
    "x": "✗",
    ".": "·",
    ":": "░",
    ";": "▒",
    "~": "…",
    "l": "ł",
    "L": "Ł",
}
_CELLS = {character: plain for plain, group in _LOOKALIKES.items() for character in group}
_CELLS |= zip("αβγδεζηθλμξπστφψω", "abgdezhqlmkpstfyw", strict=True)


def spelled(text: str) -> str:
    """The text as this terminal can show it. Call this before measuring: it may grow."""
    if not ascii_only or text.isascii():
        return text
    text = text.replace(" · ", " | ").replace("√Σ", "√ Σ")
    return "".join(_WORDS.get(each) or lookalike(each) or ascii(each)[1:-1] for each in text)


@cache
def lookalike(character: str) -> str:
    """One ASCII character like this one, or none."""
    if "\u2800" <= character <= "\u28ff":  # the dots that curves are drawn with
        return "*"
    base = unicodedata.normalize("NFD", character)[0]
    return _CELLS.get(character) or (base if base.isascii() else "")
