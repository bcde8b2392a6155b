"""What a reader makes of a file: headings, and rows of text that come in blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_knn.arrays import Floats
from tui_knn.data.dataset import Role
from tui_knn.data.options import ReadOptions
from tui_knn.data.source import Source
from tui_knn.errors import InputError
from tui_knn.phrases import on_lines


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Heading:
    """What a file declares about a column."""

    name: str = ""
    role: Role | None = None
    nominal: bool | None = None


class Bulk(NamedTuple):
    """A block with its numbers already read, and its other columns as text."""

    lines: Sequence[int]
    numbers: Floats  # (rows, columns)
    texts: Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class Block:
    """Some rows of a table. `bulk` is a shortcut that may decline; `rows` is the definition."""

    end: int  # its last line
    rows: Callable[[], Iterable[Row]]
    bulk: Callable[[Set[int]], Bulk | None] = lambda worded: None


@dataclass
class Remarks:
    """Notes on one file. A row may be met twice, and is noted once."""

    source: str
    notes: list[str] = field(default_factory=list)
    _skipped: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(self, note: str) -> None:
        self.notes.append(f"{self.source}: {note}")

    def skip(self, line: int, reason: str) -> None:
        self._skipped[reason].add(line)

    def __iter__(self) -> Iterator[str]:
        yield from self.notes
        for reason, lines in self._skipped.items():
            yield f"{self.source}: left out {on_lines(lines)} ({reason})."


@dataclass(frozen=True)
class Table:
    source: Source
    layout: str
    headings: list[Heading]
    blocks: Callable[[], Iterator[Block]]
    remarks: Remarks
    decimal: str | None = "."  # None where the file does not show it
    missing: frozenset[str] = frozenset()  # marks that it declares, beyond the usual ones
    promised: int | None = None  # how many rows it says it has
    sparse: bool = False  # a column that the file never mentions is all zeros

    @property
    def named(self) -> bool:
        return any(heading.name for heading in self.headings)

    def rows_at(self, lines: Sequence[int]) -> Iterator[Row]:
        """The rows on these lines, which ascend, read again as they were typed."""
        wanted = iter(lines)
        line = next(wanted, None)
        blocks = self.blocks()
        while line is not None and (block := next(blocks, None)):
            for row in block.rows() if line <= block.end else ():
                if row.line == line:
                    yield row
                    line = next(wanted, None)
                    if line is None or line > block.end:
                        break


@dataclass(frozen=True)
class Request:
    """What a reader is given."""

    source: Source
    options: ReadOptions
    training: Table | None = None  # when this is the test file

    @property
    def known_names(self) -> list[str]:
        return [h.name for h in self.training.headings if h.name] if self.training else []


def no_rows(source: Source) -> InputError:
    return InputError(f"{source.name} has no rows of data. Add some, or choose another file.")
