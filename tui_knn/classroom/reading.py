"""Finding the answers in a file as a program printed it, and all else that looks like them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise, zip_longest

import numpy as np

from tui_knn.classroom.answers import FIGURES, RATIO_NAMES, TOTAL, Answers, Number, figure_place
from tui_knn.classroom.lines import Cells, Line, Token, from_zero, meanings, metrics_in
from tui_knn.classroom.object_tables import ObjectTables, Passage, is_row, runs_of, shape_of
from tui_knn.study.experiment import Experiment

RSES_TITLES = ["objects", "accuracy", "coverage"]
REMARKS = "aside", "prompt", "other", "chatter"
NO_LINE = Line(0, 0, "", [], "")


class AnswerReader:
    """Finds a file's `passages`. Each step takes the lines that it accounts for out of `_free`."""

    def __init__(self, lines: list[Line], experiment: Experiment) -> None:
        """The lines have their metrics."""
        self._lines, self._experiment = lines, experiment
        self._size = len(experiment.dataset.classes)
        self._above = {line.place + 1: line for line in lines}
        self._orders: dict[int, list[int]] = {}  # of the matrix that ends above each place
        # A program that does not label its classes may list them as it meets them.
        met = [*dict.fromkeys(experiment.dataset.train.labels.tolist())]
        self._order_is_plain = met == sorted(met)

    def passages(self) -> Iterator[Passage]:
        sections: dict[str | None, dict[Line, None]] = defaultdict(dict)
        titles: dict[int, list[str]] = defaultdict(list)  # of the figures above each place
        for line in self._lines:
            sections[line.metric][line] = None
            titles[line.place + 1] = _titles(line) or titles[line.place]
        for self._free in sections.values():
            self._drop_data()
            yield from self._matrices()
            for line in [*self._free]:
                self._entitle_row(line, titles[line.place])
            yield from ObjectTables(self._experiment, self._free).passages()
            yield from self._figures()
            shapes = Counter(map(shape_of, self._free))
            if unread := [x for x in self._free if self._is_answer(x, shapes[shape_of(x)] > 2)]:
                yield Passage(unread)

    def _take(self, *lines: Line) -> None:
        for line in lines:
            self._free.pop(line, None)

    def _drop_data(self) -> None:
        """Programs print the systems that they have read, and number the columns of a table."""
        experiment, train = self._experiment, self._experiment.dataset.train
        lines = [line for line in self._free if line.values and not line.says("decision")]
        lines = [line for line in lines if ">" not in line.words]
        width = experiment.numeric + 1
        ends = [[t.number.value for t in x.values[-width:-1]] + [x.values[-1].label] for x in lines]
        for data, rows in (train, experiment.train_rows), (experiment.tested, experiment.test_rows):
            table = np.c_[data.values[rows][:, ~experiment.nominal], data.labels[rows]].tolist()
            for at, line in enumerate(lines):
                if ends[at] == table[0] and ends[at : at + len(rows)] == table:
                    self._take(*lines[at : at + len(rows)] if len(line.values) < width + 2 else ())
        for line, below in pairwise(lines):
            may_head = len(below.values) - len(line.values) in (0, 1) and is_row(line.values)
            may_head &= not {*line.words} & {*"=:("}
            is_wide = len(line.values) > self._size or (line.place == 1 and line.text[0] == ",")
            if may_head and is_wide and _count_up(line.values):
                self._take(line)

    def _matrices(self) -> Iterator[Passage]:
        lines = [line for line in self._free if line.values or _titles(line)]
        groups = groupby(lines, lambda line: (len(line.values), shape_of(line)[0]))
        found = []
        for above, rows in pairwise([[NO_LINE], *(r for _, g in groups for r in runs_of(g))]):
            header = above[-1]
            if len(rows) > self._size and self._order(rows[0].values):
                header, *rows = rows
            if len(rows) == self._size and all(is_row(row.values) for row in rows):
                found.append((header, rows))
        for header, rows in found:
            # With no header, and one for each test object, they are rather its working.
            if self._order(header.values) or len(found) % len(self._experiment):
                yield from self._matrix(header, rows)

    def _order(self, tokens: Cells) -> list[int]:
        """The classes in their order, if the tokens are a list of them all."""
        labels, is_pair = [t.label for t in tokens], any({*t.lead} & {*":="} for t in tokens[1:])
        return labels if sorted(labels) == [*range(self._size)] and not is_pair else []

    def _matrix(self, header: Line, rows: list[Line]) -> Iterator[Passage]:
        """The counts, if the rows can be a matrix. Its figures stay, with their titles."""
        size, experiment, order = self._size, self._experiment, self._order(header.values)
        titles, extra = _titles(header), len(rows[0].values) - size
        labels = self._order([row.values[0]._replace(lead="") for row in rows])
        start = int(bool(labels) and extra != len(titles) and extra - 1 in (0, 3, len(titles)))
        may_be_pairs, extra = bool(labels) and not (start or order), extra - start
        labels = labels if start else order or [*range(size)]
        objects = [experiment.truth.tolist().count(label) for label in labels]
        if extra == 3 and not titles and [row.values[-3].number.value for row in rows] == objects:
            titles = RSES_TITLES
        if extra != len(titles) or (not start and re.search(r"[^\W\d]|[:=]", rows[0].words)):
            return
        counts = np.array([[t.number for t in row.values[start : start + size]] for row in rows])
        most = np.inf if order or titles else 2 * max(len(experiment), len(experiment.train_rows))
        if (counts[..., 0] % 1 != 0).any() or counts[..., 0].sum() > most:
            return
        is_inside = self._above.get(rows[0].place) is header and header.values and not order
        is_plain = titles or not (may_be_pairs or is_inside or len(experiment) <= size + 1)
        sure = bool(is_plain and (start or order or self._order_is_plain))
        self._take(*(rows if sure or not titles else ()), header if order else NO_LINE)
        self._orders[rows[-1].place + 1] = order = order or labels
        yield Passage(rows, [Answers.of("matrix", np.c_[labels] * size + order, counts, sure)])
        for row, label in zip(rows, labels, strict=True) if titles and sure else ():
            self._entitle(row, [Token("", "?", label=label)], titles)

    def _entitle_row(self, line: Line, titles: list[str]) -> None:
        """A row of figures: of a class, of a metric in a ranking, or of all."""
        first, rest = line.values[: -len(titles)], line.values[-len(titles) :]
        is_total = line.says("total") or bool(metrics_in(line.words))
        is_footer = line.place in self._orders and not is_total
        is_numbers = len(rest) == len(titles) > 0 and is_row(rest) and not _figure(line.words)
        is_labelled = not first[1:] and (is_total or all(token.label >= 0 for token in first))
        if is_numbers and is_labelled and not is_footer:
            self._entitle(line, [] if is_total else first, titles)

    def _entitle(self, line: Line, label: Cells, titles: list[str]) -> None:
        """Put a sentence in the place of a row."""
        tokens = [token._replace(lead="class ") for token in label]
        for token, title in zip(line.values[-len(titles) :], titles, strict=True):
            tokens.append(token._replace(lead=f"{title} "))
        self._take(line)
        self._free[replace(line, tokens=tokens, tail="")] = None

    def _figures(self) -> Iterator[Passage]:
        stated, lines, headings = [], [], dict[int, Line]()
        for line in [*self._free]:
            heading = headings.get(line.place) if not line.says("total") else None
            is_one_class = len(line.values) == 1 and _is_label(line.values[0], None)
            if is_one_class and not _figure(line.words):
                headings[line.place + 1] = line
            elif found := [*self._sentence(line, heading.values[0].label if heading else TOTAL)]:
                stated += found
                lines += [line] * len(found)
                headings |= {line.place + 1: heading} if heading else {}
                self._take(line, heading or line)
            if line.says("best") and metrics_in(line.words):
                yield Passage([line], [Answers.of("best", [0], [1, 0])], "name another as the best")
        # A figure that has two values, or that only some classes have, may have been misplaced.
        distinct = {(name, label, f"{number.value:.2f}") for name, label, number, _ in stated}
        values = Counter(each[:2] for each in distinct)
        classes = Counter(name for name, label in values if label != TOTAL)
        sure = [s and values[a, b] < 2 and classes[a] in (0, self._size) for a, b, _, s in stated]
        places = [figure_place(name, label, self._size) for name, label, *_ in stated]
        if stated:
            yield Passage(lines, [Answers.of("figures", places, [s[2] for s in stated], sure)])

    def _sentence(self, line: Line, label: int) -> Iterator[tuple[str, int, Number, bool]]:
        """Each figure's name, class and value, and whether it can mean nothing else."""
        order, last = self._orders.get(line.place), line.values[-1:]
        tokens = [t for t in line.values if t.text.strip("-–—−") or order or t is last[0]]
        tokens = tokens[1:] if tokens[1:] and metrics_in(tokens[1].lead) else tokens  # its rank
        name = next(filter(None, map(_figure, [*(token.lead for token in tokens), line.tail])), "")
        sure = bool(name) and not line.says("other")
        if not name and len(tokens) == 1 and ("%" in tokens[0].text or metrics_in(line.words)):
            name = "accuracy" if "%" in tokens[0].text or tokens[0].number.value % 1 > 0 else ""
        name = name or ("TPR" if order and len(tokens) >= self._size else "")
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
            is_list = not any({*token.lead} & {*"(="} for token in group[1:])
            if label == TOTAL and is_list and len(group) - self._size in (0, 2):
                places = [(name, at) for at in order or range(self._size)]
                places += [("accuracy", TOTAL), ("coverage", TOTAL)]  # in RSES's last row
                is_plain = order or (self._order_is_plain and "[" in group[0].lead)
                is_sure = sure and bool(is_plain) and len(group) == self._size
            for (figure, at), token in zip(places, group, strict=False):
                yield _stated(figure, at, token, is_sure)

    def _is_answer(self, line: Line, is_repeated: bool) -> bool:
        """Whether a line that is left looks like one. Whole numbers in a remark do not."""
        values = [t for t in line.values if t.kind == "value" and t.text.strip("-–—−x?")]
        if line.name or not values:
            return bool(line.name and (values or line.says("correct", "wrong")))
        if is_repeated or any(token.number.value % 1 > 0 or "%" in token.text for token in values):
            return True
        above = (self._above.get(line.place - up, line) for up in (0, 1))
        is_choice = len(values) == 1 and any(each.says("prompt") for each in above)
        is_result = not shape_of(line)[-1] and bool({*values[-1].lead} & {*":=>"})
        is_result |= sum(token.label >= 0 for token in values) > 1 and not is_row(values)
        looks_so = is_result or len(values) > 3 or not any(map(str.isalpha, line.words))
        return looks_so and not (is_choice or line.says(*REMARKS) or "+" in line.words)


