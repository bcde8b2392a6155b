"""Finding where a table begins: below any titles and comments, and perhaps a header."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from tui_knn.data.cells import clean, is_number, is_word, parse_number
from tui_knn.data.names import hints_id, name_key, says_class, says_id
from tui_knn.data.phrases import counted
from tui_knn.data.readers.dialect import usual_width
from tui_knn.data.readers.shape import (
    Profile,
    Shape,
    is_blank,
    is_marked,
    is_sure_comment,
    unmarked,
)
from tui_knn.data.table import Heading, Remarks, Request, Row
from tui_knn.errors import InputError


@dataclass(frozen=True)
class Top:
    """What the first rows say about a table."""

    headings: list[Heading]
    shape: Shape
    start: int  # the line at which data may begin
    description: str


def read_top(rows: Sequence[Row], request: Request, *, spaced: bool = False) -> Top:
    """`rows` are the file's first. Where cells are `spaced`, any sentence looks like a row."""
    remarks = Remarks(request.source.name)
    rows = [row for row in rows if not is_blank(row.cells)]
    sample = [row for row in rows if not is_sure_comment(row.cells[0])]
    if not sample:
        raise InputError(f"{remarks.source} has no rows of data. Add some, or choose another file.")
    width = usual_width(sample)
    profile = Profile([row.cells for row in sample if len(row.cells) == width])
    shape = Shape(remarks, width, profile=profile)
    header, start = _Finder(request, shape, profile, spaced).find(rows)

    names = [""] * width
    if header:
        names = (names + [" ".join(clean(cell).split()) for cell in header.cells])[-width:]
    columns = list(zip(names, *(row for row in profile.rows), strict=True))
    spare = next((n for n, column in enumerate(reversed(columns)) if not is_blank(column)), 0)
    shape = replace(shape, spare=spare, header=header.cells if header else ())
    description = f"header on line {header.line}" if header else "no header"
    return Top([Heading(name) for name in names], shape, start, description)


