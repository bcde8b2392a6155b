"""What a user can say about reading. Whatever is left unsaid is worked out from the file."""

from dataclasses import dataclass

from tui_knn.options import option


@dataclass(frozen=True)
class ReadOptions:
    """A column is a name, or a number from 1. Lists of them may hold ranges, such as 3-12."""

    label: str | None = option(None, "The class: a name, or a number from 1.", "COLUMN")
    group: str | None = option(None, "Test apart each value of it, such as a person.", "COLUMN")
    ignore: tuple[str, ...] = option((), "Columns to leave out, such as 1,3-5.", "COLUMNS")
    keep: tuple[str, ...] = option((), "Columns to use although they look like ids.", "COLUMNS")
    nominal: tuple[str, ...] = option((), "Columns to compare as words.", "COLUMNS")
    numeric: tuple[str, ...] = option((), "Columns to compare as numbers.", "COLUMNS")
    delimiter: str | None = option(None, "A character, or tab, space, comma, semicolon.", "MARK")
    decimal: str | None = option(None, "A point or a comma.", "MARK")
    header: bool | None = option(None, "Whether a row names the columns.", kind=bool)
    encoding: str | None = option(None, "Such as utf-8 or cp1250.", "NAME")
    sheet: str | None = option(None, "A sheet's name, or its number from 1.", "NAME")
    test_sheet: str | None = option(None, "The sheet that holds the test objects.", "NAME")
    merge: bool | None = option(None, "Whether Yes and yes are one value.", kind=bool)
    word: tuple[str, ...] = option((), "A value that only looks like a gap, such as NA.", "TEXT")


AS_FOUND = ReadOptions()
