"""The one table widget: a cursor, a window that follows it, and clicks."""

from collections.abc import Sequence

from rich.text import Text

from tui_knn.app.panes.pane import Pane, between
from tui_knn.app.widgets.canvas import Scroll, clickable
from tui_knn.views.table import Table
from tui_knn.views.text import line


class TablePane(Pane):
    """Only the cells in view are ever made, so a table's length costs nothing."""

    def reset(self) -> None:
        self.row = self.column = 0
        self._down, self._across = Scroll(), Scroll()

    def extent(self) -> tuple[int, int]:
        """How many rows and columns the cursor can reach."""
        raise NotImplementedError

    def update(self, width: int, height: int) -> None:
        self.go_to(self.row, self.column)

    def go_to(self, row: int, column: int) -> None:
        rows, columns = self.extent()
        self.row, self.column = between(row, rows), between(column, columns)

    def rows_in_view(self, room: int, count: int | None = None) -> range:
        return self._down.window(count or self.extent()[0], room, self.row)

    def columns_in_view(self, room: int, count: int) -> range:
        return self._across.window(count, room, min(self.column, count - 1))

    def with_row_cursor(self, table: Table, rows: Sequence[int]) -> list[Text]:
        """The lines of a table of these rows, behind a margin that holds the cursor."""
        lines = [line("  ", each) for each in table.lines()]
        for at, row in enumerate(rows, table.header_lines):
            mark = ("▸ " if row == self.row else "  ", "bold")
            lines[at] = clickable(line(mark, lines[at][2:]), f"cell({row}, {self.column})")
        return lines

    def with_cell_cursor(self, cell: Text, row: int, column: int) -> Text:
        if (row, column) == (self.row, self.column):
            cell = line(cell.plain, style="bold reverse")
        return clickable(cell, f"cell({row}, {column})")

    def action_move(self, rows: int, columns: int) -> None:
        self.action_point(self.row + rows, self.column + columns)

    def action_point(self, row: int, column: int) -> None:
        self.go_to(row, column)

    def action_cell(self, row: int, column: int) -> None:
        """A click. A second one opens the cell."""
        if (row, column) == (self.row, self.column):
            self.action_open()
        else:
            self.action_point(row, column)

    def action_open(self) -> None:
        """What Enter does, in a table whose cells lead somewhere."""
