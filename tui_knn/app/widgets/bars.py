"""The two lines above the pane, and the line of keys below it."""

from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding

from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import Canvas, clickable
from tui_knn.views.command import PANES
from tui_knn.views.text import clip, fit, joined, line


class Header(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def draw(self, width: int, height: int) -> list[Text]:
        run, study = self._session.run, self._session.study
        settings = Text()
        if run:
            words = [f"k {run.method.k}", run.title]
            actions = ["type('k')", "next_metric(1)"]
            for setting, title in run.method.titles():
                words, actions = [*words, title], [*actions, f"cycle({setting!r})"]
            parts = map(clickable, words, (f"screen.{action}" for action in actions))
            settings = joined((" · ", "dim"), parts)
        room = max(0, width - settings.cell_len - 1)
        title = clip(study.dataset.title, max(room - 12, 3)) if study else ""
        tabs = (
            clickable(
                (f"[{at} {name.title()}]", "bold reverse")
                if name == self._session.pane
                else f" {at} {name.title()} ",
                f"screen.pane({name!r})",
            )
            for at, name in enumerate(PANES, 1)
        )
        return [line(fit(line((" tui-knn  ", "bold"), title), room), settings), line(*tabs)]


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
