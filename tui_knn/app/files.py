"""Getting data into the app: files, samples, the generator, and the reading options."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tui_knn.app.background import Step
from tui_knn.app.widgets.dialogs import Field, Form, Menu
from tui_knn.data.generate import KINDS, Recipe, generate
from tui_knn.data.load import UnclearClass
from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import SAMPLES
from tui_knn.errors import InputError
from tui_knn.options import options_of
from tui_knn.output import AlreadyExists
from tui_knn.phrases import counted
from tui_knn.progress import Progress
from tui_knn.study.settings import Settings, Source
from tui_knn.views.text import line

if TYPE_CHECKING:
    from tui_knn.app.screen import Lab

HEADER_WORDS = {"": None, "yes": True, "no": False}


def confirm_replacing(lab: "Lab", error: AlreadyExists, replace_it: Callable[[], object]) -> None:
    choices = [("No, keep it", lambda: None), ("Yes, replace it", replace_it)]
    lab.app.push_screen(Menu("Replace?", choices, f"{error.path} already exists."))


class Files:
    def __init__(self, lab: "Lab") -> None:
        self._lab, self._session = lab, lab.session
        self._tried = Source()
        self._recipe = {field.name: str(field.default) for field in fields(Recipe)} | {
            "folder": "generated"
        }
        self.problem = ""  # why the last files did not load

    def load(
        self,
        source: Source,
        opened: Callable[[], None] = lambda: None,
        settings: Settings | None = None,
    ) -> None:
        def failed(error: InputError) -> None:
            self.problem = str(error) + " Press h for such options." * (" --" in str(error))
            self._lab.action_pane("data")
            if isinstance(error, UnclearClass):
                choices = [(text, partial(with_label, number)) for number, text in error.candidates]
                self._lab.app.push_screen(Menu("Which column is the class?", choices))

        def with_label(number: int) -> None:
            self.load(
                replace(source, options=replace(source.options, label=str(number))),
                opened,
                settings,
            )

        def announce() -> None:
            opened()
            if notes := self._session.study and self._session.study.dataset.notes:
                more = f" The Data pane has {counted(len(notes), 'note')}." * (len(notes) > 1)
                self._session.say(str(notes[0]) + more)

        self._tried, self.problem = source, ""
        self._session.open(source, failed, announce, settings)
        self._lab.changed()

    def _load_and_show(self, source: Source) -> None:
        self._lab.action_pane("data")
        self.load(source, self._show_new)

    def _show_new(self) -> None:
        for pane in self._lab.panes.values():
            pane.reset()
        self._session.say("Opened. 3 traces it; 4 and 5 show the scores.")

    def open_form(self) -> Form:
        tried = self._tried

        def submit(values: dict[str, str]) -> Callable[[], None]:
            train, test = (path.strip("'\"") for path in values.values())  # as terminals paste them
            if "-" in (train, test):
                raise InputError("Only the commands read standard input. Give a path.")
            options = tried.options if train == tried.train else ReadOptions()
            return partial(self._load_and_show, Source(train, test or None, options=options))

        # Paths that failed are kept to be mended. Those that opened are not, or the old test file
        # would come along with a new training file.
        kept = tried if self.problem else Source()
        train = Field("training", kept.train, "a path; Tab completes; Enter browses", is_file=True)
        test = Field("test", kept.test or "", "optional: one file is split 70/30", is_file=True)
        return Form("Open", [train, test], submit)

    def samples_menu(self) -> Menu:
        choices = [
            (
                line(sample.title.ljust(16), (sample.about, "dim")),
                partial(self._load_and_show, Source(sample=name)),
            )
            for name, sample in SAMPLES.items()
        ]
        return Menu("Samples", choices)

    def reading_form(self) -> Form:
        source = self._tried

        def shown(value: object) -> str:
            if isinstance(value, bool):
                return "yes" if value else "no"
            return ",".join(value) if isinstance(value, tuple) else str(value or "")

        def submit(values: dict[str, str]) -> Callable[[], None]:
            if values["header"].lower() not in HEADER_WORDS:
                raise InputError("header is yes, no, or empty to work it out.")
            options: dict[str, Any] = {
                name: (text,) if isinstance(getattr(source.options, name), tuple) else text
                for name, text in values.items()
                if text
            }
            options["header"] = HEADER_WORDS[values["header"].lower()]
            return partial(self.load, replace(source, options=ReadOptions(**options)))

        entries = [
            Field(each.name, shown(getattr(source.options, each.name)), each.help)
            for each in options_of(ReadOptions)
        ]
        return Form("How to read; what is left empty is worked out", entries, submit)

    def generator_form(self) -> Form:
        def submit(values: dict[str, str]) -> Callable[[], None]:
            self._recipe = dict(values)
            folder, kind = Path(expanduser(values.pop("folder"))), values.pop("kind").lower()
            try:
                numbers = {name: int(text) for name, text in values.items()}
            except ValueError:
                raise InputError("All but the kind and the folder are whole numbers.") from None
            return partial(self._generate, Recipe(kind=kind, **numbers), folder)

        entries = [Field(name, value) for name, value in self._recipe.items()]
        return Form(f"Generate: the kind is {' or '.join(KINDS)}", entries, submit)

    def _generate(self, recipe: Recipe, folder: Path, force: bool = False) -> None:
        def work(progress: Progress) -> Iterator[Step]:
            train, test = generate(recipe, folder, force=force, progress=progress)
            yield partial(self._load_and_show, Source(str(train), str(test)))

        def failed(error: InputError) -> None:
            if isinstance(error, AlreadyExists):
                confirm_replacing(self._lab, error, partial(self._generate, recipe, folder, True))
            else:
                self._session.complain(error)

        self._session.background.start("generate", work, failed)
