"""Finding where a table begins: below any titles and comments, and perhaps a header."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tui_knn.data.cells import clean, is_blank, is_number, is_word
from tui_knn.data.infer.alignment import nameless_column, refuse_shifted
from tui_knn.data.infer.names import Says, name_key, says
from tui_knn.data.infer.profile import Cells, Profile
from tui_knn.data.infer.signs import weigh
from tui_knn.data.limits import check_size
from tui_knn.data.parse.dialect import usual_width
from tui_knn.data.parse.records import Declaration, Origin, Record
from tui_knn.data.parse.shape import Shape, is_sure_comment
from tui_knn.data.parse.table import Request
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted

_PROSE = re.compile(
    r"(?i)\b(the|an|is|are|of|for|and|from|with|this|by|data|dataset|set|file|training|train|test"
    r"|system|treningow[ye]|testow[ye]|dane|zbiór|jest|dla|plik"
    r"|der|die|das|und|daten|les|des|los|datos|données)\b(?![_.])|[.:]$|: "
)
_AS_DATA = Advice("To read it as data", "header", False)


class Top(NamedTuple):
    """What the first rows say about a table."""

    declarations: list[Declaration]
    shape: Shape
    start: int  # the line at which data may begin
    description: str
    header: Record | None = None  # the row of names, if it stands as they are read


def read_top(rows: Sequence[Record], origin: Origin, request: Request, spaced: bool = False) -> Top:
    """`rows` are the file's first. Where cells are `spaced`, any sentence looks like a row."""
    rows = [row for row in rows if not is_blank(row.cells)]
    if not (sample := [row for row in rows if not is_sure_comment(row.cells[0])]):
        raise origin.no_rows()
    width = usual_width(sample)
    check_size(0, width, origin.name)
    shape, fitting = Shape(origin, width), [row.cells for row in sample if len(row.cells) == width]
    if (
        len(fitting) > 1
        and shape.is_marked(fitting[0])
        and not any(map(shape.is_marked, fitting[1:]))
    ):
        del fitting[0]  # a header, if anything
    profile = Profile(fitting, origin.report)
    finder = _Finder(request, shape, profile, spaced)
    header, start = finder.find(rows)

    given = header.cells if header else []
    names = [" ".join(clean(cell).split()) for cell in given] or [""] * width
    columns = list(zip(names, *profile.rows, strict=True))
    shape = replace(
        shape,
        spare=next((n for n, column in enumerate(reversed(columns)) if not is_blank(column)), 0),
        header=given,
        is_comment=finder.is_comment,
        worded={column for column, numeric in enumerate(profile.numeric) if not numeric},
    )
    description = f"header on line {header.line}" if header else "no header"
    plain = header if header in rows else None
    return Top(list(map(Declaration, names)), shape, start, description, plain)


