"""The one screen: the title, the tabs, the panes, the notices and the footer, and their keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import override

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Footer, Tab, Tabs

from tui_knn.app import PANES
from tui_knn.app.background import SLOW, Changed
from tui_knn.app.cursor import DECISION, Cursor
from tui_knn.app.keys import EVERYWHERE
from tui_knn.app.panes import Pane, after, setup
from tui_knn.app.panes.data import DataPane, SuspectsPane
from tui_knn.app.panes.objects import MapPane
from tui_knn.app.panes.scores import MatrixPane, RankingPane, TunePane
from tui_knn.app.panes.trace import TracePane
from tui_knn.app.reproduce import text_command, view_command
from tui_knn.app.session import Session
from tui_knn.app.widgets import Framed, Panel, Prompt, Reader
from tui_knn.errors import InputError
from tui_knn.views.document import Block, Command, Heading, Listing
from tui_knn.views.text import bar, clip, fit, joined, line, wrap
lazy from tui_knn.app import files

KINDS: dict[str, type[Pane]] = {
    "data": DataPane,
    "setup": setup.SetupPane,
    "trace": TracePane,
    "matrix": MatrixPane,
    "ranking": RankingPane,
    "map": MapPane,
    "tune": TunePane,
    "suspects": SuspectsPane,
}
TAB_OF = {"suspects": "matrix"}  # for the panes that have none of their own
BAR_LINES = 3  # the title, the tabs and the footer
NAME_WIDTH = 21  # for the data and its class, unless even the brief setting needs more
COPIED = "The first was sent to the clipboard. If it is not there, hold Shift and select it."


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BINDINGS = [*EVERYWHERE]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.panes = {name: kind(session, name) for name, kind in KINDS.items()}
        tabs = (Tab(f"{at} {name.title()}", id=name) for at, name in enumerate(PANES, 1))
        self._tabs = Tabs(*tabs, active=TAB_OF.get(session.pane, session.pane))
        self._tabs.can_focus = False
        self._switcher, self._prompt = ContentSwitcher(*self.panes.values()), Prompt()
        self._title, self._edge, self._notices = Panel("title"), Panel("edge"), Panel("notices")
        self._hints: Sequence[Binding] = ()
        self._files: object = None  # that the panes were last reset for
        self._tour_caption = ""
        self._tour_hints: Sequence[Binding] = ()

    @property
    def pane(self) -> Pane:
        return self.panes[self.session.pane]

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._tabs
        yield Container(self._switcher, self._edge, id="panes")
        yield self._notices
        yield Footer(show_command_palette=False)
        yield self._prompt

    def on_resize(self) -> None:
        self.app.post_message(Changed())

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        """Tabs say this too when they only follow the session."""
        name, shown = event.tab.id, self._switcher.current
        if name and shown and name == self._tabs.active != TAB_OF.get(shown, shown):
            self.session.show_pane(name)
            self.app.post_message(Changed())

    def command(self) -> str:
        return view_command(self.session, self.pane.selected())

    def narrate(self, caption: str, hints: Sequence[Binding]) -> None:
        """Show the tour's caption and keys, or none."""
        self._tour_caption, self._tour_hints = caption, hints
        self.app.post_message(Changed())

    def show_pane(self) -> None:
        """Bring the session's pane to the front, with the focus."""
        source, name = self.session.source, self.session.pane
        if self._files != (source.train, source.test, source.sample):
            self._files = source.train, source.test, source.sample
            for pane in self.panes.values():
                pane.reset()
        if self._switcher.current != name:
            self._prompt.action_close()
            self._switcher.current = name
            self._tabs.active = TAB_OF.get(name, name)
        if not self._prompt.display:
            self.set_focus(self.pane, scroll_visible=False)

    async def paint(self) -> None:
        """Let the pane ask for what it needs, wait a moment for that, and draw everything."""
        width, height = self.app.size
        while True:
            self.show_pane()
            edge, notices = self._notice_lines(width)
            self.pane.prepare(width, height - BAR_LINES - len(notices))
            if not await self.session.background.wait_briefly():
                break
        self.session.background.tidy()
        self.pane.paint()
        self._edge.display = edge is not None
        self._edge.show(Framed([line(" ", edge or "", " ", ("─" * width, "blue"))]))
        self._notices.styles.height = len(notices)
        self._notices.show(Framed(notices))
        self._title.show(Framed([_title_line(self.session, width - 2)]))
        hints = self._tour_hints or _fitting_hints(self.pane.hints(), width)
        if hints != self._hints:
            self._hints = hints
            self.query_one(Footer).mutate_reactive(Footer.compact)  # or it keeps its old keys
            super().refresh_bindings()

    @override
    def refresh_bindings(self) -> None:
        """Only a paint rebuilds the footer. A change of focus would do it a second time."""

    @property
    @override
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """What the footer shows. Left to itself, it would cut off help and quit."""
        hints = (each.with_key(each.key.split(",")[0], each.key_display) for each in self._hints)
        return {each.key: ActiveBinding(self, each, True) for each in hints}

    def _notice_lines(self, width: int) -> tuple[Text | None, list[Text]]:
        """A line for the pane's bottom edge, where it moves nothing, and lines for under that."""
        message = wrap(self.session.message, width - 6)[:4] if self.session.message else []
        lines = [line("  " if at else "▸ ", each, style="bold") for at, each in enumerate(message)]
        edge, job = None, self.session.background.awaited
        if job and job.age >= SLOW:
            meter = bar(job.done, 10).ljust(10, "·")
            edge = line((meter, "cyan"), f" {job.done:4.0%} esc cancels · {job.activity}")
        elif len(lines) == 1:
            edge = lines.pop()
        for each in wrap(self._tour_caption, width - 2) if self._tour_caption else ():
            lines.append(line(fit(each, width - 2), style="bold reverse"))
        return edge, lines

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While something is being typed, all keys belong to that."""
        return not self._prompt.display

    def action_pane(self, name: str) -> None:
        self.session.show_pane(name)

    def action_nudge_k(self, by: int) -> None:
        self.session.change_if_allowed(k=setup.current(self.session, "k") + by)

    def action_type(self, setting: str) -> None:
        self._prompt.ask(setup.question_for(self.session, setting))

    def action_next_metric(self) -> None:
        names = setup.metric_names(self.session)
        if names:
            self.session.change(metric=after(names, self.session.metric))

    def action_cycle(self, setting: str) -> None:
        choices, now = [*setup.SETTINGS[setting].choices], setup.current(self.session, setting)
        self.session.change(**{setting: after(choices, now)})

    def action_auto(self) -> None:
        self.session.choose_or_go_back()

    def action_flipped(self) -> None:
        if not len(self.session.flipped):
            raise InputError("The last change flipped no decision.")
        self.session.trace(Cursor(self.session.flipped, "flipped by the change", step=DECISION))

    def action_back(self) -> None:
        if self.session.background.awaited:
            self.session.stop()
        else:
            self.pane.go_back()

    def action_resume(self) -> None:
        self.session.search()

    async def action_dialog(self, name: str) -> None:
        """Open the dialog that this function of `files` makes."""
        await self.app.push_screen(getattr(files, name)(self.session))

    async def action_command(self) -> None:
        command = self.command()
        blocks: list[Block] = [Heading("This view"), Command(command), Heading("The same as text")]
        blocks += [Command(text_command(self.session)("text")), line(COPIED, style="dim")]
        self.app.copy_to_clipboard(command)
        await self.app.push_screen(Reader("Command line", blocks))

    async def action_help(self) -> None:
        """The few keys that the pane's job needs, and its terms."""
        pane, every = self.pane, (*EVERYWHERE, *self.pane.keys)
        keys = {each.key_display: each.tooltip for each in every if each.tooltip}
        rows = [((shown, "bold"), keys[shown]) for shown in pane.HELP.split()]
        rows.append(((":", "bold"), "Find any other key"))
        blocks: list[Block] = [Listing(["", f"1 to {len(PANES)} change pane; q quits."], rows, "<")]
        blocks += (line(t"{term:bold}: {meaning}") for term, meaning in pane.TERMS.items())
        await self.app.push_screen(Reader(f"Help: {self.session.pane.title()}", blocks))


