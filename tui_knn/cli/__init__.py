"""The command line."""

import gc
import os
import signal
import sys

from tui_knn.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def main() -> None:
    # Python's own threshold spends a tenth of start-up collecting, and stalls the odd key press.
    gc.set_threshold(300_000, 10, 10)
    # Leave by way of the `finally` blocks, which remove half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    import click

    from tui_knn.cli.commands import commands
    from tui_knn.cli.streams import tell

    try:
        try:
            commands.main(prog_name="tui-knn", standalone_mode=False)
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
    except (click.Abort, KeyboardInterrupt):
        sys.exit(INTERRUPTED)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has seen enough
            tell(f"Error: cannot write the results: {error.strerror}.")
        os._exit(1)  # a normal exit would try to flush again
