"""The two lines above the pane, and the line of keys below it."""

from collections.abc import Sequence

from rich.text import Text
from textual.binding import Binding

from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import Canvas, clickable
from tui_knn.views.command import PANES, method_words
from tui_knn.views.text import clip, fit, joined, line


class Header(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pane = ""

    def draw(self, width: int, height: int) -> list[Text]:
        plan, study = self._session.plan, self._session.study
        settings = Text()
        if plan:
            words = [f"k {plan.vote.k}", self._session.metric.title, *method_words(plan)]
            actions = ["type_k", "next_metric(1)", "cycle('rule')", "cycle('ties')"][
                : len(words) - 1
            ]
            parts = zip(words, [*actions, "cycle('scale')"], strict=True)
            settings = joined(
                (" · ", "dim"), (clickable(word, f"screen.{action}") for word, action in parts)
            )
        room = max(0, width - settings.cell_len - 1)
        title = clip(study.dataset.title, max(room - 12, 3)) if study else ""
        tabs = (
            clickable(
                (f"[{at} {name.title()}]", "bold reverse")
                if name == self.pane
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
