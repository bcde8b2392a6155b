"""The command lines that bring back what is on screen."""

from collections.abc import Iterator
from dataclasses import replace

from tui_knn.app.session import Session
from tui_knn.study.case import spelled_values
from tui_knn.views.command import command_line
from tui_knn.views.document import Block, Command, Heading
from tui_knn.views.text import line

COPIED = (
    "The first was sent to the clipboard. If your terminal or tmux drops that, hold Shift and "
    "select it."
)


def view_command(session: Session, pane: str) -> str:
    """Starts the app on this view."""
    plan, number = session.plan, session.place.number
    show = session.metric.name if plan and session.metric is not plan.metrics[0] else None
    where = {"pane": pane, "show": show, "object": number + 1 if number else None}
    return command_line(
        "", session.source, session.settings, "text", **where, what_if=_what_if(session)
    )


def command_blocks(session: Session, pane: str) -> Iterator[Block]:
    yield from (Heading("This view"), Command(view_command(session, pane)))
    yield from (Heading("The same as text"), Command(_text_command(session, pane)))
    yield line(COPIED, style="dim")


def _text_command(session: Session, pane: str) -> str:
    if pane not in ("trace", "map"):
        return command_line(
            "tune" if pane == "tune" else "report", session.source, session.settings
        )
    settings = replace(session.settings, metrics=(session.metric.name,))
    number, what_if = session.place.number + 1, _what_if(session)
    return command_line("trace", session.source, settings, object=number, what_if=what_if)


def _what_if(session: Session) -> str | None:
    plan, values = session.plan, session.place.what_if
    return spelled_values(plan.dataset.attributes, values) if plan and values else None
