"""From paths to a data set: source → table → grid → roles → decision systems."""

from contextlib import ExitStack

from tui_knn.data.assembly import assemble
from tui_knn.data.class_column import UnclearClass
from tui_knn.data.dataset import Dataset
from tui_knn.data.fields import Grid, read_grid
from tui_knn.data.matching import widen
from tui_knn.data.options import ReadOptions
from tui_knn.data.readers import read_table
from tui_knn.data.roles import Roles, assign_roles
from tui_knn.data.source import STANDARD_INPUT, open_source
from tui_knn.data.table import Request, Table
from tui_knn.data.totals import without_totals
from tui_knn.errors import InputError
from tui_knn.phrases import quoted
from tui_knn.progress import Progress, silent

__all__ = ["AS_FOUND", "UnclearClass", "load", "open_grid", "prepare_training"]

AS_FOUND = ReadOptions()


def load(
    train: str,
    test: str | None = None,
    options: ReadOptions = AS_FOUND,
    progress: Progress = silent,
) -> Dataset:
    """Read a training file and perhaps a test file. `-` is standard input."""
    if train == test == STANDARD_INPUT:
        raise InputError("Standard input (-) can be only one of the two files. Name the other.")
    with ExitStack() as files:
        training = open_grid(train, options, progress, files)
        testing = None
        if test is not None:
            testing = open_grid(test, options, progress, files, training.table)
            training, testing = widen(training, testing), widen(testing, training)
        training, roles = prepare_training(training, options)
        return assemble(training, roles, testing)


def open_grid(
    path: str,
    options: ReadOptions,
    progress: Progress,
    files: ExitStack,
    training: Table | None = None,
) -> Grid:
    """Read a file's columns. It stays open, for a second look, as long as `files` does."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal {quoted(options.decimal)} is no decimal mark. Give . or ,")
    source = files.enter_context(open_source(path, options.encoding, progress))
    return without_totals(read_grid(read_table(Request(source, options, training))))


def prepare_training(grid: Grid, options: ReadOptions) -> tuple[Grid, Roles]:
    """The roles of the columns, and the rows that have a class."""
    roles = assign_roles(grid, options)
    return grid.without(~grid.fields[roles.label].has_value, "no class"), roles
