"""How well a method did: the confusion matrix in any room, and the ranking of the metrics."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
from rich.table import Table
from rich.text import Text

from tui_knn.arrays import Ints
from tui_knn.knn.scores import Figures, Scores, chance_of_lead
from tui_knn.phrases import NOTHING, listed, percent, ratio
from tui_knn.study.run import Result, ranked
from tui_knn.views.document import GAP, Listing, as_listing, ruled_table, table_lines
from tui_knn.views.text import NAME_WIDTH, Part, bar, beside, class_name, clip, joined, line, marker
lazy from tui_knn.views.plots import has_halves, labels_along, shaded

FIGURE_TITLES = ("No. of obj.", "Accuracy", "Coverage")
RATE_TITLE = "True Positive Rate"
SHORT_TITLES = ("Obj.", "Acc.", "Cov.", "TP Rate")
CORNER = "true\\assigned"  # one word, so that `check` takes none of it for a class
SIDES = "Rows are true classes, and columns assigned ones."  # where the corner has no room
LEGEND = "Rows: true classes. Acc. is recall among the covered; TP Rate is precision."
RULED_LINES = 4  # the header, the rates, and a rule for each
SHORT_NAME = 12
RATE_WIDTH = 7  # 0.500 and the gap
MOST_TABLED = 11  # classes on a screen; Rich takes over 20 ms for more, so they get a heat map
HEAT = 234, 22, 28, 34, 40, 231, 196, 160, 88, 52  # blank, right from 1 to 4, the cursor, wrong
FULL_HEAT, CURSOR_HEAT = 4, 5
PAIRS_WIDTH = 18  # at least, beside the heat map
LINE_WIDTH = 76  # inside a pane's frame, at 80 columns
LUCK = 0.05  # a lead that is at least this likely by chance proves nothing

type Decorate = Callable[[Text, int, int], Text]  # a cell, its row and its column


def undecorated(cell: Text, row: int, column: int) -> Text:
    return cell


def count_cell(scores: Scores, row: int, column: int) -> Text:
    count = int(scores.matrix[row, column])
    if not count:
        return line(("0", "dim"))
    return line((str(count), "bold green" if row == column else "red"))


def _figures(scores: Scores, row: int, decorate: Decorate = undecorated) -> list[Text]:
    """A class's objects, accuracy and coverage, which are columns after the classes; its rate."""
    of, first = scores.per_class[row], len(scores.per_class)
    figures = str(of.objects), ratio(of.accuracy), ratio(of.coverage)
    cells = (decorate(line(figure), row, at) for at, figure in enumerate(figures, first))
    return [*cells, line(ratio(of.true_positive_rate))]


def matrix_table(
    scores: Scores, classes: Sequence[str], *, short: int = 0, decorate: Decorate = undecorated
) -> Table:
    """The RSES matrix. With `short`, it has brief titles, and its columns' names that long."""
    labels = range(len(classes))
    corner, titles, rate, longest = CORNER, FIGURE_TITLES, RATE_TITLE, NAME_WIDTH
    if short:
        corner, titles, rate, longest = "", SHORT_TITLES[:3], SHORT_TITLES[3], SHORT_NAME
    rates = [rate, *(ratio(of.true_positive_rate) for of in scores.per_class), "", "", ""]

    def cells(row: int) -> list[Part]:
        counts = (decorate(count_cell(scores, row, at), row, at) for at in labels)
        return [class_name(classes, row, longest), *counts, *_figures(scores, row, decorate)[:3]]

    names = (class_name(classes, at, short or longest) for at in labels)
    return ruled_table([(corner, "dim not bold"), *names, *titles], map(cells, labels), "<>", rates)


def confusions_table(scores: Scores, classes: Sequence[str]) -> Listing:
    """The matrix row by row, for more classes than any page is wide."""

    def cells(row: int) -> list[Part]:
        counts = scores.matrix[row]
        given = ", ".join(f"{classes[at]}: {counts[at]}" for at in np.flatnonzero(counts).tolist())
        return [class_name(classes, row), *_figures(scores, row), given]

    header = ["True class", *FIGURE_TITLES, RATE_TITLE, "Assigned to"]
    return Listing(header, map(cells, range(len(classes))), "<>>>><")


def recall_line() -> Text:
    """The usual names of RSES's figures. An object that is not covered counts in neither."""
    names = f"Accuracy is recall among covered objects; {RATE_TITLE} is precision."
    return line(names, style="dim")


