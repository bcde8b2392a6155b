"""The command lines that bring back what is on screen."""

from collections.abc import Iterator

from tui_knn.app.session import Session
from tui_knn.study.request import Request
from tui_knn.study.what_if import spelled_values
from tui_knn.views.command import command_line
from tui_knn.views.document import Block, Command, Heading
from tui_knn.views.text import line

COPIED = (
    "The first was sent to the clipboard. If your terminal or tmux drops that, hold Shift and "
    "select it."
)


def view_command(session: Session, theme: str | None = None) -> str:
    """Starts the app on this view."""
    plan, run, number = session.plan, session.run, session.cursor.number
    show = run.name if plan and run and run != plan.runs[0] else None
    where = {"pane": session.tab, "show": show, "object": number + 1 if number else None}
    return command_line(
        "",
        session.source,
        session.request,
        "text",
        **where,
        what_if=_what_if(session),
        theme=theme,
    )


def command_blocks(session: Session) -> Iterator[Block]:
    yield from (Heading("This view"), Command(view_command(session)))
    yield from (Heading("The same as text"), Command(_text_command(session)))
    yield line(COPIED, style="dim")


def _text_command(session: Session) -> str:
    if not (session.run and session.pane in ("trace", "map")):
        verb = session.pane if session.pane in ("tune", "suspects") else "report"
        return command_line(verb, session.source, session.request)
    request, what_if = request_of_run(session), _what_if(session)
    number = None if what_if else session.cursor.number + 1
    return command_line("trace", session.source, request, object=number, what_if=what_if)


def request_of_run(session: Session) -> Request:
    """For the metric in view alone."""
    request = session.request
    return request if request.auto else request.but(metrics=(session.wanted_metric,))


def _what_if(session: Session) -> str | None:
    plan, values = session.plan, session.cursor.what_if
    return spelled_values(plan.dataset.attributes, values) if plan and values else None
