"""Lines that repeat one shape, as often for each test object, are a table in any language.

Each column is then known by what it holds: an echo of the data, distances, classes or working.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, groupby, zip_longest
from typing import NamedTuple

import numpy as np

from tui_knn.classroom.answers import Answers
from tui_knn.classroom.lines import Cells, Line, Token, from_zero, meanings, values_of
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.study.experiment import Experiment

ABSENT = Token("", "", label=NOT_COVERED, kind="absent")
SEVERAL = "have several columns of classes, and the decisions may be the first or a later one"
TITLES = "true", "decision", "correct", "near", "class"
ALL_CORRECT = "may be the true classes, or decisions that are all correct"


class Passage(NamedTuple):
    """Lines that look like answers."""

    lines: Sequence[Line]
    readings: Sequence[Answers] = ()  # none if they could not be read
    doubt: str = ""  # what to say of them if no reading is right and none is sure


class ClassColumn(NamedTuple):
    cells: Cells
    lines: Sequence[Line]
    title: str  # a meaning of its words; or else bare (it has none), varied (strange ones), or ""
    sure: bool  # whether it is plain which object each cell is about


class ObjectTables:
    """Reads the tables among one metric's lines, and takes their lines out of `free`."""

    def __init__(self, experiment: Experiment, free: dict[Line, None]) -> None:
        self._experiment, self._free, self._truth = experiment, free, experiment.truth.tolist()
        self._count, self._trained = len(experiment), len(experiment.train_rows)
        self._columns, self._has_strays = list[ClassColumn](), False

    def passages(self) -> Iterator[Passage]:
        """Lines are grouped by their shape, and then more loosely."""
        for key in shape_of, _opening, lambda line: bool(line.name):
            groups = defaultdict(list)
            for line in filter(lambda line: line.tokens, self._left()):
                groups[key(line)].append(line)
            for group in groups.values():
                yield from self._numbered(group)
                if key is shape_of and group[0] in self._free and not group[0].name:
                    yield from self._unnumbered(group)
        for run in runs_of(self._left()):  # with words of their own, as for not covered
            while len(run) > self._count and not (run[0].tokens and run[-1].tokens):
                run.pop(-1 if run[0].tokens else 0)
            if len(run) == self._count < 2 * sum(bool(line.tokens) for line in run):
                sure = len({*map(shape_of, run)}) == 2 and bool(run[0].tokens and run[-1].tokens)
                yield from self._table([[line] for line in run], sure)
        for line in self._left():  # a list of classes
            cells = line.tokens if len(line.tokens) == self._count else line.values
            if len(cells) == self._count and is_row(cells) and _are_classes(cells):
                title = _title([cells[0].lead]) or "bare"
                self._columns.append(ClassColumn(cells, self._take([line]), title, True))
        strays = [line for line in self._free if not line.tokens]
        for opening, lines in groupby(sorted(strays, key=_opening), _opening):
            alike = [*lines]
            self._has_strays |= len(alike) >= self._count
            if opening and len(alike) == self._count and len({*map(shape_of, alike)}) > 1:
                yield Passage(alike)  # decisions, perhaps, in words that are no classes
        clusters: list[list[ClassColumn]] = []  # of columns whose lines take turns
        for column in sorted(self._columns, key=lambda column: column.lines[0].place):
            if not clusters or column.lines[0].place > clusters[-1][0].lines[-1].place:
                clusters.append([])
            clusters[-1].append(column)
        yield from (passage for cluster in clusters for passage in self._decided(cluster))

    def _left(self) -> list[Line]:
        return [x for x in self._free if not x.says("accuracy", "coverage", "TPR", "prompt")]

    def _take(self, lines: Iterable[Line]) -> list[Line]:
        taken = sorted(lines, key=lambda line: line.place)
        for line in taken:
            del self._free[line]
        return taken

    def _numbered(self, group: list[Line]) -> Iterator[Passage]:
        """The tables, if the lines name all the test objects as often, or number them in order."""
        each, tokens = len(group) // self._count, [line.name or line.tokens[0] for line in group]
        numbers = from_zero(tokens)
        depth = int((numbers != numbers[0]).argmax()) or len(group)  # the lines for one object
        in_order = (numbers == np.arange(len(group)) // depth % self._count).all()
        is_numbering = in_order and is_row(tokens[:1]) and any(line.tokens[1:] for line in group)
        is_complete = np.array_equal(np.sort(numbers), np.arange(self._count).repeat(each))
        if is_complete and each % depth == 0 and (group[0].name or is_numbering):
            depth = each if each == self._trained else depth
            lines = np.array(group)[numbers.argsort(kind="stable")].reshape(self._count, -1, depth)
            for table in lines.swapaxes(0, 1).tolist():
                yield from self._table(table, sure=True)

    def _unnumbered(self, group: list[Line]) -> Iterator[Passage]:
        count, trained, depth = self._count, self._trained, self._trained
        if len(group) % (count * trained):
            for run in runs_of(group):
                first, columns = run[0].tokens, [line.tokens[-count:] for line in run]
                is_sideways = len(first) - count in (0, 1) and is_row(columns[0])
                if is_sideways and len(run) == trained and (trained != count or not is_row(first)):
                    yield from self._distances(self._take(run), columns)
                elif len(run) == count:
                    yield from self._table([[line] for line in run], sure=True)
            group = [line for line in group if line in self._free]
            depth = len(group) // count
        if group and len(group) % count == 0:
            for table in np.array(group).reshape(-1, count, depth).tolist():
                yield from self._table(table, sure=depth == 1)

    def _table(self, records: list[list[Line]], sure: bool) -> Iterator[Passage]:
        """`records` has each test object's lines."""
        lines, trained = self._take(line for each in records for line in each), self._trained
        rows = [[token for line in each for token in line.tokens] for each in records]
        aligned = map(partial(_aligned, max(rows, key=len)), rows)
        columns: list[Cells] = [*zip_longest(*aligned, fillvalue=ABSENT)]
        if len(records[0]) == trained > 1 and len(columns) % trained == 0:
            yield from self._distances(lines, columns)
            return
        columns = self._without_values(columns)
        columns = [cells for at, cells in enumerate(columns) if not self._is_echo(at, columns)]
        width = 2 if columns and columns[0][0].kind == "y" else 1
        near, rest = columns[: width * trained], columns[width * trained :]
        is_plain = is_row([c[0] for c in near]) or {c[0].kind for c in near[::2]} == {"y"}
        is_whole = len(near) == width * trained and not all(map(_are_classes, near))
        if is_plain and is_whole and all(map(_are_classes, rest)) and not records[0][1:]:
            yield from self._distances(lines, near, sure=not (rest and _are_classes(near[0])))
            columns = rest
        working = [cells for cells in columns if not _are_classes(cells)]
        yield from (_working(lines, cells) for cells in working)
        sure &= not any({*from_zero(cells)} == {*range(self._count)} for cells in working[:1])
        words = [" ".join(line.words for line in each) for each in records]
        yield from self._keep_classes(lines, [*filter(_are_classes, columns)], words, sure)

    def _is_echo(self, at: int, columns: list[Cells]) -> bool:
        """Whether a column only has the objects' names or numbers, or punctuation."""
        cells, experiment, is_last = columns[at], self._experiment, at == len(columns) - 1
        if not any(token.text.strip("-–—−xX") or token.label >= 0 for token in cells):
            return not (is_last and cells[0].text)
        numberings = np.arange(self._count), np.arange(self._count) + 1, experiment.lines
        may_decide = _are_classes(cells) and (at or is_last or _title([cells[0].lead]))
        may_number = cells[0].kind != "y" and not may_decide
        is_name = cells[0].kind == "x" or cells[-1].text == experiment.test_name(self._count - 1)
        return is_name or (may_number and any((values_of(cells) == n).all() for n in numberings))

    def _without_values(self, columns: list[Cells]) -> list[Cells]:
        """Less the test objects' own values, if they stand near the start."""
        values = self._experiment.tested.values[self._experiment.test_rows].T
        for at in range(3):
            if np.array_equal([*map(values_of, columns[at : at + len(values)])], values, True):
                return columns[:at] + columns[at + len(values) :]
        return columns

    def _distances(
        self, lines: list[Line], columns: Sequence[Cells], sure: bool = True
    ) -> Iterator[Passage]:
        """Each training object has as many columns, of which one should be its distance."""
        experiment, trained, width = self._experiment, self._trained, len(columns) // self._trained
        slots = [[*chain(*zip(*columns[at::width], strict=True))] for at in range(width)]
        objects, order = np.divmod(np.arange(self._count * trained), trained)
        headers = (x.tokens * self._count for x in self._free if x.place == lines[0].place - 1)
        for names in filter(None, [*headers, *slots]):
            may_name = names[0].kind != "value" or names in slots[:-1]
            may_name &= len(names) == len(order)
            if may_name and {*from_zero(names[:trained])} == {*from_zero(names)} == {*order}:
                order = from_zero(names).astype(int)
        train, rows = experiment.dataset.train, experiment.train_rows[order]
        echoes = [objects, objects + 1, order, order + 1, *train.values[rows].T]
        slots = [s for s in slots if not any(np.array_equal(values_of(s), each) for each in echoes)]
        slots = [each for each in slots if _labels(each) != train.labels[rows].tolist()]
        sure &= len(slots) == 1 and all(token.kind == "value" for token in slots[0])
        for slot in slots:
            numbers = [token.number for token in slot]
            readings = [Answers.of("distances", objects * trained + order, numbers, sure)]
            if self._count == trained and lines[0].tokens[0].kind != "x":
                readings.append(readings[0]._replace(places=order * trained + objects))
            if (np.diff(values_of(slot).reshape(-1, trained)) >= 0).all():
                readings.append(readings[0]._replace(kind="sorted distances"))
            yield Passage(lines, readings)

    def _keep_classes(
        self, lines: list[Line], columns: list[Cells], words: list[str], sure: bool
    ) -> Iterator[Passage]:
        """Keep a table's columns of classes, and read its words for right and wrong."""
        constant = {each[0].label: each for each in columns[::-1] if len({*_labels(each)}) == 1}
        if constant.keys() >= {*range(len(self._experiment.dataset.classes))}:  # they title sums
            columns = [each for each in columns if each is not constant.get(each[0].label)]
        marks = {at: (_mark(text), 0) for at, text in enumerate(words) if _mark(text) is not None}
        if marks and (any(_mark(line.tail) for line in lines) or not all(map(_mark, words))):
            yield Passage(lines, [Answers.of("marks", [*marks], [*marks.values()])])
        is_ragged, is_varied = any(ABSENT in c for c in columns), len({*map(_wording, words)}) > 1
        if is_ragged:
            columns = [*filter(None, [self._merged(columns, words)])]
        if not columns and (is_ragged or (is_varied and not marks)):
            yield Passage(lines)
        for cells in columns:
            title = _title(token.lead for token in cells if token.label >= 0)
            if is_varied and _labels(cells) == self._truth:
                title = "varied"
            elif title in ("", "class") and (marks or not _wording(words[0])):
                title = "bare"
            self._columns.append(ClassColumn(cells, lines, title, sure))

    def _merged(self, columns: list[Cells], words: list[str]) -> list[Token]:
        """Where the objects have different numbers of classes, their decisions; or else nothing."""
        names, merged = {name.lower()[:4] for name in self._experiment.dataset.classes}, []
        for *cells, true, text in zip(*columns, self._truth, words, strict=True):
            row = [token for token in cells if token is not ABSENT]
            echoes = [t for t in row if t.label == true and _title([t.lead]) != "decision"]
            if echoes and columns[1:] and not (_mark(text) and len(row) == 1):
                if len(row) == 1 and self._truth not in map(_labels, columns):
                    return []  # an echo, or a correct decision
                row.remove(max(echoes, key=lambda token: _title([token.lead]) == "true"))
            is_misspelt = not row and any(word[:4] in names for word in _wording(text).split())
            if len({*_labels(row)}) > 1 or is_misspelt:
                return []
            merged.append([*row, ABSENT][0])
        return merged

    def _decided(self, cluster: list[ClassColumn]) -> Iterator[Passage]:
        """The decisions among columns about the same objects. The true class is never those."""
        echoes = [each for each in cluster if _labels(each.cells) == self._truth]
        others = [each for each in cluster if each not in echoes]
        likely = [each for each in others if each.title == "decision"] or others
        if any(each.title == "true" for each in others):
            yield Passage(cluster[0].lines, doubt="give other true classes than the data has")
        elif likely:
            first, pairs = likely[0], zip(_labels(likely[0].cells), self._truth, strict=True)
            may_echo = all(a in (b, NOT_COVERED) for a, b in pairs) and not echoes
            is_open = may_echo and first.title in ("", "class")
            sure = not (likely[1:] or is_open or first.title in ("correct", "near"))
            readings = [_decisions(each, sure) for each in likely]
            yield Passage(first.lines, readings, SEVERAL if likely[1:] else "")
            yield from (_working(c.lines, c.cells) for c in others if likely[1:] or c is not first)
        elif untitled := [each for each in echoes if each.title != "true"]:
            # The true classes are taken for decisions only if nothing else can be those.
            found, is_alone = untitled[-1], untitled[-1].title != "varied" and not self._has_strays
            has_others = any(_labels(each.cells) != self._truth for each in self._columns)
            if is_alone and (echoes[1:] or found.title == "decision"):
                yield Passage(found.lines, [_decisions(found, len(echoes) > 1)], ALL_CORRECT)
            elif found.title != "class" or not has_others:
                readings = [_decisions(found, False)] if is_alone and found.title == "bare" else []
                yield Passage(found.lines, readings, ALL_CORRECT)


def runs_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines, divided wherever one does not follow the other."""
    numbered = groupby(enumerate(lines), lambda each: each[1].place - each[0])
    return [[line for _, line in run] for _, run in numbered]


def shape_of(line: Line) -> tuple[str, ...]:
    """A line without its values, and without any word for right or wrong."""
    return (*(f"{_wording(t.lead)} {t.kind}" for t in line.tokens), _wording(line.tail))


def is_row(tokens: Cells) -> bool:
    """Whether they are values with no words between them."""
    are_values = all(token.kind == "value" for token in tokens)
    return are_values and not any(_wording(t.lead) or "+" in t.lead for t in tokens[1:])


@lru_cache(10_000)
def _wording(text: str) -> str:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return " ".join(word for word in words if not {*meanings(word)} & {"correct", "wrong", "true"})


def _opening(line: Line) -> str:
    """Its first word, unless that is all it has."""
    first, *rest = " ".join(shape_of(line)).split() or [""]
    return first if rest or line.tokens else ""


def _aligned(full: Cells, row: Cells) -> Cells:
    """The row, with a place for a value if it has some word or mark instead of one."""
    for at in range(len(row)) if len(row) == len(full) - 1 else ():
        before, after = (re.escape(token.lead.strip()) for token in full[at : at + 2])
        if re.fullmatch(rf"{before}.+{after}", row[at].lead.strip()):
            return [*row[:at], ABSENT, *row[at:]]
    return row


def _labels(tokens: Cells) -> list[int]:
    return [token.label for token in tokens]


def _are_classes(tokens: Cells) -> bool:
    return min(_labels(tokens)) >= NOT_COVERED


def _title(texts: Iterable[str]) -> str:
    """What the words before a column's classes say that they are."""
    found = {meaning for text in texts for meaning in meanings(text)}
    return next((title for title in TITLES if title in found), "")


def _mark(text: str) -> bool | None:
    """Whether the words call a decision correct, if they say."""
    return False if "wrong" in meanings(text) else "correct" in meanings(text) or None


def _decisions(column: ClassColumn, sure: bool) -> Answers:
    are_sure = [sure and column.sure and token is not ABSENT for token in column.cells]
    numbers = [(token.label, 0) for token in column.cells]
    return Answers.of("decisions", range(len(numbers)), numbers, are_sure)


def _working(lines: Sequence[Line], cells: Cells) -> Passage:
    """A column that is right only if it is some step of the method's working."""
    present = {at: token for at, token in enumerate(cells) if token is not ABSENT}
    kind = "working" if is_row([*present.values()][:1]) else "neighbours"
    numbers = Answers.of(kind, [*present], [token.number for token in present.values()])
    labels = Answers.of("classes", [*present], [(token.label, 0) for token in present.values()])
    return Passage(lines, [numbers, labels])
