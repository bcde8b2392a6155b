"""What a format makes of a file: declarations, and records of text that come in batches."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from tui_knn import progress
from tui_knn.arrays import Floats
from tui_knn.data.dataset import Role
from tui_knn.errors import Advice, InputError, Note
from tui_knn.phrases import listed

_QUIET = 0.02  # seconds between reports that have nothing new to say


class Origin:
    """Where a table comes from, as messages name it, and what there is to say about it."""

    def __init__(self, name: str, unit: str = "line") -> None:
        self.name, self._unit = name, unit
        self._done = self._next_report = 0.0
        self._notes: list[Note] = []
        self._met: set[str] = set()
        self._skipped: defaultdict[str, set[int]] = defaultdict(set)  # a line may be met twice

    def report(self, done: float = 0.0) -> None:
        """Pass on progress, which never goes back when a part is read again."""
        if done > self._done or time.monotonic() >= self._next_report:
            self._done = max(self._done, min(done, 1.0))
            self._next_report = time.monotonic() + _QUIET
            progress.report(f"Reading {self.name}", self._done)

    def at(self, line: int) -> str:
        return f"{self.name}, {self._unit} {line}"

    def places(self, lines: Iterable[int]) -> str:
        ordered = sorted(lines)
        return f"{self._unit if len(ordered) == 1 else f'{self._unit}s'} {listed(ordered, 20)}"

    def note(self, text: str, *advice: Advice) -> None:
        self._notes.append(Note(f"{self.name}: {text}", advice))

    def is_first(self, oddity: str) -> bool:
        """Whether it is met for the first time, so that one note serves for all like it."""
        first = oddity not in self._met
        self._met.add(oddity)
        return first

    def skip(self, line: int, reason: str) -> None:
        self._skipped[reason].add(line)

    @property
    def notes(self) -> list[Note]:
        skipped = (f"{self.places(lines)} ({why})" for why, lines in self._skipped.items())
        return [*self._notes, *(Note(f"{self.name}: left out {each}.") for each in skipped)]

    def no_rows(self) -> InputError:
        return InputError(f"{self.name} has no rows of data. Add some, or choose another file.")


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Declaration:
    """What a file says about a column."""

    name: str = ""
    role: Role | None = None
    nominal: bool | None = None
    levels: frozenset[str] | None = None  # values to take just as written: these, or any if empty


class Bulk(NamedTuple):
    """A batch with its numbers already read, and its other columns as text."""

    lines: Sequence[int]
    numbers: Floats  # (rows, columns)
    texts: Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class Batch:
    """Some rows of a table. `bulk` is a shortcut that may decline; `records` is the definition."""

    end: int  # its last line
    records: Callable[[], Iterable[Record]]
    bulk: Callable[[Set[int]], Bulk | None] = lambda worded: None


@dataclass(frozen=True)
class RawTable:
    origin: Origin
    layout: str
    declarations: list[Declaration]
    batches: Callable[[], Iterator[Batch]]
    decimal: str | None = "."  # None where the file does not show it
    gaps: frozenset[str] = frozenset()  # the format's own marks
    promised: int | None = None  # how many rows it says it has
    sparse: bool = False  # a column that the file never mentions is all zeros
    delimiter: str | None = None  # of plain delimited text
    header: Record | None = None  # its row of names, if that has a cell for each column

    def records_at(self, lines: Sequence[int]) -> Iterator[Record]:
        """The records on these lines, which ascend, read again as they were typed."""
        wanted = iter(lines)
        line = next(wanted, None)
        batches = self.batches()
        while line is not None and (batch := next(batches, None)):
            for record in batch.records() if line <= batch.end else ():
                if record.line == line:
                    yield record
                    line = next(wanted, None)
                    if line is None or line > batch.end:
                        break