def totals_line(total: Figures) -> Text:
    right, covered = f"{total.correct}/{total.covered}", f"{total.covered}/{total.objects}"
    accuracy = t"Total accuracy {ratio(total.accuracy):bold} ({right})"
    return line(accuracy, t" · Total coverage {ratio(total.coverage):bold} ({covered})")


def scores_line(result: Result) -> Text:
    """The score, two figures that keep it honest and, with two classes, the AUC, on one line."""
    total, experiment = result.scores.total, result.run.experiment
    score, balanced = percent(total.score), percent(total.balanced)
    tested = sum(of.objects > 0 for of in result.scores.per_class)
    start = t"Score {score:bold} · balanced {balanced}"
    if result.run.balanced and tested:
        start = t"Score {score} · balanced {balanced:bold} (chance {percent(1 / tested, 0)})"
    label, baseline = experiment.baseline
    start += t" · baseline {percent(baseline)}"
    auc = "" if result.auc is None else f" · AUC {ratio(result.auc)}"
    commonest = class_name(experiment.dataset.classes, label, SHORT_NAME)
    whole = line(start, t" (always {commonest})", auc)
    return whole if whole.cell_len <= LINE_WIDTH else line(start, auc)


def most_confused(scores: Scores) -> list[tuple[int, int]]:
    """Each true class and the other that it was assigned to, the commonest pair first."""
    rows, columns = np.nonzero(scores.matrix * ~np.eye(len(scores.matrix), dtype=bool))
    order = np.argsort(-scores.matrix[rows, columns], kind="stable")
    return list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))