def with_metrics(lines: list[Line]) -> Iterator[Line]:
    """Each line with the metric last named. A menu names none."""
    menus = set()
    for (count, _), run in groupby(lines, lambda x: (len(metrics_in(x.words)), len(x.tokens))):
        entries = [*run] if count == 1 else []
        entries = [*{metrics_in(line.words): line for line in entries[::-1]}.values()][::-1]
        if entries[1:] and _count_up([token for line in entries for token in line.tokens]):
            menus |= {*entries}
    metric, header = None, NO_LINE
    for before, line in pairwise([NO_LINE, *lines]):
        names, titles = metrics_in(line.words), metrics_in(header.words)
        is_below = titles and not names and line.place == before.place + 1
        if is_below and len(line.tokens) >= len(titles):  # a column for each metric
            is_last = metrics_in(re.split(r"[,;\s]", header.tail.strip(" |"))[-1])
            tokens = line.tokens if is_last else line.tokens[:-1]
            start, cells = tokens[: -len(titles)], tokens[-len(titles) :]
            for title, cell in zip(titles, cells, strict=False):
                yield replace(line, tokens=[*start, cell._replace(lead=" ")], metric=title)
            continue
        header = line if names[1:] and not line.values else NO_LINE
        is_menu = line in menus or (names[1:] and _count_up(line.values))
        if is_menu or (names and line.says("prompt")):
            line = replace(line, tokens=[], tail="menu")
        if line.says("prompt" if names else "metric"):
            metric = None
        for piece in _pieces(line):
            metric = piece.metric = next(iter(metrics_in(piece.words)), metric)
            yield piece


