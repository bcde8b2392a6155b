"""Nothing is lost, nothing is left behind, and no option is passed over in silence."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.making import write
from tui_knn.classroom.recipes import Recipe, write_drawn
from tui_knn.output import AlreadyExists, write_files

TABLE = "x,y,class\n" + "".join(f"{at % 5},{at % 7},{'AB'[at % 2]}\n" for at in range(12))


@pytest.mark.parametrize(
    "command",
    [
        "split train.csv . --force",
        "split link.csv . --force",
        "report train.csv --output link.csv --force",
        "tune link.csv --output ./train.csv --force",
    ],
)
def test_the_input_is_never_replaced(command, run):
    os.link(write("train.csv", TABLE), "link.csv")
    outcome = run(command)
    assert (outcome.status, Path("train.csv").read_text()) == (2, TABLE)
    assert "holds the data" in outcome.err


def test_a_file_that_appears_meanwhile_is_kept():
    def pieces():
        write("second", "theirs")
        yield "ours"

    with pytest.raises(AlreadyExists):
        write_files({Path("first"): ["ours"], Path("second"): pieces()})
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("second", "theirs")]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT", "SIGQUIT"])
def test_a_signal_leaves_no_part_file(name):
    number, (train, _) = getattr(signal, name), write_drawn(Recipe(train=8000), Path("data"))
    command = [sys.executable, "-m", "tui_knn", "trace", train, "--output", "out/trace.txt"]
    heeding = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **heeding) as process:
        while not any(Path().glob("out/*.part")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.wait(), process.stderr.read().strip()) == (128 + number, b"")
    assert not any(Path("out").iterdir())


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("report a --force", "--force changes nothing"),
        ("report a --table matrix --format json", "--table changes nothing in json"),
        ("report a --table matrix --format html", "--table changes nothing in html"),
        ("report a --ascii --format csv", "--ascii changes nothing"),
        ("report a --loo --seed 3", "seed changes nothing"),
        ("report a a --seed 3", "seed changes nothing"),
        ("report a --nominal 1,2 --scale minmax", "scaling changes nothing"),
        ("trace a --object 1 --what-if '1 2'", "--object changes nothing"),
        ("tune a -k 2", "-k changes nothing"),
        ("tune a --max-k 9", "k stops at 4"),
    ],
)
def test_an_option_that_cannot_apply_gets_a_note(command, words, run):
    write("a", TABLE)
    outcome = run(command)
    assert outcome.status == 0
    assert words in outcome.err
