"""What all panes share: their keys' place in the footer, and the notices laid over them."""

from rich.text import Text
from textual import events
from textual.binding import Binding

from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import Canvas, Changed, edge, framed, key
from tui_knn.views.text import bar, fit, line, wrap
lazy from tui_knn.views.paints import Paints, paints_for

SMALLEST = 40, 8
UNSCORED = (
    "The test objects have no classes, so there is nothing to score. The trace (3) has the "
    "predictions, and e exports them."
)

MOVING = [
    key("up", "move(-1, 0)"),
    key("down", "move(1, 0)"),
    key("left", "move(0, -1)"),
    key("right", "move(0, 1)"),
    key("pageup", "page(-1)"),
    key("pagedown", "page(1)"),
    key("home", "move(-1_000_000_000, 0)"),
    key("end", "move(1_000_000_000, 0)"),
]


def arrows(does: str, hint: str, shown: str = "↑↓") -> list[Binding]:
    """The keys that move about a pane, listed once."""
    return [MOVING[0], key("down", "move(1, 0)", does, shown, hint), *MOVING[2:]]


def between(value: int, count: int) -> int:
    """The nearest valid position among `count`."""
    return max(0, min(value, count - 1))


class Pane(Canvas, can_focus=True):
    TERMS: dict[str, str] = {}  # explained in the help

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(id)
        self.session, self._fresh_starts = session, 0
        self.room = SMALLEST  # for the content, as of the last paint
        self.reset()

    def reset(self) -> None:
        """Put the cursors and modes as they start, which new files call for."""

    def prepare(self, width: int, height: int) -> None:
        """Catch up with the session, before drawing."""
        if self._fresh_starts != self.session.fresh_starts:
            self._fresh_starts = self.session.fresh_starts
            self.reset()
        self.room = max(width, SMALLEST[0]), self._content_height(width, height)
        self.update(*self.room)

    def update(self, width: int, height: int) -> None:
        """Ask the session for whatever `content` will draw. This is what sets work going."""

    @property
    def paints(self) -> Paints:
        app = self.app
        return paints_for(
            app.console.color_system, dark=app.current_theme.dark, no_color=app.no_color
        )

    @property
    def keys(self) -> list[Binding]:
        return [each for each in self.BINDINGS if isinstance(each, Binding)]

    def hints(self) -> list[Binding]:
        """The keys for the footer, most useful first."""
        return [each for each in self.keys if each.show]

    def content(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def action_move(self, rows: int, columns: int) -> None:
        raise NotImplementedError

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self.size.height - 8), 0)

    def wheel(self, lines: int) -> None:
        self.action_move(lines, 0)
        self.post_message(Changed())

    def on_resize(self, event: events.Resize) -> None:
        event.prevent_default()  # the screen paints, since a pane must be prepared first

    def draw(self, width: int, height: int) -> list[Text]:
        if width < SMALLEST[0] or height < SMALLEST[1]:
            return wrap("Too small: 80 by 24 fits everything.", width)
        lines = self.content(*self.room)
        inside, on_edge = self._notice(width)
        if inside:
            lines[-1] = line(("├", "dim"), lines[-1][1:-1], ("┤", "dim"))
            lines += framed(inside, width, len(inside) + 2)[1:]
        if on_edge:
            lines[-1] = edge("╰╯", on_edge, width)
        return lines + self._caption_lines(width)

    def _content_height(self, width: int, height: int) -> int:
        inside, _ = self._notice(width)
        below = len(self._caption_lines(width)) + len(inside) + bool(inside)
        return max(height - below, SMALLEST[1])

    def _caption_lines(self, width: int) -> list[Text]:
        lines = wrap(self.session.caption, width - 2) if self.session.caption else []
        return [line(" ", fit(each, width - 1), style="bold reverse") for each in lines]

    def waiting(self, width: int, height: int) -> list[Text]:
        """What to show while there is no result."""
        if self.session.problem:
            text = f"{self.session.problem} Press 2 to change the setup."
        elif self.session.background.busy:
            text = "Working…"
        elif self.session.dataset:
            text = "Stopped. Ctrl+R finishes the search."
        else:
            text = "No data is open. Press o to open a file."
        return framed(wrap(text, width - 4), width, height)

    def _notice(self, width: int) -> tuple[list[Text], Text | None]:
        """Lines for inside the frame, and one for its bottom edge, where it moves nothing."""
        lines = wrap(self.session.message, width - 6)[:4] if self.session.message else []
        notice = [line("  " if at else "▸ ", each, style="bold") for at, each in enumerate(lines)]
        if job := self.session.background.slow_job:
            meter = bar(job.done, 10).ljust(10, "·")
            return notice, line((meter, "cyan"), f" {job.done:4.0%} esc cancels · {job.activity}")
        return ([], notice[0]) if len(notice) == 1 else (notice, None)
