"""Settings as the command line that reproduces them."""

import os
import re
import shlex
from collections.abc import Iterator

from tui_knn.errors import flag
from tui_knn.knn.auto import CHOSEN
from tui_knn.options import changed, values_of
from tui_knn.study.settings import Settings, Source

VERBS = (
    "app", "check", "demo", "generate", "predict", "report", "split", "suspects", "trace", "tune",
)  # fmt: skip
PANES = ("data", "setup", "trace", "matrix", "ranking", "map", "tune")
THEMES = {"terminal": "ansi-dark", "dark": "textual-dark", "light": "textual-light"}


def command_line(
    verb: str, source: Source, settings: Settings, form: str = "text", **more: object
) -> str:
    """With no verb it starts the app. `more` holds further options by name."""
    files = [_unmistakable(path) for path in (source.train, source.test) if path]
    words = ["tui-knn", verb, *files] if verb else ["tui-knn", *files]
    chosen: dict[str, object] = {"sample": source.sample}
    for group in source.options, settings.method, settings, settings.evaluation:
        chosen |= changed(group)
    if free := settings.method.free:  # a setting is then held by being named, even at its default
        given = values_of(settings.method).items()
        chosen |= {name: value for name, value in given if name in CHOSEN - free} | {"auto": True}
    for name, value in (chosen | more | {"format": None if form == "text" else form}).items():
        words += _option(name, value)
    return " ".join(map(windows_quote if os.name == "nt" else shlex.quote, words))


def windows_quote(word: str) -> str:
    """For PowerShell and cmd alike. Where they cannot agree, as on $, PowerShell has its way."""
    if re.fullmatch(r"-[-a-z]*|[\w./][-\w./:]*", word):
        return word
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)  # or the quote after them would be text
    return '"' + re.sub("[$`“”„]", r"`\g<0>", word).replace('"', '""') + '"'


def _option(name: str, value: object) -> Iterator[str]:
    if isinstance(value, bool):
        yield flag(name, off=not value)
    elif value is not None:
        for each in value if isinstance(value, tuple) else [value]:
            yield from (flag(name), str(each))


def _unmistakable(path: str) -> str:
    return f"./{path}" if path in VERBS or (path.startswith("-") and path != "-") else path
