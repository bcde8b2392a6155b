"""Where a table begins and ends: titles, comments and a header above it, and totals below."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise, takewhile

import numpy as np

from tui_knn.data.cells import clean, is_blank, is_number, is_word, name_key, parse_number, word_key
from tui_knn.data.files import Origin
from tui_knn.data.infer import says, weigh
from tui_knn.data.limits import check_size
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import Declaration, Record, Table
from tui_knn.data.text_rows import SURE_COMMENT, TextRows, TypedRows, is_marked, usual_width
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted

Cells = Sequence[str]

_SOME_ROWS = 10  # enough for a value that none of them has to be a surprise
_PROSE = (
    r"(?i)\b(the|an|is|are|of|for|and|from|with|this|by|data|dataset|set|file|training|train|test"
    r"|system|treningow[ye]|testow[ye]|dane|zbiór|jest|dla|plik"
    r"|der|die|das|und|daten|les|des|los|datos|données)\b(?![_.])|[.:]$|: "
)
_AS_DATA = Advice("To read it as data", "header", False)
_SUMS = {"total", "totals", "grand total", "sum", "suma", "razem", "ogółem"}
_MEANS = {"mean", "average", "avg", "średnia"}
_MOST_TOTALS = 5  # rows


class RowSample:
    """What a table's first rows hold, and how far one row is like them. It may be one of them."""

    def __init__(self, rows: Sequence[Cells], origin: Origin) -> None:
        self.rows, self.origin = rows, origin
        self._copies = Counter(map(tuple, rows))
        self._tallies: dict[int, Counter[str]] = {}
        self.numeric = []  # whether each column is mostly numbers, away from the top
        for column in zip(*rows[len(rows) // 2 :][-20:], strict=True):
            origin.report()  # a very wide table takes long enough to be cancelled
            self.numeric.append(sum(map(is_number, column)) > sum(map(is_word, column)))

    def column(self, place: int) -> list[str]:
        return [row[place].strip() for row in self.rows]

    def tally(self, column: int) -> Counter[str]:
        self.origin.report()
        if column not in self._tallies:
            cells = (row[column] for row in self.rows)
            self._tallies[column] = Counter(
                word_key(c) for c in cells if is_word(c) or is_number(c)
            )
        return self._tallies[column]

    def repeats(self, column: int) -> bool:
        """Whether the column's values recur, as those of a class do."""
        tally = self.tally(column)
        return 3 * (len(tally) - 1) <= 2 * (tally.total() - 1) and len(tally) < tally.total()

    def new_words(self, cells: Cells) -> list[int]:
        """The columns in which this row has a word that no different row has."""
        copies = self._copies[tuple(cells)]
        words = ((c, cell) for c, cell in enumerate(cells[: len(self.numeric)]) if is_word(cell))
        return [column for column, word in words if self._count(word, column) <= copies]

    def _count(self, word: str, column: int) -> int:
        if self.numeric[column]:  # spares reading all its numbers
            return self.column(column).count(word.strip())
        return self.tally(column)[word_key(word)]

    def signs_of_data(self, cells: Cells) -> int:
        """How many cells are numbers where numbers belong, or words seen in their column."""
        pairs = list(zip(cells, self.numeric, strict=False))
        fitting = sum(is_word(cell) or (numeric and is_number(cell)) for cell, numeric in pairs)
        return fitting - len(self.new_words(cells))

    def signs_of_text(self, cells: Cells) -> int:
        """How many cells are new words where numbers belong."""
        words = (cells[column] for column in self.new_words(cells) if self.numeric[column])
        return sum(any(map(str.isalnum, word)) for word in words)

    def is_lone_word(self, cells: Cells) -> bool:
        """Whether it is one word in a wide row, as a spreadsheet saves a title."""
        alone = sum(bool(cell.strip()) for cell in cells) == 1 and not cells[-1].strip()
        return alone and bool(self.new_words(cells))

    def is_new_among_words(self, cells: Cells) -> bool:
        """Whether, in a table with no numbers, it is new even where the values recur."""
        if any(self.numeric):
            return False
        repeating = set(filter(self.repeats, range(len(cells))))
        new = len(repeating.intersection(self.new_words(cells)))
        most = 2 * new > len(repeating) and len(self.rows) > _SOME_ROWS
        return new > 1 and (most or new == len(repeating))

    def counts_columns(self, cells: Cells) -> bool:
        """Whether it is 0, 1, 2, … as pandas names columns, and no other row ends like it."""
        counts = [cell.strip() for cell in (cells if cells[0] else cells[1:])]
        if min(len(counts), len(self.rows)) < 3 or counts != list(map(str, range(len(counts)))):
            return False
        return self.tally(len(cells) - 1)[counts[-1]] == 1

    def may_be_numeric_names(self, cells: Cells) -> bool:
        """Whether it is years or wavelengths in even steps, beside a word over a class."""
        numbers = {c: n for c, n in enumerate(map(parse_number, cells)) if n is not None}
        steps = {round(after - before, 6) for before, after in pairwise(numbers.values())}
        if len(self.rows) <= _SOME_ROWS or len(steps) != 1 or min(steps) <= 0:
            return False
        unique = all(self.tally(column)[word_key(cells[column])] == 1 for column in numbers)
        return unique and any(map(self.repeats, self.new_words(cells)))

    def is_empty(self, place: int) -> bool:
        return is_blank(self.column(place))

    def could_name_rows(self) -> bool:
        """Whether the first column is all different, and has no fractions."""
        firsts = self.column(0)
        return len(set(firsts)) == len(firsts) and not any(map(_is_fraction, firsts))

    def has_row_names(self, *, sure: bool) -> bool:
        """Whether the first column could be the row names that R leaves out of its header."""
        firsts = self.column(0)
        if not self.could_name_rows() or len(self.numeric) < 3:
            return False
        if not all(first.isdecimal() and len(first) < 10 for first in firsts):
            return len(firsts) > 2 and not self.numeric[0]
        numbers = list(map(int, firsts))
        counting = numbers[0] <= 1 and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
        sampled = len(firsts) >= _SOME_ROWS and (not sure or max(numbers) <= 20 * len(numbers))
        return counting or sampled


def _is_fraction(cell: str) -> bool:
    return bool((parse_number(cell) or 0) % 1)


class HeaderFinder(RowSample):
    """Tells the header from the titles, comments and data among a table's first rows."""

    def __init__(
        self, raw: TypedRows, rows: Sequence[Record], options: ReadOptions, training: Table | None
    ) -> None:
        self.records = [row for row in rows if not is_blank(row.cells)]
        judged = [row for row in self.records if not SURE_COMMENT.match(row.cells[0])]
        if not judged:
            raise raw.origin.no_rows()
        self.width = usual_width(judged)
        check_size(0, self.width, raw.origin.name)
        fitting = [row.cells for row in judged if len(row.cells) == self.width]
        if fitting[1:] and is_marked(fitting[0]) and not any(map(is_marked, fitting[1:])):
            del fitting[0]  # a header, if anything
        super().__init__(fitting, raw.origin)
        # The option is for the training file, whose names show whether the test file has them.
        self.told = None if options.header and training else options.header
        self.label, self.training = options.label, training.series if training else []
        self.known = {name_key(series.name) for series in self.training if series.name}
        # Between spaces, any sentence looks like a row.
        self.spaced = isinstance(raw, TextRows) and raw.dialect.spaced

    def settle(self, raw: TypedRows) -> str:
        """Give the table its names and its start. Returns where the header is."""
        header, raw.start = self._find(self.records)
        raw.names = header.cells if header else []
        raw.header = header if header in self.records else None
        names = [" ".join(clean(cell).split()) for cell in raw.names] or [""] * self.width
        raw.columns = list(map(Declaration, names))
        columns = reversed([*zip(names, *self.rows, strict=True)])
        raw.spare = next((count for count, column in enumerate(columns) if not is_blank(column)), 0)
        raw.worded = {column for column, numeric in enumerate(self.numeric) if not numeric}
        raw.is_comment, raw.heeds = self.is_comment, {*raw.heeds, "header"}
        return f"header on line {header.line}" if header else "no header"

    def _find(self, rows: Sequence[Record]) -> tuple[Record | None, int]:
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
            _refuse_shifted(header, RowSample(below, self.origin))

        for row in headers:
            if row is not header:
                self.origin.skip(row.line, "text beside the header")
        for line, cells in above:
            doubtful = self._is_like_data(cells) or (not header and sum(map(bool, cells)) > 1)
            if doubtful and not is_marked(cells) and not (header and header.line == line):
                self.origin.skip(line, "taken for a title, as it does not fit the table")
        return header, start

    def is_comment(self, row: Record) -> bool:
        """Whether a row is a comment. One that could be data is noted."""
        if not is_marked(row.cells):
            return False
        bare = self._uncommented(row.cells)
        data = len(bare) == self.width and self.signs_of_data(bare)
        if not data or self.signs_of_text(bare) > data:
            return True
        sure = self.numeric[0] or word_key(bare[0]) in self.tally(0)
        if not (sure or SURE_COMMENT.match(row.cells[0])):
            return False
        self.origin.skip(row.line, "marked as a comment")
        return True

    def _uncommented(self, cells: Cells) -> list[str]:
        """The row without its comment mark, which spaces may have made a cell of its own."""
        first = cells[0].strip().lstrip("#%/").strip()
        return [first, *cells[1:]] if first or len(cells) <= self.width else list(cells[1:])

    def _at_width(self, cells: list[str]) -> list[str]:
        """The row at the table's width, if it differs only by empty cells at the end."""
        empty = map(self.is_empty, range(len(cells), self.width))
        fits = is_blank(cells[self.width :]) and all(empty)
        return (cells + [""] * self.width)[: self.width] if fits else cells

    def _is_header(self, cells: Cells, first: bool) -> bool:
        if self.told is False or len(cells) != self.width or self.is_lone_word(cells):
            return False
        if is_marked(cells) and (self.spaced or cells[0].strip() != "#"):
            return False  # a column may be called "#"
        data, text = self.signs_of_data(cells), self.signs_of_text(cells)
        if not first:
            return (text > 1 or not "".join(cells).strip("-=:+ ")) and not data  # units, or a rule
        named = any(_is_telling(cells[column]) for column in self.new_words(cells))
        over_numbers = (cell for cell in compress(cells, self.numeric) if is_word(cell))
        known = any(name_key(clean(cell)) in self.known for cell in over_numbers)
        score = weigh(
            (9, "it is known to be names", self.told or self._repeats_training(cells)),
            (3, "a name is a class's or an id's", named),
            (3, "a name of training's stands over numbers", known),
            (2, "words stand over numbers", text > data),
            (2, "several do", text > max(data, 1)),
            (1, "nothing in it is like the rows below", not data),
            (2, "its words are new where others recur", self.is_new_among_words(cells)),
            (2, "it counts the columns", self.counts_columns(cells)),
        ).score
        likely = score >= (4 if self.training else 2)  # a test file may be a row or two
        if likely and score < (9 if data else 4):
            self.origin.note("the first row is read as names.", _AS_DATA)
        if not likely and not self.training and self.may_be_numeric_names(cells):
            cause = "the first row is unlike the rest, and may be names or data"
            as_names = Advice("To read it as names", "header", True)
            raise InputError(f"{self.origin.name}: {cause}.", as_names, _AS_DATA)
        return likely

    def _repeats_training(self, cells: Cells) -> bool:
        matches = [c for c in cells if name_key(clean(c)) in self.known]
        most = 2 * len(matches) > len(cells)
        return most and (any(map(is_word, matches)) or len(matches) >= len(self.known) - 1)

    def _merit(self, header: Record) -> tuple[bool, int]:
        """Of a title, names and units, the names are the most varied."""
        named = says(header.cells[-1]).label or self._repeats_training(header.cells)
        return bool(named), len({cell for cell in header.cells if cell.strip()})

    def _is_title(self, rows: Sequence[Record]) -> bool:
        """Whether the first of these rows is one."""
        cells, width = rows[0].cells, self.width
        unlike_data = not self._is_like_data(cells) or self._repeats_training(cells)
        if self.is_lone_word(cells) or (len(cells) != width and unlike_data):
            return True
        # Facts such as "Year, 2024" may stand over a row that is plainly a header.
        full = (r for r in rows if len(r.cells) == width and 2 * sum(map(bool, r.cells)) > width)
        below = next(full, rows[0])
        plainly = max(sum(self.numeric), 2)
        return below is not rows[0] and self.signs_of_text(below.cells) == plainly

    def _is_like_data(self, cells: Cells) -> bool:
        begins_so = not self.is_lone_word(cells) and self.signs_of_data(cells[:1])
        return bool(begins_so) or 2 * sum(map(is_number, cells)) > len(cells)

    def _irregular_header(self, last: Record) -> Record | None:
        """The line above the data, if it is a header in a comment or one that is a name short."""
        marked = is_marked(last.cells)
        cells = self._uncommented(last.cells) if marked else last.cells
        known = self.told or self._repeats_training(cells)
        prose = re.search(_PROSE, " ".join(cells).strip())
        if marked:
            fits = len(cells) == self.width and not self.signs_of_data(cells)
            sure = known or says(cells[-1]).label or not (self.spaced and prose)
            return Record(last.line, cells) if fits and cells[-1].strip() and sure else None
        place = self._nameless_column(cells, bool(known))
        if place is not None:
            if place or not self.could_name_rows():  # row names get a note of their own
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

    def _nameless_column(self, names: Cells, known: bool) -> int | None:
        """The place of the column that plainly has no name, if the header is one short."""
        if len(names) != self.width - 1:
            return None
        keys = {name_key(clean(name)) for name in names}
        absent = [each.number - 1 for each in self.training if name_key(each.name) not in keys]
        outcome = says(names[-1]).outcome and len(names[-1]) > 1  # y may follow x
        row_names = self.is_empty(0) or self.has_row_names(sure=not (known or outcome))
        row_names = row_names and not says(names[0]).text  # "id" is for that very column
        if len(absent) == 1 and len(self.training) == self.width:  # training has its name
            if not row_names or absent == [0]:
                return absent[0]
            return None if self.column(absent[0])[0] in self.training[absent[0]] else 0
        if row_names:
            return 0
        measured = any(_is_fraction(cell) and "." in cell for cell in self.column(-1))
        words_first = self.repeats(0) and not self.numeric[0]
        if (self.label == "1" or (words_first and measured)) and not says(names[0]).outcome:
            return 0
        if self.repeats(-1) and not (self.repeats(0) or outcome or self.spaced):
            return len(names)  # the last is like a class
        return None


def _is_telling(name: str) -> bool:
    return says(name).label or name_key(name) == "id"


def _refuse_shifted(header: Record, sample: RowSample) -> None:
    """A name over nothing at one end, and values under no name at the other."""
    names = header.cells
    if len(sample.rows) < 2 or len(names) < 3:
        return
    nameless = [not names[end].strip() and not sample.is_empty(end) for end in (0, -1)]
    unfilled = [names[end].strip() and sample.is_empty(end) for end in (0, -1)]
    misplaced = says(names[-2]).label and sample.has_row_names(sure=True)
    early = nameless[1] and (unfilled[0] or (misplaced and not sample.repeats(-2)))
    late = nameless[0] and unfilled[1] and not sample.could_name_rows()
    if early or late:
        raise InputError(
            f"{sample.origin.at(header.line)}: the header seems to stand one column off, since "
            f"column {len(names) if early else 1} has values but no name. Move the names.",
            Advice("To read them as they stand", "header", True),
        )


def without_totals(table: Table) -> Table:
    """The table without the rows of sums, means or remarks that a spreadsheet keeps beneath it."""
    rows = np.arange(len(table.lines))
    below = takewhile(lambda row: _is_summary(table, row), rows[2:][::-1][:_MOST_TOTALS])
    first = min(below, default=len(rows))
    return table.without(rows >= first, "totals or a remark under the table")


@np.errstate(all="ignore")
def _is_summary(table: Table, row: int) -> bool:
    """Whether a word that no other row has shows it to be no object."""
    columns = [series for series in table.series if not series.blank]
    written = [series for series in columns if series[row]]
    for series in written:
        if not series.words or series.codes[row] < 0 or series.word_counts[series.codes[row]] > 1:
            continue
        word = series[row].casefold().rstrip(": ")
        if written == columns[:1] and len(columns) > 2 and " " in series[row]:
            return True  # a remark
        if word in _SUMS | _MEANS:  # which may be a class too
            among_numbers = 2 * series.word_counts.sum() < series.filled
            has_gaps = any(each.filled and not each[row] for each in columns)
            above = np.nansum if word in _SUMS else np.nanmean
            numeric = (s.numbers for s in table.each(written) if s.has_number[: row + 1][-2:].all())
            adds_up = [np.isclose(each[row], above(each[:row]), rtol=0.02) for each in numeric]
            return bool(among_numbers or has_gaps or 2 * sum(adds_up) > len(adds_up))
    return False
