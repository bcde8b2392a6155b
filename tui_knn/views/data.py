"""The data itself as tables, a window at a time, so that length costs nothing."""

from collections.abc import Mapping, Sequence

import numpy as np

from tui_knn.data.dataset import Column, Role
from tui_knn.study.experiment import Experiment
from tui_knn.views.numbers import cell
from tui_knn.views.table import Table
from tui_knn.views.text import Part, bar, class_name, class_tag, clip, line

WEIGHT_BAR = 8
ROLE_STYLES = {Role.CLASS: "bold", Role.IGNORED: "dim", Role.ATTRIBUTE: ""}


def columns_table(
    columns: Sequence[Column], name_width: int, weights: Mapping[int, float]
) -> Table:
    """`weights` go by the columns' numbers."""
    heaviest = max(weights.values(), default=1)

    def cells(column: Column) -> list[Part]:
        kind = "nominal" if column.nominal else "numeric"
        texts = [str(column.number), clip(column.name, name_width), column.role, kind]
        texts += [clip(column.span, 20), str(column.missing or "")]
        last: Part = (column.reason, "dim")
        if column.number in weights:
            weight = weights[column.number]
            last = line(
                (bar(weight / heaviest, WEIGHT_BAR).ljust(WEIGHT_BAR), "blue"), f" {weight:g}"
            )
        return [*((text, ROLE_STYLES[column.role]) for text in texts), last]

    titles = ["", "column", "role", "type", "range", "missing", "weight" if weights else ""]
    table = Table(titles, map(cells, columns), "><<<<><")
    if weights:  # they take the room of the roles, which they show too
        return Table(
            titles[:2] + titles[3:], ([*row[:2], *row[3:]] for row in table.rows), "><<<><"
        )
    return table


def classes_table(experiment: Experiment, labels: range) -> Table:
    classes, truth = experiment.dataset.classes, experiment.truth
    sides = experiment.dataset.train.labels[experiment.train_rows], truth[truth >= 0]
    sizes = [np.bincount(side, minlength=len(classes)) for side in sides]

    def cells(label: int) -> list[Part]:
        return [class_tag(classes, label, 40), *(f"{side[label]:,}" for side in sizes)]

    return Table(["class", "training", "test"], map(cells, labels), "<>")


def objects_table(experiment: Experiment, objects: range, columns: slice, *, tested: bool) -> Table:
    dataset = experiment.dataset
    system = experiment.tested if tested else dataset.train
    attributes = dataset.attributes[columns]

    def cells(at: int) -> list[Part]:
        row = (experiment.test_rows if tested else experiment.train_rows)[at]
        name = experiment.test_name(at) if tested else experiment.train_name(row)
        label = class_name(dataset.classes, system.labels[row], 12)
        values = map(cell, attributes, system.values[row, columns], strict=False)
        return [clip(name, 12), (str(system.lines[row]), "dim"), label, *values]

    header = ["object", "line", "class", *(clip(each.name, 14) for each in attributes)]
    return Table(header, map(cells, objects), "<><>")
