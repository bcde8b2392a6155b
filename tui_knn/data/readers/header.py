"""Finding where a table begins: below any titles and comments, and perhaps a header."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tui_knn.data.cells import clean, is_number, is_word
from tui_knn.data.limits import check_size
from tui_knn.data.names import name_key, says_class
from tui_knn.data.readers.dialect import usual_width
from tui_knn.data.readers.profile import Cells, Profile
from tui_knn.data.readers.shape import Shape, is_blank, is_marked, is_sure_comment, uncommented
from tui_knn.data.table import Heading, Remarks, Request, Row, no_rows
from tui_knn.errors import InputError
from tui_knn.phrases import counted


@dataclass(frozen=True)
class Top:
    """What the first rows say about a table."""

    headings: list[Heading]
    shape: Shape
    start: int  # the line at which data may begin
    description: str


def read_top(rows: Sequence[Row], request: Request, *, spaced: bool = False) -> Top:
    """`rows` are the file's first. Where cells are `spaced`, any sentence looks like a row."""
    rows = [row for row in rows if not is_blank(row.cells)]
    sample = [row for row in rows if not is_sure_comment(row.cells[0])]
    if not sample:
        raise no_rows(request.source)
    width = usual_width(sample)
    check_size(0, width, request.source.name)
    profile = Profile(
        [row.cells for row in sample if len(row.cells) == width], request.source.report
    )
    shape = Shape(Remarks(request.source.name), width, profile=profile)
    header, start = _Finder(request, shape, profile, spaced).find(rows)

    given = header.cells if header else []
    names = [""] * (width - len(given)) + [" ".join(clean(cell).split()) for cell in given]
    columns = list(zip(names, *profile.rows, strict=True))
    spare = next((n for n, column in enumerate(reversed(columns)) if not is_blank(column)), 0)
    description = f"header on line {header.line}" if header else "no header"
    return Top(
        list(map(Heading, names)), replace(shape, spare=spare, header=given), start, description
    )


@dataclass(frozen=True)
class _Finder:
    request: Request
    shape: Shape
    profile: Profile
    spaced: bool

    def find(self, rows: Sequence[Row]) -> tuple[Row | None, int]:
        """The header, if there is one, and the line at which data may begin."""
        above: list[Row] = []  # titles and comments
        headers: list[Row] = []  # names, and a title or units of the same width
        start = rows[-1].line + 1
        for place, row in enumerate(rows):
            cells = self._at_width(row.cells)
            if self._is_header(cells, first=not headers):
                headers.append(Row(row.line, cells))
            elif self.shape.is_comment(row) or (not headers and self._is_title(rows[place:])):
                above.append(row)
            else:
                start = row.line
                break
        header = max(reversed(headers), key=self._merit, default=None)
        if not header and above and self._told is not False:
            header = self._irregular_header(above[-1])

        for row in headers:
            if row is not header:
                self.shape.remarks.skip(row.line, "text beside the header")
        for line, cells in above:
            doubtful = self._is_like_data(cells) or (not header and sum(map(bool, cells)) > 1)
            if doubtful and not is_marked(cells):
                self.shape.remarks.skip(line, "taken for a title, as it does not fit the table")
        return header, start

    @property
    def _told(self) -> bool | None:
        """--header is for the training file, whose names show whether the test file has them."""
        told = self.request.options.header
        return None if told and self.request.training else told

    def _at_width(self, cells: list[str]) -> list[str]:
        """The row at the table's width, if it differs only by empty cells at the end."""
        width = self.shape.width
        if is_blank(cells[width:]) and all(is_blank(r[len(cells) :]) for r in self.profile.rows):
            return (cells + [""] * width)[:width]
        return cells

    def _is_header(self, cells: Cells, first: bool) -> bool:
        profile = self.profile
        if self._told is False or len(cells) != self.shape.width or profile.is_lone_word(cells):
            return False
        if is_marked(cells) and (self.spaced or cells[0].strip() != "#"):  # a column may be "#"
            return False
        if first and (self._told or self._repeats_training(cells)):
            return True
        data, text = profile.signs_of_data(cells), profile.signs_of_text(cells)
        if not first:
            return (text > 1 or not "".join(cells).strip("-=:+ ")) and not data  # units, or a rule
        named = any(_is_telling(cells[column]) for column in profile.new_words(cells))
        if (text > 1 or named) and not data:
            return True
        if self.request.training:
            likely = text > max(data, 1)
        else:
            likely = text > data or self._stands_apart(cells, named)
        if likely:
            self.shape.remarks.add("the first row is read as names. --no-header makes it data.")
        return likely

    def _stands_apart(self, cells: Cells, named: bool) -> bool:
        """Whether a first row that has something in common with the rest is names all the same."""
        if named or self.profile.is_new_among_words(cells) or self.profile.counts_columns(cells):
            return True
        if self.profile.may_be_numeric_names(cells):
            raise InputError(
                f"{self.request.source.name}: the first row is unlike the rest, and could be "
                "names or data. Pass --header or --no-header."
            )
        return False

    def _repeats_training(self, cells: Cells) -> bool:
        known = set(map(name_key, self.request.known_names))
        matches = [cell for cell in cells if name_key(clean(cell)) in known] if known else []
        most = 2 * len(matches) > len(cells)
        return most and (any(map(is_word, matches)) or len(matches) >= len(known) - 1)

    def _merit(self, header: Row) -> tuple[bool, int]:
        """Of a title, names and units, the names are the most varied."""
        named = says_class(header.cells[-1]) or self._repeats_training(header.cells)
        return named, len({cell for cell in header.cells if cell.strip()})

    def _is_title(self, rows: Sequence[Row]) -> bool:
        """Whether the first of these rows is one."""
        cells, width = rows[0].cells, self.shape.width
        if self.profile.is_lone_word(cells):
            return True
        if len(cells) != width and not self._is_like_data(cells):
            return True
        # Facts such as "Year, 2024" may stand over a row that is plainly a header.
        full = (r for r in rows if len(r.cells) == width and 2 * sum(map(bool, r.cells)) > width)
        below = next(full, rows[0])
        plainly = max(sum(self.profile.numeric), 2)
        return below is not rows[0] and self.profile.signs_of_text(below.cells) == plainly

    def _is_like_data(self, cells: Cells) -> bool:
        mostly_numbers = 2 * sum(map(is_number, cells)) > len(cells)
        return mostly_numbers or (
            not self.profile.is_lone_word(cells) and bool(self.profile.signs_of_data(cells[:1]))
        )

    def _irregular_header(self, last: Row) -> Row | None:
        """The line above the data, if it is a header in a comment or one without row names."""
        cells, width = last.cells, self.shape.width
        if is_marked(cells):
            cells = uncommented(cells, width)
            if len(cells) != width or self.profile.signs_of_data(cells) or not cells[-1].strip():
                return None
            sure = self._told or self._repeats_training(cells) or says_class(cells[-1])
            return Row(last.line, cells) if sure or not self.spaced else None
        if len(cells) == width - 1 and (
            self._repeats_training(cells) or self.profile.has_row_names()
        ):
            return last
        named = not self.spaced and len(cells) > 1 and any(map(_is_telling, cells))
        if len(cells) != width and (named or self._told):
            raise InputError(
                f"{self.request.source.at(last.line)} has {counted(len(cells), 'name')}, but the "
                f"rows below have {counted(width, 'value')}. Give each column one name, and put "
                "quotes round any cell that holds the delimiter."
            )
        return None


def _is_telling(name: str) -> bool:
    return says_class(name) or name_key(name) == "id"
