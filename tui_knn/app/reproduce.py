"""A view as a command line, and the way back from that to the view."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from tui_knn.app.cursor import DECISION, Among, Cursor, on_cell, on_suspects
from tui_knn.app.session import Session
from tui_knn.errors import InputError
from tui_knn.phrases import quoted
from tui_knn.study.request import (
    Request,
    Source,
    parse_lines,
    spelled_lines,
    spelled_values,
    typed_values,
)
from tui_knn.views.command import command_line
from tui_knn.views.scores import FIGURE_TITLES

SCORED = "scored "  # before numbers of the objects that are scored in a test file's place


@dataclass(frozen=True)
class Opening:
    """Where the app starts."""

    source: Source = field(default_factory=lambda: Source(sample="worked"))
    request: Request = field(default_factory=Request)
    pane: str | None = None  # the trace or, for a large table, the matrix
    show: str | None = None  # a metric
    select: str | None = None  # as `_spelled_selection` writes it
    number: str | None = None  # an object, from 1, or its name
    what_if: str | None = None
    theme: str = "terminal"
    tour: bool = False

    def cursor(self, session: Session) -> Cursor:
        """Slow. Raises InputError for a place that the data does not have."""
        assert session.run
        if self.show not in (None, session.run.name):
            raise InputError(f"{self.show} is not among the metrics. To add it, press 2.")
        cursor = _selection(self.select, session) if self.select else session.cursor
        if self.pane == "matrix":  # where a cell only places the cursor, even if it is empty
            return replace(session.cursor, cell=cursor.cell)
        if not len(cursor.objects):
            raise InputError(f"{quoted(str(self.select))} selects no object.")
        if self.number is not None:
            number = session.run_of(cursor).experiment.object_called(str(self.number))
            if number not in cursor.objects:
                raise InputError(f"Object {number + 1} is not among those selected.")
            cursor = cursor.at(int((cursor.objects == number).argmax())).on_step(DECISION)
        if self.what_if is not None:
            cursor = cursor.trying(typed_values(session.run.dataset.attributes, self.what_if))
        return cursor


def _selection(text: str, session: Session) -> Cursor:
    """The objects that `_spelled_selection` wrote down."""
    assert session.run and session.scored_run
    if text == "suspects":
        cursor = on_suspects(session.suspects(session.suspects_request))
    elif re.fullmatch(r"\d{1,9}:\d{1,9}", text):
        count = len(session.run.dataset.classes)
        row, column = (int(each) - 1 for each in text.split(":"))
        if not (0 <= row < count and 0 <= column < count + len(FIGURE_TITLES)):
            raise InputError(f"The matrix has no cell {quoted(text)}. Give such as 2:1.")
        cursor = on_cell(session.scored_run.result(), row, column)
    else:
        among: Among = "scored" if text.startswith(SCORED) else "test"
        cursor = Cursor(np.arange(0), "selected", among, step=DECISION)
        numbers = map(str, chain(*parse_lines(text.removeprefix(SCORED))))
        objects = [*map(session.run_of(cursor).experiment.object_called, numbers)]
        cursor = replace(cursor, objects=np.unique(objects))
    return cursor


def _spelled_selection(session: Session, cursor: Cursor) -> str | None:
    """suspects, a cell of the matrix such as 2:1, or numbers such as 3,7-9. None for all."""
    if cursor.among == "suspects":
        return "suspects"
    if cursor.cell:
        return ":".join(str(each + 1) for each in cursor.cell)
    if not cursor.selection:
        return None
    stretches = np.split(cursor.objects + 1, np.flatnonzero(np.diff(cursor.objects) > 1) + 1)
    numbers = spelled_lines(tuple(range(each[0], each[-1] + 1) for each in stretches))
    return numbers if session.traced is session.result else SCORED + numbers


def view_command(session: Session, cursor: Cursor | None) -> str:
    """The command that starts the app on this view, with what the pane has selected."""
    plan = session.plan
    where: dict[str, object] = {"pane": session.view}
    if plan and session.run and session.run != plan.runs[0]:
        where["show"] = session.run.name
    if cursor:
        where["select"] = _spelled_selection(session, cursor)
    if cursor and session.pane != "matrix":
        if cursor.selection or cursor.number or cursor.step == DECISION:
            where["object"] = cursor.objects[cursor.position] + 1
        if plan and cursor.what_if:
            where["what_if"] = spelled_values(plan.dataset.attributes, cursor.what_if)
    request = plan.request if plan else session.request
    return command_line("", session.source, request, "text", **where)


def text_command(session: Session) -> Callable[[str], str]:
    """Given a format, the command that prints what is in view."""
    cursor, pane, plan = session.cursor, session.pane, session.scored
    verb, request = "report", plan.request if plan else session.request
    flags: dict[str, Any] = {}
    if pane == "tune":
        verb, flags = "tune", {"training": session.view == "training" or None}
    elif pane == "suspects":
        verb, request = "suspects", session.suspects_request
    elif pane in ("trace", "map") and plan and session.plan:
        verb, flags = "trace", {"object": cursor.number + 1}
        request = for_one_metric(session, session.plan.request)
        if cursor.what_if:
            flags = {"what_if": spelled_values(plan.dataset.attributes, cursor.what_if)}
        elif cursor.among == "scored":
            request = for_one_metric(session, plan.request)
        elif cursor.among == "suspects":
            verb, request = "suspects", session.suspects_request
    return partial(command_line, verb, session.source, request, **flags)


def for_one_metric(session: Session, request: Request) -> Request:
    """The request for the metric in view alone."""
    assert session.run
    return request if request.auto else request.but(metrics=(session.run.name,))
