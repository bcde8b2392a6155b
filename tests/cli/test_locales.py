"""What a terminal is sent under each locale."""

import os
import re
import subprocess
import sys

import pytest

from tests.making import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="locales differ by system")

TABLE = "x,kind\n1.5,żuk\n2.5,ćma\n1.6,żuk\n2.6,ćma\n"
REPORT = "report", "a", "--loo", "-k", "1", "--metric", "euclidean"


def sent(*arguments, **environment):
    from tests.terminal import Terminal

    write("a", TABLE)
    with Terminal(*arguments, **environment) as terminal:
        terminal.wait_for_exit()
        return terminal.sent


@pytest.fixture(scope="module")
def latin_2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    try:
        command = ["localedef", "-i", "POSIX", "-f", "ISO-8859-2", folder / "xx_PL"]
        subprocess.run(command, capture_output=True, check=False)
    except FileNotFoundError:
        pytest.skip("there is no localedef")
    if not (folder / "xx_PL" / "LC_CTYPE").exists():
        pytest.skip("the locale cannot be built")
    return {"LOCPATH": str(folder), "LANG": "xx_PL"}


@pytest.mark.parametrize(
    ("environment", "unicode"),
    [({"LANG": "", "LC_CTYPE": "C.UTF-8"}, True), ({"LANG": ""}, False), ({"LC_ALL": "C"}, False)],
    ids=str,
)
def test_unicode_goes_only_to_a_terminal_that_asks_for_it(environment, unicode):
    output = sent(*REPORT, **environment)
    assert b"k-NN report" in output
    assert ("·".encode() in output, output.isascii()) == (unicode, not unicode)


def test_a_latin_2_terminal_gets_ascii_glyphs(latin_2):
    assert b"k = 1 | concept" in sent(*REPORT, **latin_2)


def test_a_latin_2_terminal_gets_its_own_letters_and_no_controls(latin_2):
    write("b", "ś,x\n\x1b]0;…,1.5\n")
    output = sent("predict", "a", "b", "-k", "1", **latin_2).decode("iso-8859-2")
    assert "left out column 1 (ś)" in output  # on standard error
    assert "\\x1b]0;~,1.5,żuk" in output


def test_a_pipe_gets_utf_8_all_the_same(latin_2):
    write("a", TABLE)
    command = [sys.executable, "-m", "tui_knn", *REPORT]
    assert "żuk" in subprocess.check_output(command, env=os.environ | latin_2).decode()


def test_results_and_notes_do_not_land_on_the_progress_line():
    quick = "from tui_knn.cli import main, streams; streams.QUIET_SECONDS = 0; main()"
    job = "report", "--sample", "wine", "--metric", "euclidean", "--importance"
    screen = sent(*job, program=[sys.executable, "-c", quick]).decode()
    assert "Shuffling each column" in screen
    assert not re.search(r"\d%\r(?!\n|\r?\x1b\[K|\r\n)", screen)
