"""The dialogs that get data into the app: files, samples, reading options and the generator."""

from dataclasses import replace
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import Any

from tui_knn.app.background import Step
from tui_knn.app.questions import Offer
from tui_knn.app.session import Session
from tui_knn.app.widgets.dialogs import Field, Form
from tui_knn.data.options import ReadOptions
from tui_knn.data.recipe import KINDS, Recipe
from tui_knn.data.samples import SAMPLES
from tui_knn.errors import InputError
from tui_knn.options import Option, options_of
from tui_knn.phrases import quoted
from tui_knn.study.request import Source
from tui_knn.views.text import line
lazy from tui_knn.classroom.generating import generate

SWITCH_WORDS = {"yes": True, "no": False}
FOLDER = "generated"


def open_form(session: Session) -> Form:
    tried = session.tried

    def submit(values: dict[str, str]) -> Step:
        train, test = (path.strip("'\"") for path in values.values())  # as terminals paste them
        if "-" in (train, test):
            raise InputError("Only the commands read standard input. Give a path.")
        options = tried.options if train == tried.train else ReadOptions()
        return partial(session.open_afresh, Source(train, test or None, options=options))

    # Paths that failed are kept to be mended. Those that opened are not, or the old test file
    # would come along with a new training file.
    kept = tried if session.load_problem else Source()
    train = Field("training", kept.train, "a path, which Tab completes", is_file=True)
    test = Field("test", kept.test or "", "optional: one file is split 70/30", is_file=True)
    return Form("Open", [train, test], submit)


def samples(session: Session) -> Offer:
    choices = [
        (
            line(each.title.ljust(16), (each.about, "dim")),
            partial(session.open_afresh, Source(sample=name)),
        )
        for name, each in SAMPLES.items()
    ]
    return Offer("Samples", choices)


def reading_form(session: Session) -> Form:
    source, options = session.tried, options_of(ReadOptions)

    def field(option: Option) -> Field:
        value, name = getattr(source.options, option.name), option.name.replace("_", " ")
        if option.kind is bool:
            word = "" if value is None else "yes" if value else "no"
            return Field(name, word, f"{option.help.removesuffix('.')}: yes or no.")
        return Field(
            name, ",".join(value) if isinstance(value, tuple) else value or "", option.help
        )

    def typed(option: Option, text: str) -> Any:
        if option.kind is not bool:
            return (text,) if isinstance(option.default, tuple) else text
        if text.lower() not in SWITCH_WORDS:
            raise InputError(f"{option.name} is yes, no, or empty to work it out.")
        return SWITCH_WORDS[text.lower()]

    def submit(values: dict[str, str]) -> Step:
        pairs = zip(options, values.values(), strict=True)
        given = ReadOptions(**{each.name: typed(each, text) for each, text in pairs if text})
        return partial(session.open, replace(source, options=given))

    return Form("How to read; what is left empty is worked out", [*map(field, options)], submit)


def generator_form(session: Session, last: dict[str, str]) -> Form:
    """`last` holds what was typed before, and takes what is typed now."""

    options = {each.name.replace("_", " "): each for each in options_of(Recipe)}

    def typed(name: str, text: str) -> Any:
        try:
            return options[name].kind(
                text.lower().replace(",", "." if options[name].kind is float else ",")
            )
        except ValueError:
            kind = "a whole number" if options[name].kind is int else "a number"
            raise InputError(f"{name} is {quoted(text)}, but must be {kind}.") from None

    def submit(values: dict[str, str]) -> Step:
        last.update(values)
        folder = Path(expanduser(values.pop("folder")))
        given = {options[name].name: typed(name, text) for name, text in values.items() if text}
        return partial(session.write, "generate", partial(write, Recipe(**given), folder))

    def write(recipe: Recipe, folder: Path, force: bool) -> Step:
        (train, test), summary = generate(recipe, folder, force=force)
        return partial(session.open_afresh, Source(str(train), str(test)), summary)

    hints = {"kind": " ".join(KINDS)} | {n: o.help for n, o in options.items() if not o.choices}
    entries = [Field(name, last.get(name, ""), hint) for name, hint in hints.items()]
    entries.append(Field("folder", last.get("folder", FOLDER)))
    return Form("Generate; what is left empty is as suits the kind", entries, submit)
