"""The data itself as tables, a window at a time, so that length costs nothing."""

from collections.abc import Mapping, Sequence

import numpy as np

from tui_knn.data.dataset import Attribute, Column, Role
from tui_knn.study.experiment import Experiment
from tui_knn.study.request import spelled_value
from tui_knn.views.document import Listing
from tui_knn.views.text import Part, bar, class_name, class_tag, clip, line

BAR_WIDTH = 8
SLIGHT = 0.01  # a smaller figure never fills the bar, even if it is the largest
ROLE_STYLES = {Role.CLASS: "bold", Role.IGNORED: "dim", Role.ATTRIBUTE: ""}


def value_text(attribute: Attribute, value: float) -> str:
    """A value as it was typed."""
    return clip(spelled_value(attribute, value))


def columns_table(
    columns: Sequence[Column], name_width: int, figures: Mapping[int, float]
) -> Listing:
    """How each column was read, and its importance, if `figures` has that by column number."""
    largest = max([*figures.values(), SLIGHT])

    def cells(column: Column) -> list[Part]:
        kind = "nominal" if column.nominal else "numeric"
        texts = [str(column.number), clip(column.name, name_width), column.role, kind]
        texts += [clip(column.span, 20), str(column.missing or "")]
        last: Part = (column.reason, "dim")
        if column.number in figures:
            figure = figures[column.number]
            stroke = bar(figure / largest, BAR_WIDTH).ljust(BAR_WIDTH)
            last = line((stroke, "blue"), f" {figure:z.4f}")
        return [*((text, ROLE_STYLES[column.role]) for text in texts), last]

    titles = ["", "column", "role", "type", "range", "missing"]
    if not figures:
        return Listing([*titles, ""], map(cells, columns), "><<<<><")
    # The figures take the room of the roles, which they show too.
    return Listing([*titles, "importance"], map(cells, columns), "><<<<><").only([0, 1, 3, 4, 5, 6])


def classes_table(experiment: Experiment, labels: range) -> Listing:
    classes, truth = experiment.dataset.classes, experiment.truth
    sides = experiment.dataset.train.labels[experiment.train_rows], truth[truth >= 0]
    sizes = [np.bincount(side, minlength=len(classes)) for side in sides]

    def cells(label: int) -> list[Part]:
        return [class_tag(classes, label, 40), *(f"{side[label]:,}" for side in sizes)]

    return Listing(["class", "training", "test"], map(cells, labels), "<>")


def objects_table(
    experiment: Experiment, objects: range, columns: slice, *, tested: bool
) -> Listing:
    dataset = experiment.dataset
    system, rows = dataset.train, experiment.train_rows
    if tested:
        system, rows = experiment.tested, experiment.test_rows
    attributes = dataset.attributes[columns]

    def cells(at: int) -> list[Part]:
        row = rows[at]
        name = experiment.test_name(at) if tested else experiment.train_name(row)
        label = class_name(dataset.classes, system.labels[row], 12)
        values = map(value_text, attributes, system.values[row, columns], strict=False)
        return [clip(name, 12), (str(system.lines[row]), "dim"), label, *values]

    header = ["object", "line", "class", *(clip(each.name, 14) for each in attributes)]
    return Listing(header, map(cells, objects), "<><>")
