"""Pieces of messages."""

import unicodedata
from collections.abc import Iterable, Sequence


def shown(text: str, longest: int = 40) -> str:
    """A user's text, short and on one line."""
    text = "".join(c if c.isprintable() else " " for c in text[: longest + 1])
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def quoted(text: str) -> str:
    return f'"{shown(text)}"'


def object_name(name: str) -> str:
    """A name that is a number gets a #, so that it is not read as a value."""
    return f"#{name}" if name and not name.strip("-+.,0123456789") else name


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 10, last: str = "and") -> str:
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def on_lines(lines: Iterable[int]) -> str:
    ordered = sorted(lines)
    return f"line{'' if len(ordered) == 1 else 's'} {listed(ordered, 20)}"


def harmless(text: str) -> str:
    """The text with its control characters made visible."""
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable():
        return character
    return " " if unicodedata.category(character) == "Zs" else ascii(character)[1:-1]
