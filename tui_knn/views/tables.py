"""The confusion matrix and the ranking."""

from collections.abc import Callable, Sequence

import numpy as np
from rich.text import Text

from tui_knn.knn.scores import Figures, Scores
from tui_knn.study.study import Result, ranked
from tui_knn.views.document import GAP, Grid
from tui_knn.views.numbers import percent, ratio
from tui_knn.views.text import NAME_WIDTH, NOTHING, Part, bar, class_name, line

FIGURE_TITLES = ("No. of obj.", "Accuracy", "Coverage")
RATE_TITLE = "True Positive Rate"
SHORT_TITLES = ("Obj.", "Acc.", "Cov.", "TP Rate")
SHORT_NAME = 12

Decorate = Callable[[Text, int, int], Text]  # a cell, its row and its column


def undecorated(cell: Text, row: int, column: int) -> Text:
    return cell


def count_cell(scores: Scores, row: int, column: int) -> Text:
    count = int(scores.matrix[row, column])
    return line((str(count), "dim" if not count else "bold green" if row == column else "red"))


def matrix_grid(
    scores: Scores,
    classes: Sequence[str],
    rows: Sequence[int] | None = None,
    columns: Sequence[int] | None = None,
    *,
    name_width: int = NAME_WIDTH,
    short: bool = False,
    decorate: Decorate = undecorated,
) -> Grid:
    """The RSES matrix, or a window on it. The three figures count as columns after the classes."""
    count = len(classes)
    rows, columns = rows or range(count), columns or range(count)
    *titles, rate_title = SHORT_TITLES if short else (*FIGURE_TITLES, RATE_TITLE)

    def cells(row: int) -> list[Part]:
        of = scores.per_class[row]
        figures = str(of.objects), ratio(of.accuracy), ratio(of.coverage)
        return [
            class_name(classes, row, SHORT_NAME if short else NAME_WIDTH),
            *(decorate(count_cell(scores, row, column), row, column) for column in columns),
            *(decorate(line(figure), row, count + at) for at, figure in enumerate(figures)),
        ]

    header: list[Part] = ["", *(class_name(classes, at, name_width) for at in columns), *titles]
    rates = [ratio(scores.per_class[column].true_positive_rate) for column in columns]
    return Grid(header, map(cells, rows), "<>", [rate_title, *rates, "", "", ""], ruled=True)


def confusions_grid(scores: Scores, classes: Sequence[str]) -> Grid:
    """The matrix row by row, for more classes than any page is wide."""

    def cells(row: int) -> list[Part]:
        of, counts = scores.per_class[row], scores.matrix[row]
        given = ", ".join(f"{classes[at]}: {counts[at]}" for at in np.flatnonzero(counts).tolist())
        figures = ratio(of.accuracy), ratio(of.coverage), ratio(of.true_positive_rate)
        return [class_name(classes, row), str(of.objects), *figures, given]

    header = ["", *FIGURE_TITLES, RATE_TITLE, "Assigned to"]
    return Grid(header, map(cells, range(len(classes))), "<>>>><")


def totals_line(total: Figures) -> Text:
    return line(
        "Total accuracy ",
        (ratio(total.accuracy), "bold"),
        f" ({total.correct}/{total.covered}) · Total coverage ",
        (ratio(total.coverage), "bold"),
        f" ({total.covered}/{total.objects})",
    )


def ranking_grid(results: Sequence[Result], width: int) -> Grid:
    """The bars take what room there is."""
    titles = ["#", "Metric", "Correct", "Score", "", "95% interval", "Accuracy", "Coverage"]

    def cells(place: int | None, result: Result, room: int) -> list[Part]:
        total, style = result.scores.total, "bold" if place == 1 else ""
        low, high = total.interval
        return [
            (str(place or NOTHING), style),
            (result.metric.title, style),
            f"{total.correct}/{total.objects}",
            (percent(total.score, 2), style),
            (bar(total.score or 0, room), "green" if place == 1 else "blue"),
            f"{low * 100:.1f}–{percent(high)}",
            ratio(total.accuracy),
            ratio(total.coverage),
        ]

    def grid(room: int) -> Grid:
        return Grid(
            titles, (cells(*entry, room) for entry in ranked(results)), "><>><>", ruled=True
        )

    return grid(min(40, max(1, width - grid(0).width - GAP)))


def ranking_verdict(results: Sequence[Result]) -> Text:
    """Whether the lead means anything."""
    (_, first), *rest = ranked(results)
    if not rest:
        return line("Score is correct answers out of all test objects.")
    low = first.scores.total.interval[0]
    close = [other for _, other in rest if other.scores.total.interval[1] >= low]
    if not close:
        return line(f"{first.metric.title} leads, and its interval is clear of all the others.")
    who = (
        "all the others"
        if len(close) == len(rest) > 1
        else " and ".join(r.metric.title for r in close)
    )
    return line(f"The interval of {first.metric.title} overlaps {who}, so the order may be luck.")
