"""The command line."""

import atexit
import errno
import gc
import os
import signal
import sys
from typing import NoReturn, override
lazy from difflib import get_close_matches

import click
lazy from click.shell_completion import CompletionItem

from tui_knn.errors import InputError
lazy from tui_knn.cli.commands import program as loaded
lazy from tui_knn.cli.streams import tell
lazy from tui_knn.output import end_process

# They stand here so that --help need not load the commands, and NumPy with them.
COMMANDS = {
    "app": "Open the app. This runs when no command is named.",
    "demo": "Play a captioned tour.",
    "report": "Print the confusion matrices and the ranking.",
    "trace": "Print the working for every test object, or for one.",
    "tune": "Print the score for each k and metric.",
    "predict": "Write new rows with a prediction each.",
    "suspects": "List the training objects whose class looks wrong.",
    "check": "Compare students' answers, and name the slip behind them.",
    "generate": "Make up a training and a test file.",
    "split": "Divide one table into a training and a test file.",
}
BAD_INPUT = 2
READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
ENDING_SIGNALS = "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGBREAK"


class CommandLine(click.Group):
    """Loads a command when it is named, and opens the app when none is."""

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return loaded.commands.get(cmd_name)

    @override
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([*COMMANDS.items()])

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        completing_first_word = ctx.resilient_parsing and not args
        if completing_first_word or (args and args[0] in (*COMMANDS, "-h", "--help", "--version")):
            return super().parse_args(ctx, args)
        if args and not (ctx.resilient_parsing or os.path.exists(args[0])):
            for meant in get_close_matches(args[0], COMMANDS, n=1, cutoff=0.78):
                raise InputError(f"{args[0]} is no file or command. Did you mean {meant}?")
        return super().parse_args(ctx, ["app", *args])

    @override
    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """The first word is a command, a file, or an option of the app."""
        if incomplete.startswith("-"):
            app = loaded.commands["app"]
            return app.shell_complete(click.Context(app, ctx), incomplete)
        if not any(name.startswith(incomplete) for name in COMMANDS):
            return [CompletionItem(incomplete, type="file")]
        words = dict.fromkeys(os.listdir()) | COMMANDS  # a shell cannot mix its own with ours
        matches = (word for word in words if word.startswith(incomplete) and word[0] != ".")
        return [CompletionItem(word, help=words[word]) for word in matches]


@click.group(cls=CommandLine, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tui-knn")
def program() -> None:
    """k nearest neighbours, with the working shown.

    \b
    tui-knn                 opens the app on the worked example
    tui-knn TRAIN [TEST]    opens it on these files

    Each command lists its options under --help.
    """


class Signalled(BaseException):
    """Leaves by way of the `finally` blocks, which remove half-written files."""


def _on_signal(number: int, _: object) -> NoReturn:
    raise Signalled(number)


def _fill_closed_streams() -> None:
    """Put a dead end in the place of each. Results that are written to it still fail."""
    for name, access in ("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY):
        if getattr(sys, name) is None:
            dead_end = os.open(os.devnull, access)
            setattr(sys, name, os.fdopen(dead_end, "r" if name == "stdin" else "w"))


def main() -> None:
    _fill_closed_streams()
    # Python's own threshold spends a tenth of start-up collecting, and stalls the odd key press.
    gc.set_threshold(300_000, 10, 10)
    atexit.register(gc.freeze)  # or leaving would take a tenth of a short command's time
    # Idle BLAS threads would spin, which slows all else on a shared machine fourfold.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for number in filter(None, (getattr(signal, name, None) for name in ENDING_SIGNALS)):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _on_signal)

    try:
        try:
            # On Windows, click would take `--word ?` or data[1].csv for a pattern of file names.
            program.main(prog_name="tui-knn", standalone_mode=False, windows_expand_args=False)
        finally:
            sys.stdout.flush()
    except click.ClickException as error:
        tell(f"Error: {error.format_message()} See tui-knn --help.")
        sys.exit(BAD_INPUT)
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except MemoryError:
        tell("Error: this job needs more memory than there is. Try fewer objects or a smaller k.")
        sys.exit(BAD_INPUT)
    except click.Abort, KeyboardInterrupt:
        end_process(128 + signal.SIGINT)
    except Signalled as signalled:
        end_process(128 + signalled.args[0])
    except OSError as error:
        if error.errno == errno.EBADF:
            tell("Error: cannot write the results: standard output is closed.")
        elif error.errno not in READER_GONE:  # a reader such as `head` has seen enough
            tell(f"Error: cannot write the results: {error.strerror}.")
        end_process(1)  # a normal exit would try to flush again
