"""The formats of other classifiers, which declare their columns or write only some cells."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import partial
from itertools import batched, islice, takewhile

import numpy as np

from tui_knn.data.cells import is_number, name_key, plain_numbers
from tui_knn.data.files import File
from tui_knn.data.limits import check_size
from tui_knn.data.options import ReadOptions, Role
from tui_knn.data.table import Batch, Bulk, Declaration, RawTable, Record
from tui_knn.data.text_rows import COMMENT_MARKS, QUOTED, Dialect, TextRows, unquote
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

type _Entries = Callable[[int, str], dict[int, str]]  # of a line, given with its number

_CELLS_AT_ONCE = 100_000
_WORD = re.compile(rf"{QUOTED}|[{{\[]|[^\s,{{}}\[]+")


class _DeclaredRows(TextRows):
    """Rows under a header that declares a column on each line, as `example` shows."""

    def __init__(self, file: File, comment_marks: tuple[str, ...], example: str) -> None:
        super().__init__(file, Dialect(","))
        self.comment_marks, self._example = comment_marks, example
        self.last_line = ""  # of the header, as far as it has been read

    def statements(self, end: str, pattern: str) -> Iterator[list[str]]:
        """The words of each line above the one that matches `pattern`, which is called `end`."""
        for count, (number, line) in enumerate(self.file.lines()):
            check_size(0, count // 2, self.file.name)  # a header has a line or so for each column
            self.start, self.last_line = number + 1, line.strip()
            if re.match(pattern, self.last_line, re.I):
                return
            if not self.last_line.startswith(COMMENT_MARKS):
                yield _words(line) or [""]
        raise InputError(f"{self.file.name} has no {end} line. Put one above the rows of data.")

    def misdeclared(self) -> InputError:
        line = f"{self.file.at(self.start - 1)}: {quoted(self.last_line)}"
        return InputError(f"{line} does not declare a column. Write it like {self._example}.")

    def settle(self, name: str, options: ReadOptions) -> None:
        """Find the delimiter and the decimal mark, now that the columns are known."""
        file, width = self.file, len(self.columns)
        sample = [line for _, line in islice(self.lines(), 20)]
        if not width:
            above = f"above line {self.start - 1}"
            raise InputError(f"{file.name} declares no columns. Declare each {above}.")
        marks = Dialect.named(options.delimiter).delimiter if options.delimiter else ",\t ;"
        self.dialect = max(
            (Dialect(mark, escapes=True) for mark in marks),
            key=lambda dialect: sum(len(dialect.split(line)) == width for line in sample),
        )
        self.decimal = options.decimal or self.shown_decimal()
        self.layout = f"{name}, {file.encoding}, {self.dialect}"


def _words(line: str) -> list[str]:
    """A declaration's words, which may be quoted. An opening bracket is a word of its own."""
    return [unquote(word) for word in _WORD.findall(line)]


def read_rses(file: File, options: ReadOptions) -> RawTable:
    raw = _DeclaredRows(file, ("%", "#"), "NAME numeric 2 or NAME symbolic, with OBJECTS N below")
    raw.gaps = {"MISSING", "missing", "NULL", "null"}
    for name, *rest in raw.statements("OBJECTS", r"OBJECTS\s+\d{1,18}$"):
        kind = "".join(rest[:1]).lower()
        if kind == "numeric":
            raw.columns.append(Declaration(name, nominal=False))
        elif kind in ("symbolic", "string"):
            raw.columns.append(Declaration(name, nominal=True, levels=frozenset()))
        elif raw.columns or name.upper() not in ("TABLE", "ATTRIBUTES"):
            raise raw.misdeclared()
    raw.settle("RSES", options)
    raw.columns[-1] = raw.columns[-1]._replace(role=Role.CLASS)
    raw.promised = int(raw.last_line.split()[1])
    return raw


_FEATURES = ("conditional", "decision", "text", "skip", "numeric", "nominal")


def read_rseslib(file: File, options: ReadOptions) -> RawTable:
    raw = _DeclaredRows(file, ("#",), "NAME conditional, numeric or NAME decision, nominal")
    for name, *rest in islice(raw.statements("\\endheader", r"\\end"), 1, None):
        # A feature may be cut short, as in "c, num".
        given = [word.lower() for word in takewhile(lambda word: word != "{", rest)]
        features = {next((f for f in _FEATURES if f.startswith(word)), None) for word in given}
        role = Role.CLASS if "decision" in features else None
        if name.lower() == "missing_value":
            raw.gaps = {*raw.gaps, *rest}
        elif not features or None in features:
            raise raw.misdeclared()
        elif features & {"text", "skip"}:
            raw.columns.append(Declaration(name, Role.IGNORED))
        elif "numeric" in features:
            raw.columns.append(Declaration(name, role, nominal=False))
        else:
            raw.columns.append(Declaration(name, role, True, frozenset(rest[len(given) + 1 :])))
    if all(line.endswith(".") for _, line in islice(raw.lines(), 2)):  # as UCI ends them
        file.edit = lambda lines: [line.rstrip().removesuffix(".") for line in lines]
    raw.settle("Rseslib", options)
    return raw