def _pieces(line: Line) -> Iterator[Line]:
    """A line, divided before each metric or each test object if it has answers for several."""
    starts = [at for at, token in enumerate(line.tokens) if metrics_in(token.lead)]
    if not starts[1:] and {token.kind for token in line.tokens[1::2]} == {"value"}:
        starts = [at for at, token in enumerate(line.tokens) if token.kind == "x"]
    for start, end in pairwise([0, *starts[1:], None]):
        yield replace(line, tokens=line.tokens[start:end], tail="" if end else line.tail)


def _count_up(tokens: Cells) -> bool:
    return np.array_equal(from_zero(tokens), range(len(tokens)))


def _figure(text: str) -> str:
    """The figure that a text names, if any."""
    return next((name for name in FIGURES if name in meanings(text)), "")


def _titles(line: Line) -> list[str]:
    """The figures that it is a header of."""
    end = "".join(token.lead for token in line.tokens[-1:] if not token.text) + line.tail
    titles = [name for name, _ in groupby(meanings(end)) if name in FIGURES]
    is_header = {*titles} & {*RATIO_NAMES} and all(token.label >= 0 for token in line.values)
    return titles if is_header else []


def _is_label(token: Token, after: Token | None) -> bool:
    """Whether it says which class a figure is of."""
    is_named = meanings(token.lead)[-1:] == ("class",) or token.lead[-1:].isidentifier()
    if after and _figure(after.lead):
        is_named = is_named or not _figure(token.lead)
    elif after:
        is_named = is_named or bool(re.search(r"[:=>a-z]", after.lead))
    return token.label >= 0 and (is_named or bool(np.isnan(token.number.value)))


def _stated(name: str, label: int, token: Token, sure: bool) -> tuple[str, int, Number, bool]:
    number = token.number
    if name == "correct" and (number.value % 1 or {*token.text} & {*"/%"}):
        name = "score"
    if name in RATIO_NAMES and ("%" in token.text or number.value > 2):
        number = number.as_percent
    is_plain = name in ("accuracy", "coverage", "TPR", "correct") or label != TOTAL
    return name, label, number, sure and is_plain and number.value >= 0
