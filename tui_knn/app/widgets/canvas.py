"""A widget that is drawn as lines of text, and sends only the lines that change."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tui_knn.views.text import Part, fit, line

WHEEL_LINES = 3


class Changed(Message):
    """The session has changed other than by an action, so the screen must follow."""


def key(keys: str, action: str, does: str = "", shown: str = "", hint: str = "") -> Binding:
    """One binding, which feeds the help and the palette (`does`) and the footer (`hint`).

    Priority makes keys act in the order typed, even when a slow link delivers several at once.
    """
    return Binding(keys, action, hint, bool(hint), shown or keys, priority=True, tooltip=does)


def clickable(text: Part, action: str) -> Text:
    text = line(text)
    text.stylize_before(Style(meta={"action": action}))  # so that its parts keep their own
    return text


def edge(corners: Sequence[str], label: Part, width: int, align: str = "<") -> Text:
    """The top or the bottom of a box, with a label set into it."""
    text = line(" ", label, " ") if label else Text()
    text = fit(text, min(text.cell_len, width - 2))
    rule, (left, right) = "─" * (width - 2 - text.cell_len), corners
    left, right = (left, rule + right) if align == "<" else (left + rule, right)
    return line((left, "dim"), text, (right, "dim"))


def framed(
    lines: Sequence[Text], width: int, height: int, title: Part = "", footing: Part = ""
) -> list[Text]:
    """Lines in a box. They get `width` − 4 columns and `height` − 2 rows."""
    inside = [*lines, *[Text()] * height][: height - 2]
    left, right = line(("│ ", "dim")), line((" │", "dim"))
    body = [line(left, fit(each, width - 4), right) for each in inside]
    return [edge("╭╮", title, width), *body, edge("╰╯", footing, width, ">")]


@dataclass
class Scroll:
    """The first visible item of a list."""

    top: int = 0
    room: int = 1

    def window(self, count: int, room: int, keep: int | None = None) -> range:
        """The items in view, moved as little as it takes to include `keep`."""
        self.room = room = max(room, 1)
        if keep is not None:
            self.top = min(max(self.top, keep - room + 1), keep)
        self.top = max(0, min(self.top, count - room))
        return range(self.top, min(count, self.top + room))

    def lines(self, lines: Sequence[Text], room: int, keep: int | None = None) -> list[Text]:
        """The lines in view. If some are not, the last row says how to reach them."""
        if len(lines) <= room:
            self.top = 0
            return list(lines)
        shown = self.window(len(lines), room - 1, keep)
        hidden = {"↑": shown.start, "↓": len(lines) - shown.stop}
        more = "".join(f"{arrow} {count} more  " for arrow, count in hidden.items() if count)
        return [*lines[shown.start : shown.stop], line(more, "PgUp PgDn", style="dim")]


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Text] = []
        self._drawn_at = 0, 0

    def draw(self, width: int, height: int) -> list[Text]:
        """Reads the state, and neither changes it nor starts any work."""
        raise NotImplementedError

    def redraw(self, width: int | None = None, height: int | None = None) -> None:
        width, height = width or self.size.width, height or self.size.height
        self._drawn_at = width, height
        before, self._lines = self._lines, self.draw(width, height) if width and height else []
        changed = [y for y in range(height) if before[y : y + 1] != self._lines[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        text = self._lines[y] if y < len(self._lines) else Text()
        style = self.rich_style
        segments = Segment.apply_style(text.render(self.app.console), style)
        return Strip(segments).simplify().adjust_cell_length(self.size.width, style)

    def on_resize(self, event: events.Resize) -> None:
        if self.size != self._drawn_at:
            self.redraw()

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.run_action(action)

    def wheel(self, lines: int) -> None:
        """The mouse wheel turned, by that many lines."""

    def on_mouse_scroll_down(self) -> None:
        self.wheel(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.wheel(-WHEEL_LINES)
