"""How well a method did: the confusion matrix in any room, and the ranking of the metrics."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from tui_knn.arrays import Floats
from tui_knn.knn.scores import Figures, Scores, chance_of_lead
from tui_knn.phrases import NOTHING, listed, percent, ratio
from tui_knn.study.run import Result, ranked
from tui_knn.views import text
from tui_knn.views.document import GAP, Listing, as_lines, as_listing, ruled_table, table_lines
from tui_knn.views.text import Part, bar, beside, class_name, clip, fit, joined, line
lazy from tui_knn.views.plots import Paints, Spot, labels_along, painted, round_step

FIGURE_TITLES = ("No. of obj.", "Accuracy", "Coverage")
RATE_TITLE = "True Positive Rate"
SHORT_TITLES = ("Obj.", "Acc.", "Cov.", "TP Rate")
CORNER = "true\\assigned"  # one word, so that `check` takes none of it for a class
SIDES = "Rows are true classes, and columns assigned ones."  # where the corner has no room
RULED_LINES = 4  # the header, the rates, and a rule for each
SHORT_NAME = 12
RATE_WIDTH = 7  # 0.500 and the gap
MOST_RULED = 15  # classes on a screen; more are quicker to draw, and to read, as a grid
NO_COUNT = Text("·", "dim")
WIDEST_COUNT = 5  # of a column in the grid
PAIRS_WIDTHS = 18, 28  # beside the heat map, as the names need
LUCK = 0.05  # a lead that is at least this likely by chance proves nothing

type Decorate = Callable[[Text, int, int], Text]  # a cell, its row and its column


def undecorated(cell: Text, row: int, column: int) -> Text:
    return cell


def count_cell(scores: Scores, row: int, column: int) -> Text:
    count = int(scores.matrix[row, column])
    if not count:
        return line(("0", "dim"))
    return line((str(count), "bold green" if row == column else "red"))


def _figure_cells(scores: Scores, row: int, decorate: Decorate = undecorated) -> list[Text]:
    """A class's objects, accuracy and coverage, which count as columns after the classes."""
    of, first = scores.per_class[row], len(scores.per_class)
    figures = str(of.objects), ratio(of.accuracy), ratio(of.coverage)
    return [decorate(line(figure), row, at) for at, figure in enumerate(figures, first)]


def matrix_table(
    scores: Scores, classes: Sequence[str], *, short: int = 0, decorate: Decorate = undecorated
) -> Table:
    """The RSES matrix. With `short`, it has brief titles, and its columns' names that long."""
    labels = range(len(classes))
    corner, titles, across, down = CORNER, FIGURE_TITLES, text.NAME_WIDTH, text.NAME_WIDTH
    rates = [RATE_TITLE, *(ratio(of.true_positive_rate) for of in scores.per_class), "", "", ""]
    if short:
        corner, titles, across, down = "", SHORT_TITLES[:3], short, SHORT_NAME
        rates[0] = SHORT_TITLES[3]

    def cells(row: int) -> list[Part]:
        counts = (decorate(count_cell(scores, row, at), row, at) for at in labels)
        return [class_name(classes, row, down), *counts, *_figure_cells(scores, row, decorate)]

    names = (class_name(classes, at, across) for at in labels)
    return ruled_table([(corner, "dim not bold"), *names, *titles], map(cells, labels), "<>", rates)


def confusions_table(scores: Scores, classes: Sequence[str]) -> Listing:
    """The matrix row by row, for more classes than any page is wide."""

    def cells(row: int) -> list[Part]:
        rate, counts = ratio(scores.per_class[row].true_positive_rate), scores.matrix[row]
        given = ", ".join(f"{classes[at]}: {counts[at]}" for at in np.flatnonzero(counts).tolist())
        return [class_name(classes, row), *_figure_cells(scores, row), rate, given]

    header = ["True class", *FIGURE_TITLES, RATE_TITLE, "Assigned to"]
    return Listing(header, map(cells, range(len(classes))), "<>>>><")


def recall_line() -> Text:
    """The usual names of RSES's figures. An object that is not covered counts in neither."""
    return line(
        f"Accuracy is recall among covered objects; {RATE_TITLE} is precision.", style="dim"
    )


def short_legend(room: int) -> list[Text]:
    """What a matrix with brief titles leaves unsaid, in two lines if there is room, or in one."""
    names = "Acc. is recall among the covered; TP Rate is precision."
    texts = [SIDES, names] if room > 1 else [f"Rows: true classes. {names}"]
    return [line(each, style="dim") for each in texts]


