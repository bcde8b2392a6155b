"""What differs between Linux, macOS and Windows: shells, consoles, open files and wheels."""

import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from rich.console import Console

from tests.making import write
from tests.wine import UNDER_WINE
from tui_knn.cli import COMMANDS, commands, streams
from tui_knn.views.command import windows_quote
from tui_knn.views.formats import render
from tui_knn.views.text import line

GOOD = "1 1 A\n2 1 A\n8 9 B\n9 9 B\n"
PROGRAM = [sys.executable, "-m", "tui_knn"]
WORDS = [
    *("-k", "-", "-1.5", "--max-k", "minkowski:1.5", "1,2", "2 4 2 1", "a;b c", "?", "*", "007"),
    *("C:\\My data\\żółw (1).csv", "lab\\train.txt", "it's", "a&b|c>d^e", "50%", "@a", "#a", "~"),
]
QUOTES = ['5" & up', 'a\\"b']

windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


def typed(words):
    """A command line that prints the words which reach it."""
    write("words.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    return " ".join(map(windows_quote, [sys.executable, "words.py", *words]))


@windows_only
def test_cmd_reads_the_words_back():
    words = [*WORDS, *QUOTES, "My data\\"]
    assert json.loads(subprocess.check_output(typed(words), shell=True)) == words


@pytest.mark.parametrize("shell", ["powershell", "pwsh"])
def test_powershell_reads_the_words_back(shell):
    if not shutil.which(shell) or UNDER_WINE:  # whose PowerShell runs nothing
        pytest.skip(f"needs {shell}")
    words = [*WORDS, "$HOME", "$(exit)", "a`n", "„a” b", *(QUOTES[:1] if shell == "pwsh" else [])]
    printed = subprocess.check_output([shell, "-NoProfile", "-Command", f"& {typed(words)}"])
    assert json.loads(printed) == words


def test_the_command_in_the_output_runs_in_this_systems_shell(run):
    Path("my data").mkdir()
    table = write(Path("my data", "żółw's & co (1).csv"), "a b,c,class\n" + GOOD.replace(" ", ","))
    first = run("trace --loo --ignore 'a b' --what-if -2 --format json", table).json
    command = first["command"].replace("tui-knn", f'"{sys.executable}" -m tui_knn', 1)
    assert json.loads(subprocess.check_output(command, shell=True)) == first


def test_a_name_is_not_a_pattern(run):
    write("a1.txt", "not this one")
    assert run("report --loo", write("a[1].txt", GOOD)).status == 0


@pytest.mark.parametrize(
    ("system", "lang", "encoding"),
    [("darwin", "", "utf-8"), ("linux", "", "ascii"), ("darwin", "C", "ascii")],
)
def test_a_terminal_with_no_locale(system, lang, encoding, monkeypatch):
    monkeypatch.setattr(streams, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(streams.locale, "getencoding", lambda: "US-ASCII")
    monkeypatch.delenv("LC_ALL", raising=False)
    monkeypatch.setenv("LANG", lang)
    assert streams.terminal_encoding() == encoding


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("ending", "status", "out", "err"),
    [
        ("report --sample worked >&-", 1, b"", b"standard output is closed"),
        ("predict a a >&-", 1, b"", b"standard output is closed"),
        ("--help >&-", 1, b"", b"standard output is closed"),
        ("report --sample worked --output out.txt >&- && cat out.txt", 0, b"Ranking", b""),
        ("report a a --format json 2>&-", 0, b'{"k"', b""),
        ("report - <&-", 2, b"", b"Error"),
    ],
)
def test_a_closed_stream(ending, status, out, err):
    write("a", GOOD)
    done = subprocess.run(f"{shlex.join(PROGRAM)} {ending}", shell=True, capture_output=True)
    assert done.returncode == status
    assert out in done.stdout and b"Note" not in done.stdout[:4]
    assert err in done.stderr and b"Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("re", "plain,rest.csv plain,report"),
        ("data/", "file,data/"),
        ("rest.csv t", "file,t"),
        ("report r", "file,r"),
        ("predict a --out", "plain,--output"),
        ("--sam", "plain,--sample"),
        ("--sample ir", "plain,iris"),
    ],
)
def test_the_shell_completes_commands_files_and_options(words, offered, run, monkeypatch):
    write("rest.csv", GOOD)
    monkeypatch.setenv("_TUI_KNN_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"tui-knn {words}")
    monkeypatch.setenv("COMP_CWORD", str(len(words.split())))
    assert run("").out.split() == offered.split()


def test_help_lists_every_command_and_loads_none():
    assert set(COMMANDS) == set(commands.program.commands)
    job = [sys.executable, "-X", "importtime", "-m", "tui_knn", "--help"]
    done = subprocess.run(job, capture_output=True, text=True)
    assert all(f"  {name} " in done.stdout for name in COMMANDS)
    assert "click" in done.stderr
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("old", [True, False])
def test_the_old_windows_console_gets_no_escape_codes(old):
    view = SimpleNamespace(blocks=lambda: [line(("red", "red"))])
    console = Console(color_system="standard", no_color=False, legacy_windows=old)
    assert ("\x1b" in "".join(render(view, "text", "", console))) != old


@pytest.mark.parametrize("form", ["csv", "html"])
def test_a_pipe_gets_the_bytes_of_the_file(form, run):
    job = ["report", write("a", GOOD.replace("A", "żółw")), "--loo", "--format", form]
    run("", *job, "--output", "out")
    code_page = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([*PROGRAM, *job], env=code_page) == Path("out").read_bytes()


def test_a_file_on_standard_input_is_never_replaced():
    with open(write("a", GOOD)) as table:
        job = [*PROGRAM, "report", "-", "--loo", "--output", "a", "--force"]
        assert b"holds the data" in subprocess.run(job, stdin=table, capture_output=True).stderr


def test_leaving_in_the_middle_of_a_file_leaves_no_part():
    program = "from tui_knn.output import *; write_files({Path('a'): map(end_process, [3])})"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 3
    assert not os.listdir()


@windows_only
def test_a_file_that_another_program_holds_is_kept(run):
    with open(write("out.csv", "theirs")):
        outcome = run("report --sample worked --output out.csv --force")
    assert "Close it" in outcome.err
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "theirs")]


def test_a_read_only_file_leaves_no_part(run):
    os.chmod(write("out.csv", "theirs"), stat.S_IREAD)
    run("report --sample worked --output out.csv --force")
    assert os.listdir() == ["out.csv"]


@pytest.mark.parametrize(
    ("system", "machine", "has_wheels"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("linux", "armv7l", False),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", False),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("freebsd14", "amd64", False),
    ],
)
def test_fast_asks_for_numba_only_where_it_has_wheels(system, machine, has_wheels):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    (numba,) = map(Requirement, project["project"]["optional-dependencies"]["fast"])
    where = {"sys_platform": system, "platform_machine": machine}
    assert numba.marker.evaluate(where | {"python_version": "3.15"}) == has_wheels
    assert not numba.marker.evaluate(where | {"python_version": "3.16"})
