"""A request as the command line that reproduces it."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from tui_knn.errors import flag
from tui_knn.knn.method import Method
from tui_knn.options import changed, options_of
from tui_knn.study.request import Request, Source, spelled_lines, spelled_weights

VERBS = (
    "app", "check", "demo", "generate", "predict", "report", "split", "suspects", "trace", "tune",
)  # fmt: skip


def command_line(
    verb: str, source: Source, request: Request, form: str = "text", **more: object
) -> str:
    """With no verb it starts the app. `more` holds further options by name."""
    paths = map(_unmistakable, filter(None, (source.train, source.test)))
    words = ["tui-knn", *verb.split(), *paths]
    chosen = {"sample": source.sample, **changed(source.options), **_flags_of(request)}
    for name, value in (chosen | more | {"format": None if form == "text" else form}).items():
        words += _option(name, value)
    return " ".join(map(windows_quote if os.name == "nt" else shlex.quote, words))


def _flags_of(request: Request) -> dict[str, Any]:
    """The value of each flag that the request needs."""
    flags: dict[str, Any] = {}
    for each in options_of(Method):
        value = request.given.get(each.name)
        if each.name == "weights" and value is not None:
            value = spelled_weights(value)
        # Under --auto a setting is held by being named, even at its default.
        if request.auto or each.name == "k" or value not in (each.default, ""):
            flags[each.name] = value
    flags |= {"metric": request.metrics, **changed(request.evaluation)}
    if "drop_lines" in flags:
        flags["drop_lines"] = spelled_lines(request.evaluation.drop_lines)
    if "relabel" in flags:
        flags["relabel"] = tuple(f"{line}={name}" for line, name in flags["relabel"])
    return flags | {"auto": request.auto or None}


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
