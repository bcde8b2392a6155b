"""The two lines above the pane, and the line of keys below it."""

from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding

from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import Canvas, clickable
from tui_knn.knn.method import Method
from tui_knn.views.command import PANES
from tui_knn.views.text import clip, fit, joined, line

NAME_WIDTH = 23  # at least, for the data and its class
TABS_WIDTH = sum(len(name) + 4 for name in PANES) + 3


class Header(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def draw(self, width: int, height: int) -> list[Text]:
        method, dataset = self._session.method, self._session.dataset
        parts = _parts(method) if method else []
        if method and _settings(parts).cell_len > width - NAME_WIDTH:
            parts = _parts(method, briefly=True)
        # What does not fit beside the name goes beside the tabs.
        first = _fitting(parts, width - NAME_WIDTH)
        settings, more = (
            _settings(first),
            _settings(_fitting(parts[len(first) :], width - TABS_WIDTH)),
        )
        room = max(0, width - settings.cell_len - 1)
        title = line((" tui-knn  ", "bold"))
        if dataset:
            name, label = dataset.title, clip(dataset.label, max(8, room // 3))
            if line(title, name, " › ", label).cell_len >= room:
                title = line(" ")
            name = clip(name, max(room - line(title, " › ", label).cell_len - 1, 3))
            title = line(title, name, (" › ", "dim"), label)
        tabs = (
            clickable(
                (f"[{at} {name.title()}]", "bold reverse")
                if name == self._session.tab
                else f" {at} {name.title()} ",
                f"screen.pane({name!r})",
            )
            for at, name in enumerate(PANES, 1)
        )
        return [
            line(fit(title, room), settings),
            line(fit(line(*tabs), width - more.cell_len - 1), more) if more else line(*tabs),
        ]


def _parts(method: Method, *, briefly: bool = False) -> list[tuple[str, str]]:
    """Each setting's words, or just its value, and what a click on it does."""
    parts = [(f"k {method.k}", "type('k')"), (method.distance.title, "next_metric(1)")]
    for name, title in method.titles():
        if name == "weights":
            parts.append((name if briefly else title, "pane('data')"))
        else:
            value = getattr(method, name)
            parts.append((value if briefly and value != "none" else title, f"cycle({name!r})"))
    return parts


def _settings(parts: Sequence[tuple[str, str]]) -> Text:
    return joined((" · ", "dim"), (clickable(word, f"screen.{action}") for word, action in parts))


def _fitting(parts: Sequence[tuple[str, str]], width: int) -> Sequence[tuple[str, str]]:
    while parts and _settings(parts).cell_len > width:
        parts = parts[:-1]
    return parts


class Footer(Canvas):
    """Shows as many hints as fit. The last two always do."""

    hints: Sequence[Binding] = ()

    def draw(self, width: int, height: int) -> list[Text]:
        hints = [
            clickable(
                line(" ", (each.key_display or "", "bold"), (f" {each.description} ", "dim")),
                f"screen.press({each.action!r})",
            )
            for each in self.hints
        ]
        while len(hints) > 2 and sum(hint.cell_len for hint in hints) > width + 2:
            del hints[-3]
        text = line(*hints)
        return [text[1:] if text.cell_len > width + 1 else text]
