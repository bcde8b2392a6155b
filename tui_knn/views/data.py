"""The data itself as tables, a window at a time, so that length costs nothing."""

from collections.abc import Sequence

import numpy as np

from tui_knn.data.dataset import Column, Role
from tui_knn.study.experiment import Experiment
from tui_knn.views.numbers import cell
from tui_knn.views.table import Table
from tui_knn.views.text import Part, class_name, class_tag, clip

ROLE_STYLES = {Role.CLASS: "bold", Role.IGNORED: "dim", Role.ATTRIBUTE: ""}


def columns_table(columns: Sequence[Column], name_width: int) -> Table:
    def cells(column: Column) -> list[Part]:
        kind = "nominal" if column.nominal else "numeric"
        texts = [str(column.number), clip(column.name, name_width), column.role, kind]
        texts += [clip(column.span, 20), str(column.missing or "")]
        return [*((text, ROLE_STYLES[column.role]) for text in texts), (column.reason, "dim")]

    return Table(
        ["", "column", "role", "type", "range", "missing", ""], map(cells, columns), "><<<<><"
    )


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
        values = map(cell, attributes, system.values[row, columns])
        return [clip(name, 12), (str(system.lines[row]), "dim"), label, *values]

    header = ["object", "line", "class", *(clip(each.name, 14) for each in attributes)]
    return Table(header, map(cells, objects), "<><>")