def _title_line(session: Session, width: int) -> Text:
    """The data's name and its class, and the setting."""
    method, dataset, words = session.method, session.dataset, []
    if method:
        words = [f"k {method.k}", method.distance.title, *(title for _, title in method.titles())]
        if len(" · ".join(words)) > width - NAME_WIDTH:
            # A setting's value takes the place of its words, where that says enough.
            values = method.settings | {"weights": "weights"}
            for at, (name, _) in enumerate(method.titles(), 2):
                if values[name] != "none":
                    words[at] = values[name]
    setting = joined((" · ", "dim"), words)
    room = max(width - setting.cell_len, 0)
    title = line(("tui-knn  ", "bold"))
    if dataset:
        label = line((" › ", "dim"), clip(dataset.label, max(8, room // 3)))
        brief = clip(Path(dataset.train.source).stem, max(room - label.cell_len - 1, 3))
        titles = (line(name, label) for name in (line(title, dataset.title), dataset.title))
        title = next((each for each in titles if each.cell_len < room), line(brief, label))
    return line(fit(title, room), setting)


def _fitting_hints(own: list[Binding], width: int) -> list[Binding]:
    """As many of the pane's keys and the screen's as the footer has room for. The last two stay."""
    common = [each for each in EVERYWHERE if each.show]
    hints = [*own[:4], *common[:2], *own[4:], *common[2:]]
    sizes = [line(f"{each.key_display} {each.description}  ").cell_len for each in hints]
    while len(hints) > 2 and sum(sizes) > width + 2:
        del hints[-3], sizes[-3]
    return hints
