"""Settings in words, and as the command line that reproduces them."""

import shlex
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from tui_knn.knn.points import Scale
from tui_knn.knn.ties import Ties
from tui_knn.study.plan import Plan
from tui_knn.study.settings import Settings, Source

VERBS = ("app", "demo", "generate", "report", "split", "trace", "tune")
PANES = ("data", "setup", "trace", "matrix", "ranking", "map", "tune")
THEMES = {"terminal": "ansi-dark", "dark": "textual-dark", "light": "textual-light"}
SCALE_TITLES = {Scale.NONE: "unscaled", Scale.MINMAX: "min-max", Scale.STANDARD: "standardised"}


def method_words(plan: Plan) -> list[str]:
    ties = ["ties to first"] * (plan.vote.ties == Ties.FIRST)
    return [plan.vote.rule.title, *ties, SCALE_TITLES[plan.settings.scale]]


def command_line(
    verb: str, source: Source, settings: Settings, form: str = "text", **more: object
) -> str:
    """With no verb it starts the app. `more` holds further options by name."""
    files = [path for path in (source.train, source.test) if path]
    words = ["tui-knn", *[verb] * bool(verb), *map(_unmistakable, files)]
    chosen = _changed(source.options) | _changed(settings) | _changed(settings.evaluation)
    chosen.pop("evaluation", None)
    output = {} if form == "text" else {"format": form}
    for name, value in ({"sample": source.sample} | chosen | more | output).items():
        words += _option(name, value)
    return shlex.join(words)


def _changed(options: Any) -> dict[str, object]:
    defaults = type(options)()
    values = {field.name: getattr(options, field.name) for field in fields(options)}
    return {name: value for name, value in values.items() if value != getattr(defaults, name)}


def _option(name: str, value: object) -> Iterator[str]:
    flag = {"k": "-k", "metrics": "--metric"}.get(name, "--" + name.replace("_", "-"))
    if isinstance(value, bool):
        yield flag if value else flag.replace("--", "--no-")
    elif value is not None:
        for each in value if isinstance(value, tuple) else [value]:
            yield from (flag, str(each))


def _unmistakable(path: str) -> str:
    return f"./{path}" if path in VERBS or (path.startswith("-") and path != "-") else path
