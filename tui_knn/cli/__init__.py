"""The command line."""

import errno
import gc
import signal
import sys
from typing import NoReturn

lazy import click

from tui_knn.errors import InputError
from tui_knn.output import end_process
lazy from tui_knn.cli.classroom import program
lazy from tui_knn.cli.streams import tell

BAD_INPUT = 2
READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
ENDING_SIGNALS = "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGBREAK"


class Signalled(BaseException):
    """Leaves by way of the `finally` blocks, which remove half-written files."""


def _on_signal(number: int, _: object) -> NoReturn:
    raise Signalled(number)


def main() -> None:
    # Python's own threshold spends a tenth of start-up collecting, and stalls the odd key press.
    gc.set_threshold(300_000, 10, 10)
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
        if error.errno not in READER_GONE:  # a reader such as `head` has seen enough
            tell(f"Error: cannot write the results: {error.strerror}.")
        end_process(1)  # a normal exit would try to flush again