def totals_line(total: Figures) -> Text:
    right, covered = f"{total.correct}/{total.covered}", f"{total.covered}/{total.objects}"
    return line(
        t"Total accuracy {ratio(total.accuracy):bold} ({right}) · ",
        t"Total coverage {ratio(total.coverage):bold} ({covered})",
    )


def scores_line(result: Result) -> Text:
    """The score, two figures that keep it honest and, with two classes, the AUC."""
    total, experiment = result.scores.total, result.run.experiment
    score, balanced = percent(total.score), percent(total.balanced)
    tested = sum(of.objects > 0 for of in result.scores.per_class)
    start = t"Score {score:bold} · balanced {balanced}"
    if result.run.balanced and tested:
        start = t"Score {score} · balanced {balanced:bold} (chance {percent(1 / tested, 0)})"
    label, baseline = experiment.baseline
    commonest = class_name(experiment.dataset.classes, label, SHORT_NAME)
    start += t" · baseline {percent(baseline)} (always {commonest})"
    if result.auc is None:
        return line(start)
    return line(start, f" · AUC {ratio(result.auc)}")


def most_confused(scores: Scores) -> list[tuple[int, int]]:
    """Each true class and the other that it was assigned to, the commonest pair first."""
    rows, columns = np.nonzero(scores.matrix * ~np.eye(len(scores.matrix), dtype=bool))
    order = np.argsort(-scores.matrix[rows, columns], kind="stable")
    return list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))


