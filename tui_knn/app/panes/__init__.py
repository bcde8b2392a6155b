"""What all panes share, and what those with a table share. `screen.py` lists the panes."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget

from tui_knn.app.cursor import Cursor
from tui_knn.app.session import Session
from tui_knn.app.widgets import Framed, Panel, Prompt, Question, Window, clickable
from tui_knn.views.text import line, wrap

FRAME_WIDTH, FRAME_HEIGHT = 4, 2  # what a panel's border and padding take
SMALLEST = 36, 6  # inside the frame. A smaller terminal shows a part of that
WHEEL_LINES = 3


def after[Item](items: Sequence[Item], current: Item, by: int = 1) -> Item:
    """The item that many on from the current one, going round; or the first, if none is current."""
    return items[(items.index(current) + by) % len(items) if current in items else 0]


class Pane(Widget, can_focus=True):
    FOCUS_ON_CLICK = False  # an open prompt keeps the keys
    HELP = ""  # the keys that the pane's job needs, as they are shown
    TERMS: dict[str, str] = {}  # explained in the help

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(id=id)
        self.session, self.panel = session, Panel()
        self.room = SMALLEST  # as of the last paint
        self.reset()

    def compose(self) -> ComposeResult:
        yield self.panel

    def reset(self) -> None:
        """Put the cursors and modes as they start, which new files call for."""

    def update(self) -> None:
        """Ask the session for whatever `content` will draw. This is what sets work going."""

    def content(self, width: int, height: int) -> Framed:
        """What the panel shows. It starts no work."""
        raise NotImplementedError

    def prepare(self, width: int, height: int) -> None:
        self.room = max(width - FRAME_WIDTH, SMALLEST[0]), max(height - FRAME_HEIGHT, SMALLEST[1])
        self.update()

    async def catch_up(self) -> None:
        """For an action that needs what is drawn, since keys may have outrun the screen."""
        self.update()
        while await self.session.background.wait_briefly():
            self.update()
        self.paint()

    def paint(self) -> None:
        self.panel.show(self.content(*self.room))

    def waiting(self) -> Framed:
        """What to show while there is no result."""
        if self.session.problem:
            text = f"{self.session.problem} Press 2 to change the setup."
        elif self.session.background.awaited:
            text = "Working…"
        elif self.session.dataset:
            text = "Stopped. Ctrl+R finishes the search."
        else:
            text = "No data is open. Press o to open a file."
        return Framed(wrap(text, self.room[0]))

    @property
    def colours(self) -> str | None:
        """The terminal's colour system, as Rich names it."""
        return None if self.app.no_color else self.app.console.color_system

    @property
    def keys(self) -> list[Binding]:
        return [each for each in self.BINDINGS if isinstance(each, Binding)]

    def hints(self) -> list[Binding]:
        """The keys for the footer, most useful first."""
        return [each for each in self.keys if each.show]

    def ask(self, question: Question) -> None:
        self.screen.query_one(Prompt).ask(question)

    def selected(self) -> Cursor | None:
        """The objects under the pane's cursor, if it stands on any."""
        return None

    def go_back(self) -> None:
        """What Esc does when nothing is running."""

    def action_lens(self, lens: str) -> None:
        self.session.look_through(lens)

    async def action_page(self, by: int) -> None:
        await self.run_action(f"move({by * max(1, self.room[1] - 6)}, 0)")

    async def action_wheel(self, lines: int) -> None:
        await self.run_action(f"move({lines}, 0)")

    async def on_mouse_scroll_down(self) -> None:
        await self.run_action(f"wheel({WHEEL_LINES})")

    async def on_mouse_scroll_up(self) -> None:
        await self.run_action(f"wheel({-WHEEL_LINES})")


class TablePane(Pane):
    """A cursor, a window that follows it, and clicks. Only the cells in view are ever made."""

    def reset(self) -> None:
        self.row = self.column = 0
        self._down = Window()

    def extent(self) -> tuple[int, int]:
        """How many rows and columns the cursor can reach."""
        raise NotImplementedError

    def update(self) -> None:
        self.go_to(self.row, self.column)

    def go_to(self, row: int, column: int) -> None:
        rows, columns = self.extent()
        self.row, self.column = max(0, min(row, rows - 1)), max(0, min(column, columns - 1))

    def rows_in_view(self, room: int) -> range:
        return self._down.over(self.extent()[0], room, self.row)

    def with_row_cursor(self, lines: Sequence[Text], rows: Sequence[int]) -> list[Text]:
        """A table that ends with these rows, behind a margin that holds the cursor."""
        first = len(lines) - len(rows)
        marked = [line("  ", each) for each in lines[:first]]
        for row, text in zip(rows, lines[first:], strict=True):
            mark = ("▸ " if row == self.row else "  ", "bold")
            marked.append(clickable(line(mark, text), f"cell({row}, {self.column})"))
        return marked

    def with_cell_cursor(self, cell: Text, row: int, column: int) -> Text:
        if (row, column) == (self.row, self.column):
            cell = line(cell.plain, style="bold reverse")
        return clickable(cell, f"cell({row}, {column})")

    def action_move(self, rows: int, columns: int) -> None:
        self.go_to(self.row + rows, self.column + columns)

    def action_cell(self, row: int, column: int) -> None:
        """A click. A second one opens the cell."""
        if (row, column) == (self.row, self.column):
            self.action_open()
        else:
            self.action_move(row - self.row, column - self.column)

    def action_open(self) -> None:
        """What Enter does, in a table whose cells lead somewhere."""
