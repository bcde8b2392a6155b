"""The flags, and the values that groups of them make."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from click import Choice, option

from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import SAMPLES
from tui_knn.errors import InputError, flag
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import METRIC_NAMES, metric_named
from tui_knn.options import Option, options_of
from tui_knn.study.request import (
    Evaluation,
    Request,
    Source,
    parse_lines,
    parse_relabel,
    parse_weights,
)
from tui_knn.views.formats import SUFFIXES

Decorator = Callable[[Any], Any]
Options = dict[str, Any]

PARSERS: dict[str, Callable[[Any], Any]] = {
    "weights": parse_weights,
    "drop_lines": parse_lines,
    "relabel": parse_relabel,
}
WRITTEN_AS_ONE = {"weights", "drop_lines"}  # the other options with several values are repeated
FILE = click.Path(readable=False)  # so that a shell completes it; reading says what is wrong


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def one_of(choices: Any) -> Choice[Any]:
    return Choice(choices, case_sensitive=False)


def declared(group: type, *only: str) -> Decorator:
    """The flags of a dataclass's options, or of only those named."""

    def as_flag(each: Option) -> Decorator:
        name = flag(each.name)
        if each.kind is bool:
            if each.default is None:
                name += f"/{flag(each.name, off=True)}"
            return option(name, is_flag=True, default=each.default, help=each.help)
        repeats = each.default == () and each.name not in WRITTEN_AS_ONE
        return option(
            name,
            each.name,
            type=one_of(each.choices) if each.choices else each.kind,
            multiple=repeats,
            metavar=each.metavar or None,
            help=each.help,
        )

    return together(*(as_flag(each) for each in options_of(group) if each.name in only or not only))


seed = option("--seed", type=int, default=0, help="Seed of the shuffle or the generator.")
force = option("--force", is_flag=True, help="Replace files that exist.")
in_ascii = option("--ascii", is_flag=True, help="Use no characters but ASCII.")
one_object = together(
    option("--object", "number", metavar="N", help="One test object: its number or its name."),
    option("--what-if", metavar="VALUES", help="A new object, such as '2 4 2 1'."),
)
reading = declared(ReadOptions)
_files = together(*(click.argument(name, required=False, type=FILE) for name in ("train", "test")))
_method = together(
    option("--sample", type=one_of(SAMPLES), help="A built-in data set, in place of files."),
    option("--auto", is_flag=True, help="Choose whatever is not given, from the training objects."),
    declared(Method),
    option(
        "--metric",
        "metrics",
        multiple=True,
        metavar="NAME",
        help=f"Repeat for several: {METRIC_NAMES}. The first five by default.",
    ),
)
study = together(_files, _method, declared(Evaluation), reading, in_ascii)
training_only = together(
    _method, declared(Evaluation, "in_order", "drop_lines", "relabel"), reading, in_ascii
)
output = together(
    option("--format", "form", type=one_of(SUFFIXES), help="Text, unless --output suggests one."),
    option("--output", type=click.Path(path_type=Path, readable=False), help="Write to this file."),
    force,
)


def made_from[Made](kind: type[Made], options: Options) -> Made:
    """A dataclass, from the options that are given and are named like its fields."""
    return kind(**_given(kind, options))


def _given(kind: Any, options: Options) -> Options:
    values = {}
    for name in (field.name for field in fields(kind)):
        if options.get(name) is not None:
            values[name] = PARSERS[name](options[name]) if name in PARSERS else options[name]
    return values


def source_from(options: Options) -> Source:
    train, sample = options["train"], options["sample"]
    if bool(train) == bool(sample):
        names = ", ".join(SAMPLES)
        raise InputError(f"Give either a training file, or --sample with one of: {names}.")
    return Source(train or "", options["test"], sample, made_from(ReadOptions, options))


def request_from(options: Options) -> Request:
    metrics = tuple(metric_named(name).name for name in options["metrics"])
    given = frozendict(_given(Method, options))
    return Request(given, metrics, options["auto"], made_from(Evaluation, options))