class _Finder:
    def __init__(self, request: Request, shape: Shape, profile: Profile, spaced: bool) -> None:
        self.shape, self.profile, self.spaced = shape, profile, spaced
        self.origin, self.width, self.training = shape.origin, shape.width, request.training
        theirs = self.training.series if self.training else []
        self.known = {name_key(series.name) for series in theirs if series.name}
        # The option is for the training file, whose names show whether the test file has them.
        self.told = None if request.options.header and self.training else request.options.header

    def find(self, rows: Sequence[Record]) -> tuple[Record | None, int]:
        """The header, if there is one, and the line at which data may begin."""
        above: list[Record] = []  # titles and comments
        headers: list[Record] = []  # names, and a title or units of the same width
        start = rows[-1].line + 1
        for place, row in enumerate(rows):
            cells = self._at_width(row.cells)
            if self._is_header(cells, first=not headers):
                headers.append(Record(row.line, cells))
            elif self.is_comment(row) or (not headers and self._is_title(rows[place:])):
                above.append(row)
            else:
                start = row.line
                break
        header = max(reversed(headers), key=self._merit, default=None)
        worded = [row for row in above if any(map(str.isalnum, "".join(row.cells)))]
        if not header and worded and self.told is not False:
            header = self._irregular_header(worded[-1])
        if header and not self.told:
            below = [cells for line, cells in rows if line >= start and len(cells) == self.width]
            refuse_shifted(header, Profile(below, self.origin.report), self.origin)

        for row in headers:
            if row is not header:
                self.origin.skip(row.line, "text beside the header")
        for line, cells in above:
            doubtful = self._is_like_data(cells) or (not header and sum(map(bool, cells)) > 1)
            if (
                doubtful
                and not self.shape.is_marked(cells)
                and not (header and header.line == line)
            ):
                self.origin.skip(line, "taken for a title, as it does not fit the table")
        return header, start

    def is_comment(self, row: Record) -> bool:
        """Whether a row is a comment. One that could be data is noted."""
        if not self.shape.is_marked(row.cells):
            return False
        bare, profile = self._uncommented(row.cells), self.profile
        data = len(bare) == self.width and profile.signs_of_data(bare)
        if not data or profile.signs_of_text(bare) > data:
            return True
        if profile.numeric[0] or profile.has(bare[0], 0) or is_sure_comment(row.cells[0]):
            self.origin.skip(row.line, "marked as a comment")
            return True
        return False

    def _uncommented(self, cells: Cells) -> list[str]:
        """The row without its comment mark, which spaces may have made a cell of its own."""
        first = cells[0].strip().lstrip("#%/").strip()
        return [first, *cells[1:]] if first or len(cells) <= self.width else list(cells[1:])

    def _at_width(self, cells: list[str]) -> list[str]:
        """The row at the table's width, if it differs only by empty cells at the end."""
        empty = map(self.profile.is_empty, range(len(cells), self.width))
        fits = is_blank(cells[self.width :]) and all(empty)
        return (cells + [""] * self.width)[: self.width] if fits else cells

    def _is_header(self, cells: Cells, first: bool) -> bool:
        profile = self.profile
        if self.told is False or len(cells) != self.width or profile.is_lone_word(cells):
            return False
        if self.shape.is_marked(cells) and (self.spaced or cells[0].strip() != "#"):
            return False  # a column may be called "#"
        data, text = profile.signs_of_data(cells), profile.signs_of_text(cells)
        if not first:
            return (text > 1 or not "".join(cells).strip("-=:+ ")) and not data  # units, or a rule
        named = any(_is_telling(cells[column]) for column in profile.new_words(cells))
        score = weigh(
            (9, "it is known to be names", self.told or self._repeats_training(cells)),
            (3, "a name is a class's or an id's", named),
            (3, "a name of training's stands over numbers", self._names_a_known_column(cells)),
            (2, "words stand over numbers", text > data),
            (2, "several do", text > max(data, 1)),
            (1, "nothing in it is like the rows below", not data),
            (2, "its words are new where others recur", profile.is_new_among_words(cells)),
            (2, "it counts the columns", profile.counts_columns(cells)),
        ).score
        likely = score >= (4 if self.training else 2)  # a test file may be a row or two
        if likely and score < (9 if data else 4):
            self.origin.note("the first row is read as names.", _AS_DATA)
        if not likely and not self.training and profile.may_be_numeric_names(cells):
            raise InputError(
                f"{self.origin.name}: the first row is unlike the rest, and may be names or data.",
                Advice("To read it as names", "header", True),
                _AS_DATA,
            )
        return likely

    def _repeats_training(self, cells: Cells) -> bool:
        matches = [c for c in cells if name_key(clean(c)) in self.known] if self.known else []
        most = 2 * len(matches) > len(cells)
        return most and (any(map(is_word, matches)) or len(matches) >= len(self.known) - 1)

    def _names_a_known_column(self, cells: Cells) -> bool:
        over_numbers = (
            cell for cell, numeric in zip(cells, self.profile.numeric, strict=True) if numeric
        )
        return (
            any(name_key(clean(c)) in self.known and is_word(c) for c in over_numbers)
            if self.known
            else False
        )

    def _merit(self, header: Record) -> tuple[bool, int]:
        """Of a title, names and units, the names are the most varied."""
        named = says(header.cells[-1]) & Says.CLASS or self._repeats_training(header.cells)
        return bool(named), len({cell for cell in header.cells if cell.strip()})

    def _is_title(self, rows: Sequence[Record]) -> bool:
        """Whether the first of these rows is one."""
        cells, width = rows[0].cells, self.width
        if self.profile.is_lone_word(cells):
            return True
        if len(cells) != width and (not self._is_like_data(cells) or self._repeats_training(cells)):
            return True
        # Facts such as "Year, 2024" may stand over a row that is plainly a header.
        full = (r for r in rows if len(r.cells) == width and 2 * sum(map(bool, r.cells)) > width)
        below = next(full, rows[0])
        plainly = max(sum(self.profile.numeric), 2)
        return below is not rows[0] and self.profile.signs_of_text(below.cells) == plainly

    def _is_like_data(self, cells: Cells) -> bool:
        if 2 * sum(map(is_number, cells)) > len(cells):
            return True
        return not self.profile.is_lone_word(cells) and bool(self.profile.signs_of_data(cells[:1]))

    def _irregular_header(self, last: Record) -> Record | None:
        """The line above the data, if it is a header in a comment or one that is a name short."""
        marked = self.shape.is_marked(last.cells)
        cells = self._uncommented(last.cells) if marked else last.cells
        known = self.told or self._repeats_training(cells)
        prose = _PROSE.search(" ".join(cells).strip())
        if marked:
            fits = len(cells) == self.width and not self.profile.signs_of_data(cells)
            sure = known or says(cells[-1]) & Says.CLASS or not (self.spaced and prose)
            return Record(last.line, cells) if fits and cells[-1].strip() and sure else None
        if len(cells) == self.width - 1:
            theirs = self.training.series if self.training and known else []
            if (place := nameless_column(cells, self.profile, theirs, self.spaced)) is not None:
                if place:  # row names get a note when they are left out
                    self.origin.note(f"the header has no name for column {place + 1}.")
                return Record(last.line, [*cells[:place], "", *cells[place:]])
        near = abs(len(cells) - self.width) == 1 and len(cells) > 2 and all(cells) and not prose
        named = not self.spaced and len(cells) > 1 and (near or any(map(_is_telling, cells)))
        if len(cells) != self.width and (known or named):
            raise InputError(
                f"{self.origin.at(last.line)}: the header has {counted(len(cells), 'name')}, but "
                f"the rows below have {counted(self.width, 'value')}. Give each column one name, "
                "and put quotes round any cell that holds the delimiter."
            )
        return None


def _is_telling(name: str) -> bool:
    return bool(says(name) & Says.CLASS) or name_key(name) == "id"
