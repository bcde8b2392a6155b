"""Finding the answers in a file as a program printed it, and all else that looks like them.

Lines that repeat one shape, as often for each test object, are a table in any language. Each column
is then known by what it holds: an echo of the data, distances, classes or working.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from tui_knn.classroom.answers import FIGURES, RATIO_NAMES, TOTAL, Answers, Number, figure_place
from tui_knn.classroom.lines import NO_LINE, Cells, Line, Token, meanings, metrics_in, wording
from tui_knn.study.experiment import Experiment

ABSENT = Token("", "", label=-1, kind="absent")  # in a short row; it may mean not covered
SIDES, REMARKS = ("decision", "true"), ("aside", "prompt", "other", "chatter")
SEVERAL = "have several columns of classes, and the decisions may be the first or a later one"
ALL_CORRECT = "may be the true classes, or decisions that are all correct"
MISTITLED = "give other true classes than the data has, or have their columns' titles swapped"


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

    def decisions(self, sure: bool) -> Answers:
        are_sure = [sure and self.sure and token is not ABSENT for token in self.cells]
        return Answers.exact("decisions", range(len(self.cells)), self.cells.labels, are_sure)


class AnswerReader:
    """Finds the `passages` in one metric's lines. Each step takes what it read out of `_free`."""

    def __init__(self, lines: list[Line], experiment: Experiment) -> None:
        self._experiment, self._truth = experiment, experiment.truth.tolist()
        self._count, self._trained = len(experiment), len(experiment.train_rows)
        self._lines, self._size = lines, len(experiment.dataset.classes)
        self._free, self._above = dict.fromkeys(lines), {line.place + 1: line for line in lines}
        self._heads = {x.place + down: x.words for down in (2, 1) for x in lines if not x.values}
        self._orders: dict[int, list[int]] = {}  # of the matrix that ends above each place
        self._columns: list[ClassColumn] = []
        self._stated: list[tuple[str, int, Number, bool, Line]] = []
        # A program that does not label its classes may list them as it meets them.
        met = [*dict.fromkeys(experiment.dataset.train.labels.tolist())]
        self._order_is_plain = met == sorted(met)

    def passages(self) -> Iterator[Passage]:
        self._drop_data()
        yield from self._matrices()
        self._figure_tables()
        yield from self._object_tables()
        yield from self._decisions()
        yield from self._figures()
        shapes = Counter(line.shape for line in self._free)
        if unread := [x for x in self._free if self._is_answer(x, shapes[x.shape] > 2)]:
            yield Passage(unread)

    def _take(self, lines: Iterable[Line]) -> list[Line]:
        taken = sorted(lines, key=lambda line: line.place)
        for line in taken:
            self._free.pop(line, None)
        return taken

    def _drop_data(self) -> None:
        """Programs print the systems that they have read."""
        experiment, train = self._experiment, self._experiment.dataset.train
        lines = [x for x in self._free if x.values and not (x.says("decision") or ">" in x.words)]
        width = experiment.numeric + 1
        ends = [[*x.values.numbers[-width:-1], x.values[-1].label] for x in lines]
        for data, rows in (train, experiment.train_rows), (experiment.tested, experiment.test_rows):
            table = np.c_[data.values[rows][:, ~experiment.nominal], data.labels[rows]].tolist()
            for at in (at for at, line in enumerate(lines) if len(line.values) < width + 2):
                if ends[at] == table[0] and ends[at : at + len(rows)] == table:
                    self._take(lines[at : at + len(rows)])

    def _matrices(self) -> Iterator[Passage]:
        lines = [line for line in self._free if line.values or line.titles]
        groups = groupby(lines, lambda line: (len(line.values), line.shape[0]))
        shapes, size = Counter(line.shape for line in lines), self._size
        for above, rows in pairwise([[NO_LINE], *(r for _, g in groups for r in _runs(g))]):
            header = above[-1]
            if len(rows) > size and rows[0].values.order(size):
                header, *rows = rows
            # With no header, and one for each test object, they are rather its working.
            is_one = header.values.order(size) or shapes[rows[0].shape] < max(self._count, 2) * size
            if is_one and len(rows) == size and all(row.values.is_row for row in rows):
                yield from self._matrix(header, rows)

    def _matrix(self, header: Line, rows: list[Line]) -> Iterator[Passage]:
        """The counts, if the rows can be a matrix. The figures beside them are noted."""
        size, order, titles = self._size, header.values.order(self._size), header.titles
        extra = len(rows[0].values) - size
        labels = Cells(row.values[0]._replace(lead="") for row in rows).order(size)
        start = int(bool(labels) and extra != len(titles) and extra - 1 in (0, 3, len(titles)))
        may_be_pairs, extra = bool(labels) and not (start or order), extra - start
        labels = labels if start else order or [*range(size)]
        objects = [self._truth.count(label) for label in labels]
        if extra == 3 and not titles and [row.values.numbers[-3] for row in rows] == objects:
            titles = ["objects", "accuracy", "coverage"]  # as RSES has them
        if extra != len(titles) or (not start and re.search(r"[^\W\d]|[:=]", rows[0].words)):
            return
        counts = np.array([row.values.numbers[start : start + size] for row in rows])
        most = np.inf if order or titles else 2 * max(self._count, self._trained)
        if (counts % 1 != 0).any() or counts.sum() > most:
            return
        is_inside = self._above.get(rows[0].place) is header and header.values and not order
        is_plain = titles or not (may_be_pairs or is_inside or self._count <= size + 1)
        sure = bool(is_plain and (start or order or self._order_is_plain))
        self._take([*rows, header] if order else rows)
        self._orders[rows[-1].place + 1] = order = order or labels
        for row, label in zip(rows, labels, strict=True):
            for title, token in zip(titles, row.values[start + size :], strict=True):
                self._note(row, title, label, token, sure and title != "covered")
        places = np.c_[labels] * size + order
        words = f"{rows[0].words} {self._heads.get(rows[0].place, '')} {header.words}"
        if meanings(words, *SIDES)[:2] == SIDES:
            places, sure = np.c_[labels] + np.multiply(order, size), False  # a row for a decision
        yield Passage(rows, [Answers.exact("matrix", places, counts, sure)])

    def _figure_tables(self) -> None:
        """Note the rows under a header of figures: of a class, of a ranked metric, or of all."""
        for line in [line for line in self._free if line.under]:
            label, rest = line.values.labels[: -len(line.under)], line.values[-len(line.under) :]
            is_total = line.says("total") or bool(metrics_in(line.words))
            is_row = len(rest) == len(line.under) and Cells(rest).is_row and not _figure(line.words)
            is_labelled = not label[1:] and (is_total or min(label, default=0) >= 0)
            is_footer = line.place in self._orders and not line.says("total")
            if is_row and is_labelled and not is_footer:
                for title, token in zip(line.under, rest, strict=True):
                    self._note(line, title, TOTAL if is_total else [*label, TOTAL][0], token, True)

    def _note(self, line: Line, name: str, label: int, token: Token, sure: bool) -> None:
        """Keep a figure of a class or of all. It is `sure` if it can mean nothing else."""
        number = token.number
        if name == "correct" and (number.value % 1 or {*token.text} & {*"/%"}):
            name = "score"
        if name in RATIO_NAMES and ("%" in token.text or number.value > 2):
            number = number.as_percent
        sure &= name in ("accuracy", "coverage", "TPR", "correct") or label != TOTAL
        self._stated.append((name, label, number, sure and number.value >= 0, line))
        self._free.pop(line, None)

    def _object_tables(self) -> Iterator[Passage]:
        """Lines are grouped by their shape, then by having a name, then by standing together."""
        for by_shape in True, False:
            groups = defaultdict(list)
            for line in filter(lambda line: line.tokens, self._left()):
                groups[line.shape if by_shape else bool(line.name)].append(line)
            for group in groups.values():
                yield from self._numbered(group)
                if by_shape and group[0] in self._free and not group[0].name:
                    yield from self._unnumbered(group)
        for run in _runs(self._left()):  # with words of their own, as for not covered
            while len(run) > self._count and not (run[0].tokens and run[-1].tokens):
                run.pop(-1 if run[0].tokens else 0)
            if len(run) == self._count < 2 * sum(bool(line.tokens) for line in run):
                sure = len({line.shape for line in run}) == 2 and run[0].tokens and run[-1].tokens
                yield from self._table([[line] for line in run], bool(sure))
        for line in self._left():  # a list of classes
            cells = line.tokens if len(line.tokens) == self._count else line.values
            if len(cells) == self._count and cells.is_row and cells.are_classes:
                title = cells.title or "bare"
                self._columns.append(ClassColumn(cells, self._take([line]), title, True))

    def _left(self) -> list[Line]:
        return [x for x in self._free if not x.says("accuracy", "coverage", "TPR", "prompt")]

    def _numbered(self, group: list[Line]) -> Iterator[Passage]:
        """The tables, if the lines name all the test objects as often, or number them in order."""
        each = len(group) // self._count
        numbers = np.array(Cells(line.name or line.tokens[0] for line in group).from_zero)
        depth = int((numbers != numbers[0]).argmax()) or len(group)  # the lines for one object
        in_order = (numbers == np.arange(len(group)) // depth % self._count).all()
        is_numbering = in_order and group[0].tokens[0].kind == "value" and group[0].tokens[1:]
        is_complete = np.array_equal(np.sort(numbers), np.arange(self._count).repeat(each))
        if is_complete and each % depth == 0 and (group[0].name or is_numbering):
            depth = each if each == self._trained else depth
            lines = np.array(group)[numbers.argsort(kind="stable")].reshape(self._count, -1, depth)
            for table in lines.swapaxes(0, 1).tolist():
                yield from self._table(table, sure=True)

    def _unnumbered(self, group: list[Line]) -> Iterator[Passage]:
        count, trained, depth = self._count, self._trained, self._trained
        if len(group) % (count * trained):
            for run in _runs(group):
                first, columns = run[0].tokens, [Cells(line.tokens[-count:]) for line in run]
                is_sideways = len(first) - count in (0, 1) and columns[0].is_row
                if is_sideways and len(run) == trained and (trained != count or not first.is_row):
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
        lines, trained = self._take(chain(*records)), self._trained
        rows = [[token for line in each for token in line.tokens] for each in records]
        full = max(rows, key=len)
        for row in (row for row in rows if len(row) == len(full) - 1 > 0 and full[-1].lead.strip()):
            if row[-1].lead.strip()[1:].endswith(full[-1].lead.strip()):
                row.insert(-1, ABSENT)  # it has some word in the place of its decision
        columns = [*map(Cells, zip_longest(*rows, fillvalue=ABSENT))]
        if len(records[0]) == trained > 1 and len(columns) % trained == 0:
            yield from self._distances(lines, columns)
            return
        # The objects' own values say which is which, in whatever order they come.
        values = np.nan_to_num(self._experiment.tested.values[self._experiment.test_rows].T)
        order, is_named, counts = np.arange(self._count), bool(lines[0].name), columns[0].count_up
        for at in range(3):
            shown = np.nan_to_num([cells.numbers for cells in columns[at : at + len(values)]])
            if sorted(shown.T.tolist()) == sorted(values.T.tolist()):
                order[np.lexsort(values)] = np.lexsort(shown)
                columns, is_named = columns[:at] + columns[at + len(values) :], True
                break
        columns = [cells for at, cells in enumerate(columns) if not self._is_echo(at, columns)]
        columns = [Cells(cells[at] for at in order) for cells in columns]
        near, rest = columns[:trained], columns[trained:]
        is_plain = len(near) == trained and Cells(cells[0] for cells in near).is_row
        is_plain &= all(cells.are_classes for cells in rest) and not records[0][1:]
        if is_plain and not all(cells.are_classes for cells in (near[:1] if rest else near)):
            yield from self._distances(lines, near)
            columns = rest
        working = [cells for cells in columns if not cells.are_classes]
        yield from (_working(lines, cells) for cells in working)
        words = [" ".join(line.words for line in records[at]) for at in order]
        sure &= is_named or len(working) < (len(values) if counts else 1)  # they may be values
        yield from self._keep_classes(lines, [c for c in columns if c.are_classes], words, sure)

    def _is_echo(self, at: int, columns: list[Cells]) -> bool:
        """Whether a column only has the objects' names or numbers, or punctuation."""
        cells, experiment, is_last = columns[at], self._experiment, at == len(columns) - 1
        if not any(token.text.strip("-–—−xX") or token.label >= 0 for token in cells):
            return not (is_last and cells[0].text)
        may_decide = cells.are_classes and (at or is_last or cells.title)
        is_number = cells.count_up or cells.numbers == [*experiment.lines]
        is_name = cells[0].kind == "x" or cells[-1].text == experiment.test_name(self._count - 1)
        return is_name or (is_number and cells[0].kind != "y" and not may_decide)

    def _distances(self, lines: list[Line], columns: list[Cells]) -> Iterator[Passage]:
        """Each training object has as many columns, of which one should be its distance."""
        experiment, trained, width = self._experiment, self._trained, len(columns) // self._trained
        slots = [Cells(chain(*zip(*columns[at::width], strict=True))) for at in range(width)]
        objects, order = np.divmod(np.arange(self._count * trained), trained)
        header = Cells(self._above.get(lines[0].place, NO_LINE).tokens * self._count)
        for names in (each for each in (header, *slots) if len(each) == len(order)):
            may_name = names[0].kind != "value" or names in slots[:-1]
            if may_name and {*names.from_zero[:trained]} == {*names.from_zero} == {*order}:
                order = np.array(names.from_zero, int)
        train, rows = experiment.dataset.train, experiment.train_rows[order]
        echoes = np.array([objects, objects + 1, order, order + 1, *train.values[rows].T]).tolist()
        slots = [s for s in slots if s.numbers not in echoes and s.labels != [*train.labels[rows]]]
        sure = len(slots) == 1 and all(token.kind == "value" for token in slots[0])
        for slot in slots:
            numbers = [token.number for token in slot]
            readings = [Answers.of("distances", objects * trained + order, numbers, sure)]
            if self._count == trained and lines[0].tokens[0].kind != "x":
                readings.append(readings[0]._replace(places=order * trained + objects))
            if (np.diff(np.reshape(slot.numbers, (-1, trained))) >= 0).all():
                readings.append(readings[0]._replace(kind="sorted distances"))
            yield Passage(lines, readings)

    def _keep_classes(
        self, lines: list[Line], columns: list[Cells], words: list[str], sure: bool
    ) -> Iterator[Passage]:
        """Keep a table's columns of classes, and read its words for right and wrong."""
        constant = {each[0].label: each for each in columns[::-1] if len({*each.labels}) == 1}
        if constant.keys() >= {*range(self._size)}:  # they title sums
            columns = [each for each in columns if each is not constant.get(each[0].label)]
        said = [meanings(text, "correct", "wrong") for text in words]
        marks = {at: "wrong" not in found for at, found in enumerate(said) if found}
        if marks and (sum(marks.values()) < len(words) or "correct" in meanings(lines[0].tail)):
            yield Passage(lines, [Answers.exact("marks", [*marks], [*marks.values()])])
        if len(columns) == 2 and ABSENT in columns[1] and columns[0].title == "decision":
            pairs = zip(columns[0].labels, self._truth, strict=True)
            if columns[1].labels == [-1 if given in (true, -1) else true for given, true in pairs]:
                columns.pop()  # the true class, added where the decision is wrong
        is_varied = len({*map(wording, words)}) > 1
        if is_varied and not (columns or marks):
            yield Passage(lines)
        header = self._heads.get(lines[0].place, "").strip(" |")
        fields = re.split(r"[,;|\t]" if {*header} & {*",;|\t"} else r"\s+", header)
        sides = [meanings(x, *SIDES)[:1] for x in fields if not meanings(x, "correct", "wrong")]
        sides = [*filter(None, sides)] if sum(map(len, sides)) == len(columns) else sides
        for cells, side in zip(columns, [*[()] * len(columns), *sides][len(sides) :], strict=True):
            title = cells.title or "".join(side)
            if is_varied and cells.labels == self._truth:
                title = "varied"
            elif title in ("", "class") and (marks or not wording(words[0])):
                title = "bare"
            self._columns.append(ClassColumn(cells, lines, title, sure))

    def _decisions(self) -> Iterator[Passage]:
        clusters: list[list[ClassColumn]] = []  # of columns whose lines take turns
        for column in sorted(self._columns, key=lambda column: column.lines[0].place):
            if not clusters or column.lines[0].place > clusters[-1][0].lines[-1].place:
                clusters.append([])
            clusters[-1].append(column)
        is_decided = any(each.cells.labels != self._truth for each in self._columns)
        yield from (passage for each in clusters for passage in self._decided(each, is_decided))
        wordings = Counter(line.words for line in self._left() if not line.tokens)
        repeated = [line for line in self._free if wordings[line.words] > 1]
        if 2 * len(repeated) >= self._count and not is_decided:
            yield Passage(repeated)  # decisions, perhaps, in words that are no classes

    def _decided(self, cluster: list[ClassColumn], is_decided: bool) -> Iterator[Passage]:
        """The decisions among columns about the same objects. The true class is never those."""
        echoes = [each for each in cluster if each.cells.labels == self._truth]
        others = [each for each in cluster if each not in echoes]
        titled = [each for each in others if each.title == "decision"]
        untitled = [each for each in echoes if each.title != "true"]
        is_swapped = others and not titled and any(each.title == "decision" for each in echoes)
        if is_swapped or any(each.title == "true" for each in others):
            yield Passage(cluster[0].lines, doubt=MISTITLED)
        elif others:
            first, *rivals = titled or others
            may_echo = all(t.label in (self._truth[at], -1) for at, t in enumerate(first.cells))
            is_open = may_echo and not echoes and first.title in ("", "class")
            sure = not (rivals or is_open or first.title in ("correct", "near"))
            readings = [each.decisions(sure) for each in (first, *rivals)]
            yield Passage(first.lines, readings, SEVERAL if rivals else "")
            yield from (_working(c.lines, c.cells) for c in others if rivals or c is not first)
        elif untitled and (echoes[1:] or untitled[-1].title != "class" or not is_decided):
            last, is_twice = untitled[-1], len(echoes) > 1  # then one of the two is the decisions
            may_decide = last.title != "varied" if is_twice else last.title in ("decision", "bare")
            yield Passage(last.lines, [last.decisions(is_twice)] if may_decide else [], ALL_CORRECT)

    def _figures(self) -> Iterator[Passage]:
        headings: dict[int, Line] = {}  # each names the class of the figures beneath it
        for line in [*self._free]:
            heading = headings.get(line.place) if not line.says("total") else None
            if len(line.values) == 1 and _is_label(line.values[0]) and not _figure(line.words):
                headings[line.place + 1] = line
            else:
                self._sentence(line, heading.values[0].label if heading else TOTAL)
            if heading and line not in self._free:
                headings[line.place + 1] = self._take([heading])[0]
            if line.says("best") and metrics_in(line.words):
                yield Passage([line], [Answers.exact("best", [0], [1])], "name another as the best")
        # A figure that has two values, or that only some classes have, may have been misplaced.
        distinct = {(name, label, f"{n.value:.2f}") for name, label, n, *_ in self._stated}
        values = Counter(each[:2] for each in distinct)
        classes = Counter(name for name, label in values if label != TOTAL)
        for name in sorted({"accuracy", "coverage", "TPR"} - {a for a, _ in values}):  # no value
            yield from (Passage([x]) for x in self._lines if x.says(name) and not x.titles[1:])
        if self._stated:
            names, labels, numbers, sure, lines = zip(*self._stated, strict=True)
            keys = [*zip(names, labels, strict=True)]
            once = np.r_[[values[a, b] < 2 and classes[a] in (0, self._size) for a, b in keys]]
            places = [figure_place(*key, self._size) for key in keys]
            yield Passage(lines, [Answers.of("figures", places, numbers, once & sure)])

    def _sentence(self, line: Line, label: int) -> None:
        """Note the figures that a line names. A row under a matrix needs no name."""
        order, last = self._orders.get(line.place), line.values[-1:]
        tokens = [t for t in line.values if t.text.strip("-–—−") or order or t is last[0]]
        tokens = tokens[1:] if tokens[1:] and metrics_in(tokens[1].lead) else tokens  # its rank
        name = next(filter(None, map(_figure, [*(token.lead for token in tokens), line.tail])), "")
        sure = bool(name) and not line.says("other")
        if not name and order and len(tokens) >= self._size:
            name = "assigned" if line.says("total") else "TPR"
        if not name or line.name or (name == "objects" and line.says(*REMARKS)):
            return
        labels = [t for t, after in zip_longest(tokens, tokens[1:]) if _is_label(t, after)]
        label, groups, lead = labels[0].label if labels else label, defaultdict(list), ""
        sure &= label != TOTAL or not line.says("class")
        for token in tokens:
            lead += f" {token.lead}"
            label = TOTAL if "total" in meanings(token.lead) else label
            if any(token is each for each in labels):
                label = token.label
            else:
                name, lead = _figure(lead) or name, ""
                groups[name, label].append(token)
        for (name, label), group in groups.items():
            places, is_sure = [(name, label)] * len(group), sure and (name, label) != ("TPR", TOTAL)
            totals = [name] if name == "assigned" else ["accuracy", "coverage"]  # as RSES ends
            is_list = not any({*token.lead} & {*"(="} for token in group[1:])
            if label == TOTAL and is_list and len(group) - self._size in (0, len(totals)):
                places = [(name, at) for at in order or range(self._size)]
                places += [(figure, TOTAL) for figure in totals]
                is_plain = order or (self._order_is_plain and "[" in group[0].lead)
                is_sure = sure and bool(is_plain) and len(group) == self._size
            for (figure, at), token in zip(places, group, strict=False):
                self._note(line, figure, at, token, is_sure)

    def _is_answer(self, line: Line, is_repeated: bool) -> bool:
        """Whether a line that is left looks like one. Whole numbers in a remark do not."""
        values = Cells(t for t in line.values if t.kind == "value" and t.text.strip("-–—−x?"))
        if line.name and (values or line.says("correct", "wrong")):
            return True
        if not values:  # a figure given in words, unless they head others
            is_last = line is self._lines[-1] and not line.titles[1:]
            is_stated = is_last or re.search(r"[:=]\W*\w", line.words)
            return bool(is_stated) and line.says(*RATIO_NAMES, "correct", "wrong")
        if is_repeated or any(token.number.value % 1 > 0 or "%" in token.text for token in values):
            return True
        above = (self._above.get(line.place - up, line) for up in (0, 1))
        is_aside = len(values) == 1 and any(each.says("prompt") for each in above)
        is_aside |= values.count_up and len(values) == self._trained  # or it numbers the columns
        is_result = not line.shape[-1] and bool({*values[-1].lead} & {*":=>"})
        is_result |= sum(token.label >= 0 for token in values) > 1 and not values.is_row
        looks_so = is_result or len(values) > 3 or not any(map(str.isalpha, line.words))
        return looks_so and not (is_aside or line.says(*REMARKS) or "+" in line.words)


def _runs(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines, divided wherever one does not follow the other."""
    numbered = groupby(enumerate(lines), lambda each: each[1].place - each[0])
    return [[line for _, line in run] for _, run in numbered]


def _working(lines: Sequence[Line], cells: Cells) -> Passage:
    """A column that is right only if it is some step of the method's working."""
    present = {at: token for at, token in enumerate(cells) if token is not ABSENT}
    kind = "neighbours" if cells[0].kind == "y" else "working"
    numbers = Answers.of(kind, [*present], [token.number for token in present.values()])
    labels = Answers.exact("classes", [*present], [token.label for token in present.values()])
    return Passage(lines, [numbers, labels])


def _figure(text: str) -> str:
    """The figure that a text names, if any."""
    return next((name for name in FIGURES if name in meanings(text)), "")


def _is_label(token: Token, after: Token | None = None) -> bool:
    """Whether it says which class a figure is of."""
    is_named = meanings(token.lead)[-1:] == ("class",) or token.lead[-1:].isidentifier()
    if after and _figure(after.lead):
        is_named = is_named or not _figure(token.lead)
    elif after:
        is_named = is_named or bool(re.search(r"[:=>a-z]", after.lead))
    return token.label >= 0 and (is_named or bool(np.isnan(token.number.value)))