_ARFF_TYPES = {"numeric": False, "real": False, "integer": False, "{": True}  # whether nominal
_COMMAS = Dialect(",", escapes=True)
_TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,%{{}}]+")  # to Weka, a comma is one more space
_LEVELS = re.compile(rf"""^(?:{QUOTED}|[^{{])*+\{{((?:{QUOTED}|[^}}])*+)""")
_ENTRY = re.compile(rf"[\s,]*+(\d{{1,9}})[\s,]++({QUOTED}|[^,\s]++)[\s,]*+", re.A)
_MEKA_LABELS = re.compile(r":.*-C (-?\d{1,9})\b")  # so many columns at the front, or the back


def read_arff(file: File, options: ReadOptions) -> RawTable:
    """KEEL is ARFF that names its inputs and outputs."""
    example = "@attribute NAME numeric or @attribute NAME {a, b}, with @data below"
    raw = _DeclaredRows(file, ("%",), example)
    unwritten: list[str] = []  # what a sparse row means by leaving a column out
    keel: dict[str, set[str]] = {}
    labels = 0
    for keyword, *rest in raw.statements("@data", r"@data\b"):
        keyword, line = keyword.lower().removesuffix("s"), raw.last_line
        kind = "".join(rest[1:2]).lower().partition("%")[0]
        if keyword == "@relation":
            labels = sum(map(int, _MEKA_LABELS.findall(line)))
        elif keyword in ("@input", "@output"):
            keel[keyword] = set(map(name_key, rest))
        elif kind == "relational":
            cause = f"{file.at(raw.start - 1)}: {quoted(rest[0])} is relational, a table in a cell."
            raise InputError(f"{cause} Flatten the data to one row for each object.")
        elif keyword == "@attribute" and kind in (*_ARFF_TYPES, "string", "date"):
            levels = _levels(line) if kind == "{" else []
            column = Declaration(rest[0], None, _ARFF_TYPES.get(kind), frozenset(levels) or None)
            raw.columns.append(column._replace(role=Role.IGNORED) if kind == "date" else column)
            unwritten.append(next(iter(levels), "0"))
        else:
            raise raw.misdeclared()

    columns = raw.columns = [each._replace(role=_keel_role(each, keel)) for each in raw.columns]
    part = slice(labels, None) if labels < 0 else slice(labels)
    columns[part] = [each._replace(role=Role.CLASS) for each in columns[part]]
    braces = (lines for _, lines in file.chunks(raw.start) if "{" in "".join(lines))
    sparse = any(line.lstrip().startswith("{") for lines in braces for line in lines)
    if columns and not keel:
        file.edit = partial(_plain_rows, len(columns), file)
    name, raw.gaps = "KEEL" if keel else "ARFF", {"<null>", "<NULL>"}
    raw.settle(name, options)
    if sparse:
        raw.layout = f"sparse {name}, {file.encoding}"
        return _SparseRows(raw, unwritten, partial(_arff_entries, file, len(columns)))
    return raw


def _levels(line: str) -> list[str]:
    """Weka parts them at spaces too, where KEEL takes what stands between commas."""
    inside = "".join(_LEVELS.findall(line))
    return list(filter(None, [*_words(inside), *map(str.strip, _COMMAS.split(inside))]))


def _keel_role(column: Declaration, keel: dict[str, set[str]]) -> Role | None:
    key = name_key(column.name)
    unused = key not in keel.get("@input", {key})
    if key in keel.get("@output", ()) or (unused and "@output" not in keel):
        return Role.CLASS
    return Role.IGNORED if unused else column.role


def _are_plain(text: str, commas: int) -> bool:
    spaced = "\t" in text or (" " in text and " " in text.replace(", ", ""))
    return not (spaced or "%" in text or "{" in text) and text.count(",") == commas


def _plain_rows(width: int, file: File, lines: list[str]) -> list[str]:
    """The rows without their comments and weights, and with one comma between values."""
    if _are_plain("".join(lines), (width - 1) * len(lines)):
        return lines
    for place, line in enumerate(lines):
        if line.lstrip().startswith("%") or _are_plain(line, width - 1):
            continue
        tokens = list(_TOKEN.finditer(line))
        if tokens and tokens[-1][0].startswith("%"):
            line = line[: tokens.pop().start()]
        if len(tokens) > 3 and (tokens[-3][0], tokens[-1][0]) == ("{", "}"):
            line, tokens = line[: tokens[-3].start()].rstrip(", \t"), tokens[:-3]
            file.note("the weights of its rows are not used. Every object counts once.")
        dense = len(tokens) == width and tokens[0][0] != "{"
        lines[place] = ",".join(token[0] for token in tokens) if dense else line.rstrip()
    return lines


