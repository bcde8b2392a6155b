"""What a user can say about reading. Whatever is left unsaid is worked out from the file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the option of that name. A column is a name, or a number from 1."""

    label: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    delimiter: str | None = None  # one character, or "tab", "space", "comma", "semicolon"
    decimal: str | None = None  # "." or ","
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