class MatrixView:
    """The whole matrix in the room that there is: as a table, a grid of counts or a heat map."""

    def __init__(
        self,
        scores: Scores,
        classes: Sequence[str],
        paints: Paints,
        cursor: tuple[int, int] = (-1, -1),  # the three figures count as columns after the classes
        decorate: Decorate = undecorated,
    ) -> None:
        self.scores, self.classes, self.paints = scores, classes, paints
        self.cursor, self.decorate = cursor, decorate
        self._longest = max(cell_len(clip(name)) for name in classes)

    def lines(self, width: int, height: int) -> list[Text]:
        """The matrix, and what its titles mean."""
        return self._table(width, height) or self._grid(width, height) or self._map(width, height)

    @cached_property
    def _heat(self) -> Floats:
        """From 0 to 1. A class's score on the diagonal; elsewhere, against the worst confusion."""
        matrix = self.scores.matrix
        errors = matrix - np.diag(matrix.diagonal())
        scores = [each.score or 0 for each in self.scores.per_class]
        return errors / errors.max(initial=1) + np.diag(scores)

    def _table(self, width: int, height: int) -> list[Text]:
        spare = height - len(self.classes) - RULED_LINES
        if spare < 1 or len(self.classes) > min(width // RATE_WIDTH, MOST_RULED):
            return []
        for short in 0, SHORT_NAME, 8, RATE_WIDTH - GAP:
            table = matrix_table(self.scores, self.classes, short=short, decorate=self.decorate)
            if as_listing(table).width <= width:
                legend = short_legend(spare) if short else [recall_line(), Text()][:spare]
                return [*table_lines(table), *legend]
        return []

    def _grid(self, width: int, height: int) -> list[Text]:
        """Every count, on a ground as strong as the count."""
        labels, longest = range(len(self.classes)), self._longest
        if len(labels) + 3 > height:
            return []
        figures = Listing(SHORT_TITLES, map(self._figures, labels), ">")
        room = (width - min(longest, SHORT_NAME) - 3 - figures.width - GAP) // len(labels) - 1
        room, digits = min(room, WIDEST_COUNT), len(str(self.scores.matrix.max()))
        if room < digits:
            return []
        names = headings = [class_name(self.classes, at) for at in labels]
        if longest > room:  # the columns have markers, which the rows explain
            names = [text.class_tag(self.classes, at, SHORT_NAME) for at in labels]
            headings = [line((text.marker(at), text.colour(at))) for at in labels]

        table = Table(box=None, padding=0, header_style="")
        table.add_column(width=max(name.cell_len for name in names) + 1)
        size = min(max(digits, longest, 2), room)
        for heading in headings:
            table.add_column(heading, justify="right", width=size + 1)
        for title, needed in zip(SHORT_TITLES, figures.widths, strict=True):
            table.add_column(line((title, "dim")), justify="right", width=needed + GAP)
        for row in labels:
            counts = (self._count(row, column) for column in labels)
            table.add_row(names[row], *counts, *map(line, figures.rows[row]))
        legend = short_legend(height - len(labels) - 2)
        return [*table_lines(table), *legend, self._confused_line(width)]

    def _count(self, row: int, column: int) -> Text:
        heat = self._heat[row, column]
        if not heat and (row, column) != self.cursor:
            return NO_COUNT
        cell = count_cell(self.scores, row, column)
        if not (heat and self.paints.inks):
            return self.decorate(cell, row, column)
        cell = self.decorate(line(cell.plain), row, column)
        cell.style = f"{self.paints.strong} on {self.paints.heat(heat / 2, good=row == column)}"
        return cell

    def _figures(self, row: int) -> list[Part]:
        rate = ratio(self.scores.per_class[row].true_positive_rate)
        return [*_figure_cells(self.scores, row, self.decorate), rate]

    def _confused_line(self, width: int) -> Text:
        """As many of the worst pairs as fit."""
        names = [clip(name, SHORT_NAME) for name in self.classes]
        pairs = [
            f"{names[row]} as {names[column]} ({self.scores.matrix[row, column]:,})"
            for row, column in most_confused(self.scores)[:8]
        ]
        tries = (line(f"Most confused: {listed(pairs[:n])}.") for n in range(len(pairs), 0, -1))
        return next((each for each in tries if each.cell_len <= width), Text())

    def _map(self, width: int, height: int) -> list[Text]:
        """A dot of colour for each count, or for the worst of several, beside the worst pairs."""
        count, halves = len(self.classes), 1 + self.paints.has_halves
        down = math.ceil(count / (max(height - 3, 1) * halves))  # classes to a dot
        starts = range(0, count, down * halves)
        names = [self._row_name(range(count)[at : at + down * halves]) for at in starts]
        side = max(name.cell_len for name in names) + 1
        for_pairs = int(np.clip(2 * self._longest + 12, *PAIRS_WIDTHS))
        room = max(width - side - for_pairs - GAP, 4)
        across = math.ceil(count / room)
        size = min(room // math.ceil(count / across), 2)  # characters to a dot

        wide = side + math.ceil(count / across) * size
        headings = ((side + at // across * size, clip(self.classes[at], 6)) for at in range(count))
        plot = [labels_along(headings, wide)]
        for name, spots in zip(names, self._dots(down, across), strict=True):
            plot.append(line(fit(name, side), painted((sign * size, s) for sign, s in spots)))
        pairs = self._pairs(width - wide - GAP, len(plot))

        row = max(self.cursor[0], 0)
        titled = zip(("objects", *SHORT_TITLES[1:]), self._figures(row), strict=True)
        figures = joined("  ", (line(t"{title:dim} {figure}") for title, figure in titled))
        return [
            *beside([plot, pairs], [wide, width - wide - GAP], " " * GAP),
            *short_legend(height - len(plot) - 1),
            line(t"Class {class_name(self.classes, row, SHORT_NAME)}:  {figures}"),
        ]

    def _dots(self, down: int, across: int) -> list[list[Spot]]:
        """The lines of the heat map, where a dot has that many true and assigned classes."""
        count, paints = len(self.classes), self.paints
        heat = np.maximum.reduceat(self._heat, range(0, count, down), axis=0)
        heat = np.maximum.reduceat(heat, range(0, count, across), axis=1)
        right = {(at // down, at // across) for at in range(count) if self._heat[at, at]}
        cursor = None
        if self.cursor[1] < count:
            cursor = self.cursor[0] // down, self.cursor[1] // across

        def ground(row: int, column: int) -> str:
            if row == len(heat):  # the lower half of the last line
                return paints.blank
            if (row, column) == cursor:
                return paints.strong
            return paints.heat(heat[row, column], good=(row, column) in right)

        def spot(row: int, column: int) -> Spot:
            if paints.grounds:
                return paints.halves(ground(row, column), ground(row + paints.has_halves, column))
            if (row, column) == cursor:
                return "◉", "bold reverse"
            return paints.shades[math.ceil(heat[row, column] * (len(paints.shades) - 1))], ""

        rows = range(0, len(heat), 1 + paints.has_halves)
        return [[spot(row, column) for column in range(heat.shape[1])] for row in rows]

    def _row_name(self, labels: Sequence[int]) -> Text:
        """Both classes of a line if they are short, or else the cursor's or the first."""
        chosen = self.cursor[0]
        if len(labels) > 2 or self._longest > 3:
            labels = [chosen] if chosen in labels else labels[:1]
        names = ((clip(self.classes[at], 8), "bold" if at == chosen else "dim") for at in labels)
        return joined(" ", names)

    def _pairs(self, width: int, height: int) -> list[Text]:
        """The page of the most confused pairs that the cursor is on."""
        pairs, name_width = most_confused(self.scores), min((width - 12) // 2, SHORT_NAME)
        if not pairs:
            return []
        room = max(height - 1, 1)
        first = pairs.index(self.cursor) // room * room if self.cursor in pairs else 0

        def cells(row: int, column: int) -> list[Part]:
            names = (class_name(self.classes, at, name_width) for at in (row, column))
            count = self.decorate(line(f"{self.scores.matrix[row, column]:,}"), row, column)
            return [joined((" as ", "dim"), names), count]

        rows = (cells(*pair) for pair in pairs[first : first + room])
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


def _head_to_head(one: Result, other: Result) -> tuple[int, int]:
    """How many objects only the one gets right, and how many only the other."""
    return int((one.right & ~other.right).sum()), int((other.right & ~one.right).sum())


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
    close = [o.run.title for _, o in rest if chance_of_lead(*_head_to_head(first, o)) >= LUCK]
    if not close:
        return line(f"{leader} leads, and by more than luck would give (sign test, p < {LUCK}).")
    others = "the others" if len(close) == len(rest) > 1 else listed(close)
    return line(f"That {leader} stands above {others} may be luck (sign test, p ≥ {LUCK}).")


def intervals(results: Sequence[Result], width: int) -> list[Text]:
    """Each score within its interval, on one axis, so that an overlap can be seen."""
    side = max(len(each.run.title) for each in results) + GAP
    lows, highs = zip(*(each.scores.total.interval for each in results), strict=True)
    room = width - side - 3
    step = round_step(max((max(highs) - min(lows)) * 8 / room, 0.001))
    first, last = math.floor(min(lows) / step), math.ceil(max(highs) / step - 1e-9)

    def column(score: float) -> int:
        return round((score / step - first) / max(last - first, 1) * (room - 1))

    def stroke(result: Result) -> Text:
        total, style = result.scores.total, "green" if result is results[0] else "blue"
        low, high = map(column, total.interval)
        spots = [(" ", "")] * room
        for tick in range(first, last + 1):
            spots[column(tick * step)] = "·", "dim"
        spots[low : high + 1] = [("─", style)] * (high + 1 - low)
        spots[column(total.score or 0)] = "●", f"bold {style}"
        return line(fit(line(result.run.title), side), painted(spots))

    ticks = ((side + column(at * step), f"{100 * at * step:g}%") for at in range(first, last + 1))
    title = line("Scores and their 95% intervals", style="dim")
    return [title, *map(stroke, results), labels_along(ticks, width)]


def duels(results: Sequence[Result]) -> list[Text]:
    """The counts behind the sign test. The leader comes first."""
    leader, *rest = results
    if not rest:
        return []

    def cells(other: Result) -> list[Part]:
        wins, losses = _head_to_head(leader, other)
        chance = chance_of_lead(wins, losses)
        p = "< 0.001" if chance < 0.001 else f"{chance:.3f}"
        return [other.run.title, f"{wins:,}", f"{losses:,}", p]

    title = leader.run.title
    header = [f"{title} against", f"only {title} right", "only the other right", "p"]
    return Listing(header, map(cells, rest), "<>").lines()


def by_class(results: Sequence[Result], width: int) -> list[Text]:
    """Each class's score under each metric, with the best in bold."""
    classes = results[0].run.experiment.dataset.classes
    tested = [at for at, each in enumerate(results[0].scores.per_class) if each.objects]
    if len(tested) > width // 3:
        return []
    best = {at: max(each.scores.per_class[at].correct for each in results) for at in tested}

    def cell(result: Result, label: int) -> Part:
        of = result.scores.per_class[label]
        return percent(of.score, 0), "bold" if of.correct == best[label] else ""

    header: list[Part] = ["Score by class", *(class_name(classes, at, SHORT_NAME) for at in tested)]
    rows = ([each.run.title, *(cell(each, at) for at in tested)] for each in results)
    return as_lines([Listing(header, rows, "<>")], width)