def _arff_entries(file: File, width: int, number: int, line: str) -> dict[int, str]:
    if line.startswith("{") and line.endswith("}"):
        inside, entries, end = line[1:-1].strip(), {}, 0
        while entry := _ENTRY.match(inside, end):
            if int(entry[1]) >= width or int(entry[1]) in entries:
                break
            entries[int(entry[1])], end = unquote(entry[2]), entry.end()
        if end == len(inside):
            return entries
    elif len(_COMMAS.split(line)) == width:
        return dict(enumerate(_COMMAS.split(line)))
    raise InputError(
        f"{file.at(number)}: {quoted(line)} is not a row of {width} values, nor a sparse one like "
        f"{{0 5, 2 yes}}, with each index from 0 to {width - 1} at most once."
    )


_LIBSVM_ROW = re.compile(
    r"([^\s:;#]++(?![^\s#]))?(?:\s+qid:\d+)?((?:\s*+\d{1,18}:[^\s:,;#]++)*+)\s*(?:#.*)?", re.A
)


def is_libsvm(lines: Sequence[str]) -> bool:
    rows = list(filter(None, map(_LIBSVM_ROW.fullmatch, lines)))
    numbered = (row[2] and is_number((row[1] or "0").partition(",")[0]) for row in rows)
    return 2 * len(rows) > len(lines) and any(numbered)


def read_libsvm(file: File) -> RawTable:
    first, last = 1, 1
    for number, line in file.lines():
        indexes = [first, last, *_libsvm_row(file, number, line.strip())[1]]
        first, last = min(indexes), max(indexes)
        check_size(0, last, file.at(number))

    def entries(number: int, line: str) -> dict[int, str]:
        label, values = _libsvm_row(file, number, line)
        return {0: label} | {index + 1 - first: value for index, value in values.items()}

    text = TextRows(file, Dialect(" "))
    text.columns = [Declaration("class", Role.CLASS)]
    text.columns += [Declaration(f"a{index}", nominal=False) for index in range(first, last + 1)]
    text.layout, text.heeds, text.sparse = f"LIBSVM, {file.encoding}", {"encoding"}, True
    text.comment_marks = ("#",)
    return _SparseRows(text, ["?"] + ["0"] * (last + 1 - first), entries)


def _libsvm_row(file: File, number: int, line: str) -> tuple[str, dict[int, str]]:
    """A row's class, and its values by index."""
    row = _LIBSVM_ROW.fullmatch(line)
    parts = row[2].replace(":", " ").split() if row else []
    values = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
    if not row or 2 * len(values) < len(parts):
        remedy = "Write one class and then index:value pairs, each index at most once."
        raise InputError(f"{file.at(number)}: {quoted(line)} is not a LIBSVM row. {remedy}")
    if "," in (row[1] or ""):
        cause = f"{file.at(number)} has the classes {quoted(row[1])}, so this is multi-label data."
        raise InputError(f"{cause} Give each object one class.")
    return row[1] or "?", values


class _SparseRows(RawTable):
    """Rows for which `entries` gives some cells, by column. The others are as `unwritten`."""

    def __init__(self, text: TextRows, unwritten: list[str], entries: _Entries) -> None:
        super().__init__(text.file, text.layout, text.columns)
        self.gaps, self.heeds, self.sparse = text.gaps, text.heeds, text.sparse
        self._text, self._unwritten, self._entries = text, unwritten, entries
        self._nonzero = {column for column, cell in enumerate(unwritten) if cell != "0"}
        # A small file can stand for a vast table, so measure it before filling any in.
        check_size(sum(1 for _ in text.lines()), len(unwritten), text.file.name)

    def batches(self) -> Iterator[Batch]:
        for run in batched(self._text.lines(), _CELLS_AT_ONCE // len(self.columns), strict=False):
            self.origin.report()
            yield [number for number, _ in run], [line for _, line in run]

    def records(self, batch: Batch) -> Iterator[Record]:
        for number, line in zip(*batch, strict=True):
            cells = self._unwritten.copy()
            for column, text in self._entries(number, line).items():
                cells[column] = text
            yield Record(number, cells)

    def bulk(self, batch: Batch, worded: Set[int]) -> Bulk | None:
        rows, unwritten = list(map(self._entries, *batch, strict=True)), self._unwritten
        texts = {c: [row.pop(c, unwritten[c]) for row in rows] for c in self._nonzero | worded}
        values = plain_numbers([text for row in rows for text in row.values()])
        if values is None:
            return None
        numbers = np.zeros((len(rows), len(unwritten)))
        places = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        numbers[places, [column for row in rows for column in row]] = values
        return batch[0], numbers, texts