@dataclass(frozen=True)
class _Finder:
    request: Request
    shape: Shape
    profile: Profile
    spaced: bool

    def find(self, rows: Sequence[Row]) -> tuple[Row | None, int]:
        """The header, if there is one, and the line at which data may begin."""
        told = self.request.options.header
        if told and self.request.training:
            told = None  # the training file's names will show whether this one repeats them
        above: list[Row] = []
        headers: list[Row] = []
        start = rows[-1].line + 1
        for row in rows:
            cells = self._trimmed(row.cells)
            if self._is_header(cells, told, first=not headers):
                headers.append(Row(row.line, cells))
            elif self.shape.is_comment(row) or (not headers and self._is_title(row, rows)):
                above.append(row)
            else:
                start = row.line
                break
        if not headers and above and told is not False:
            headers = self._header_among(above[-1])
        header = max(reversed(headers), key=self._merit, default=None)
        self._note_skipped(header, headers, above)
        return header, start

    def _trimmed(self, cells: list[str]) -> list[str]:
        """The row at the table's width, if it differs only by empty cells at the end."""
        width = self.shape.width
        if is_blank(cells[width:]) and all(is_blank(r[len(cells) :]) for r in self.profile.rows):
            return (cells + [""] * width)[:width]
        return cells

    def _is_header(self, cells: list[str], told: bool | None, first: bool) -> bool:
        if told is False or len(cells) != self.shape.width or self._is_lone(cells):
            return False
        if is_marked(cells) and (self.spaced or unmarked(cells[0])):
            return False
        if first and (told or self._repeats_training(cells) or self._has_telling_name(cells)):
            return True
        data, text = self.profile.signs_of_data(cells), self.profile.signs_of_text(cells)
        if not first:
            return text > 1 and not data
        return text > data or (not self.request.training and self._stands_apart(cells))

    def _is_lone(self, cells: list[str]) -> bool:
        """One word in a wide row, as a spreadsheet saves a title."""
        filled = [cell for cell in cells if cell.strip()]
        return (
            len(filled) == 1 < len(cells)
            and is_word(filled[0])
            and not self.profile.signs_of_data(cells)
        )

    def _is_title(self, row: Row, rows: Sequence[Row]) -> bool:
        cells = row.cells
        if len(cells) == self.shape.width:
            return self._is_lone(cells) or self._tops_a_header(row, rows)
        numbers = sum(map(is_number, cells))
        like_data = self.profile.signs_of_data(cells[:1]) or 2 * numbers > len(cells)
        return not like_data or self._tops_a_header(row, rows)

    def _tops_a_header(self, row: Row, rows: Sequence[Row]) -> bool:
        """Whether a row such as "Year, 2024" stands with other odd rows over a plain header."""
        width = self.shape.width
        for line, cells in rows:
            if line >= row.line and len(cells) == width and 2 * sum(map(bool, cells)) > width:
                return line > row.line and self.profile.signs_of_text(cells) == max(
                    sum(self.profile.numeric), 2
                )
        return False

    def _repeats_training(self, cells: Sequence[str]) -> bool:
        known = set(map(name_key, self.request.known_names))
        matches = [cell for cell in cells if name_key(clean(cell)) in known]
        most = 2 * len(matches) > len(cells)
        return most and (any(map(is_word, matches)) or len(matches) >= len(known))

    def _has_telling_name(self, cells: Sequence[str]) -> bool:
        return any(
            (says_class(cell) or name_key(cell) == "id") and not self.profile.recurs(cells, column)
            for column, cell in enumerate(cells)
            if is_word(cell)
        ) and not all(self.profile.recurs(cells, c) for c in range(len(cells) - 1) or [0])

    def _stands_apart(self, cells: list[str]) -> bool:
        """Whether a first row with no words over numbers is a header all the same."""
        profile = self.profile
        if not any(profile.numeric):
            repeating = [c for c in range(len(cells)) if _repeats(profile.others(cells, c))]
            new = sum(not profile.recurs(cells, column) for column in repeating)
            apart = len(repeating) > 1 and new > (0.5 if len(profile.rows) > 10 else 0.99) * len(
                repeating
            )
        else:
            apart = self._counts_columns(cells)
            if not apart and self._may_be_numeric_names(cells):
                raise InputError(
                    f"{self.request.source.name}: the first row is unlike the rest, and could be "
                    "names or data. Pass --header or --no-header."
                )
        if apart:
            self.shape.remarks.add("the first row is read as names. --no-header makes it data.")
        return apart

    def _counts_columns(self, cells: list[str]) -> bool:
        """Whether it is 0, 1, 2, … as pandas names columns, and no row of data could be."""
        counts = [cell.strip() for cell in (cells if cells[0] else cells[1:])]
        if len(counts) < 3 or counts != [str(n) for n in range(len(counts))]:
            return False
        return len(self.profile.rows) > 2 and not self.profile.recurs(cells, len(cells) - 1)

    def _may_be_numeric_names(self, cells: list[str]) -> bool:
        """Years or wavelengths in even steps, beside words that no other row has."""
        profile = self.profile
        numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
        words = [column for column, cell in enumerate(cells) if is_word(cell)]
        steps = {round(b - a, 6) for a, b in pairwise(numbers)}
        return (
            len(profile.rows) > 10
            and len(steps) == 1
            and min(steps) > 0
            and any(_repeats(profile.others(cells, column)) for column in words)
            and not any(profile.recurs(cells, column) for column in range(len(cells)))
        )

    def _header_among(self, last: Row) -> list[Row]:
        """The line above the data, if it is a header in a comment or one without row names."""
        cells, width = last.cells, self.shape.width
        if is_marked(cells):
            cells = [unmarked(cells[0]), *cells[1:]]
            cells = cells[1:] if self.spaced and not cells[0] else cells
            sure = self.request.options.header or self._repeats_training(cells)
            fits = len(cells) == width and (sure or not self.spaced or says_class(cells[-1]))
            is_text = not self.profile.signs_of_data(cells) and not self._is_lone(cells)
            return [Row(last.line, cells)] if fits and is_text else []
        if len(cells) == width - 1 and (self._repeats_training(cells) or self._has_row_names()):
            return [last]
        named = not self.spaced and any(says_class(c) or says_id(c) or hints_id(c) for c in cells)
        if len(cells) != width and (self.request.options.header or (named and len(cells) > 1)):
            raise InputError(
                f"{self.request.source.at(last.line)} has {counted(len(cells), 'name')}, but the "
                f"rows below have {counted(width, 'value')}. Give each column one name, and put "
                "quotes round any cell that holds the delimiter."
            )
        return []

    def _has_row_names(self) -> bool:
        """Whether the first column could be the row names that R leaves out of its header."""
        firsts = [row[0].strip() for row in self.profile.rows]
        if len(set(firsts)) < len(firsts) or self.shape.width < 3:
            return False
        counting = firsts == [str(n + 1) for n in range(len(firsts))]
        many = len(firsts) >= 10 and all(first.isdigit() for first in firsts)
        return counting or many or (len(firsts) > 2 and not self.profile.numeric[0])

    def _merit(self, header: Row) -> tuple[bool, int]:
        """Of a title, names and units, the names are the most varied."""
        named = says_class(header.cells[-1]) or self._repeats_training(header.cells)
        return named, len({cell for cell in header.cells if cell.strip()})

    def _note_skipped(self, header: Row | None, headers: list[Row], above: list[Row]) -> None:
        for row in headers:
            if row is not header:
                self.shape.remarks.skip(row.line, "text beside the header")
        for row in above:
            if not is_marked(row.cells) and not header and sum(map(bool, row.cells)) > 1:
                self.shape.remarks.skip(row.line, "taken for a title, as it does not fit the table")


def _repeats(values: Sequence[str]) -> bool:
    return len(set(values)) < len(values) and 3 * len(set(values)) <= 2 * len(values)