@dataclass(frozen=True)
class MatrixView:
    """The whole matrix in the room that there is: as a table, or else as a heat map."""

    scores: Scores
    classes: Sequence[str]
    colours: str | None
    cursor: tuple[int, int] = -1, -1  # the three figures count as columns after the classes
    decorate: Decorate = undecorated

    def lines(self, width: int, height: int) -> list[Text]:
        """The matrix, and what its titles mean."""
        count, legend = len(self.classes), line(LEGEND, style="dim")
        is_few = count <= min(MOST_TABLED, height - 2)
        if is_few and count + RULED_LINES < height and (count + 3) * RATE_WIDTH < width:
            for short in 0, SHORT_NAME, 8, RATE_WIDTH - GAP:
                table = matrix_table(self.scores, self.classes, short=short, decorate=self.decorate)
                if as_listing(table).width <= width:
                    return [*table_lines(table), legend if short else recall_line()]
        if is_few:
            lines = table_lines(self._narrow_table())
            if lines[0].cell_len <= width:
                return [*lines, legend]
        return [*self._heat_map(width, height - 1), legend]

    def _narrow_table(self) -> Table:
        """With the rates as a last column, and markers for the names that are over three long."""
        labels = range(len(self.classes))
        names = headings = [class_name(self.classes, at, SHORT_NAME) for at in labels]
        if max(name.cell_len for name in names) > 3:
            headings = [line(marker(at)) for at in labels]
            names = [line(headings[at], " ", names[at]) for at in labels]

        def cells(row: int) -> list[Part]:
            counts = (self.decorate(count_cell(self.scores, row, at), row, at) for at in labels)
            figures = (line(" ", each) for each in _figures(self.scores, row, self.decorate))
            return [names[row], *counts, *figures]

        table = ruled_table(["", *headings, *SHORT_TITLES], map(cells, labels), "<>")
        table.box = None
        return table

    def _heat_map(self, width: int, height: int) -> list[Text]:
        """A dot of colour for each count, or for the worst of several, beside the worst pairs."""
        count, halves = len(self.classes), 1 + has_halves(self.colours)
        down = math.ceil(count / (max(height - 2, 1) * halves))  # classes to a dot
        bands = batched(self.classes[::down], halves, strict=False)
        names = [line(" ".join(clip(name, 7) for name in band), style="dim") for band in bands]
        side = max(name.cell_len for name in names) + 1
        room = max(width - side - PAIRS_WIDTH - GAP, 4)
        across = math.ceil(count / room)
        size = min(room // math.ceil(count / across), 2)  # characters to a dot

        levels = self._levels(down, across).repeat(size, axis=1)
        levels = np.pad(levels, [(0, len(levels) % halves), (0, 0)])
        wide = side + levels.shape[1]
        headings = ((side + at // across * size, clip(self.classes[at], 6)) for at in range(count))
        dots = beside([names, shaded(levels, HEAT, self.colours)], [side, wide - side])
        plot = [labels_along(headings, wide), *dots]
        pairs = self._pairs(width - wide - GAP, len(plot))

        row = max(self.cursor[0], 0)
        titled = zip(SHORT_TITLES, _figures(self.scores, row, self.decorate), strict=True)
        figures = joined("  ", (line(t"{title:dim} {figure}") for title, figure in titled))
        name = class_name(self.classes, row, SHORT_NAME)
        lines = beside([plot, pairs], [wide, width - wide - GAP], " " * GAP)
        return [*lines, line(t"Class {name}:  {figures}")]

    def _levels(self, down: int, across: int) -> Ints:
        """Each dot's place in HEAT: a class's score or, below 0, its errors against the worst."""
        matrix, (row, column) = self.scores.matrix, self.cursor
        errors = matrix - np.diag(matrix.diagonal())

        def dots(shares: np.ndarray) -> Ints:
            shares = np.maximum.reduceat(shares, range(0, len(matrix), down), axis=0)
            shares = np.maximum.reduceat(shares, range(0, len(matrix), across), axis=1)
            return np.ceil(shares * FULL_HEAT).astype(np.intp)

        right = dots(np.diag([each.score or 0 for each in self.scores.per_class]))
        levels = np.where(right, right, -dots(errors / errors.max(initial=1)))
        if 0 <= column < len(matrix):
            levels[row // down, column // across] = CURSOR_HEAT
        return levels

    def _pairs(self, width: int, height: int) -> list[Text]:
        """The page of the most confused pairs that the cursor is on."""
        pairs, room = most_confused(self.scores), height - 1
        first = pairs.index(self.cursor) // room * room if self.cursor in pairs else 0
        rows = []
        for pair in pairs[first : first + room]:
            names = (class_name(self.classes, at, (width - 10) // 2) for at in pair)
            count = self.decorate(count_cell(self.scores, *pair), *pair)
            rows.append([joined((" as ", "dim"), names), count])
        return Listing(["most confused", ""], rows, "<>").lines()


def ranking_table(results: Sequence[Result], width: int, rows: range | None = None) -> Table:
    """The metrics from best to worst, or only those `rows`. The bars take what room there is."""
    by_balance, order = results[0].run.balanced, ranked(results)
    merits = ["Balanced", "", "Score"] if by_balance else ["Score", "", "95% interval"]
    titles = ["#", "Metric", "Correct", *merits, "Accuracy", "Coverage"]

    def cells(place: int | None, result: Result, room: int) -> list[Part]:
        total = result.scores.total
        merit, (low, high) = total.merit(by_balance), total.interval
        style, colour = ("bold", "green") if place == 1 else ("", "blue")
        return [
            (str(place or NOTHING), style),
            (result.run.title, style),
            f"{total.correct}/{total.objects}",
            (percent(merit, 2), style),
            (bar(merit, room), colour),
            percent(total.score, 2) if by_balance else f"{low * 100:.1f}–{percent(high)}",
            ratio(total.accuracy),
            ratio(total.coverage),
        ]

    unbarred = Listing(titles, (cells(*entry, 0) for entry in order), "<")
    room = min(max(width - unbarred.width - GAP, 1), 40)
    shown = (cells(*order[at], room) for at in rows or range(len(order)))
    return ruled_table(titles, shown, "><>><>")


def _may_be_luck(one: Result, other: Result) -> bool:
    """The sign test, on the objects that only one of the two gets right."""
    wins, losses = int((one.right & ~other.right).sum()), int((other.right & ~one.right).sum())
    return chance_of_lead(wins, losses) >= LUCK


def ranking_verdict(results: Sequence[Result]) -> Text:
    """Whether the lead means anything. All met the same objects, so they compare in pairs."""
    (_, first), *rest = ranked(results)
    if first.run.balanced:
        return line("Under equal priors the balanced score ranks: the mean of the classes' scores.")
    if not rest:
        return line("Score is correct answers out of all test objects.")
    leader, level = first.run.title, [each.run.title for place, each in rest if place == 1]
    if level:
        return line(f"{listed([leader, *level])} share first place.")
    close = [other.run.title for _, other in rest if _may_be_luck(first, other)]
    if not close:
        return line(f"{leader} leads, and by more than luck would give (sign test, p < {LUCK}).")
    others = "the others" if len(close) == len(rest) > 1 else listed(close)
    return line(f"That {leader} stands above {others} may be luck (sign test, p ≥ {LUCK}).")
