"""What only a real terminal shows."""

import os
import re
import signal
from itertools import product

import pytest

from tests.making import hostile_file, write
from tests.terminal import APP, Terminal, latin_2

termios = pytest.importorskip("termios", reason="needs a pseudo-terminal")

LEAVES = b"\x1b[?1049l"  # the alternate screen
PANES = {
    "1": "open files",
    "2": "test on",
    "4": "Total acc",
    "5": "95% interval",
    "6": "a voter",
    "7": "% correct",
    "3": "so far",
}


def visit_everything(terminal):
    terminal.wait_for("DISTANCES")
    for key, sign in PANES.items():
        terminal.press(key, sign)
    for key, sign in ("?", "Help"), ("e", "Export"), (":", "Search for"), ("o", "Tab lists"):
        terminal.press(key, sign)
        terminal.drain()
        assert terminal.drain(0.7) == b"", sign  # no cursor blinks, no indicator spins
        terminal.press("\x1b", "so far")
        terminal.drain()


def colour_codes(sent):
    return {code for codes in re.findall(rb"\x1b\[([\d;]*)m", sent) for code in codes.split(b";")}


def is_sane(terminal):
    modes = termios.tcgetattr(terminal.child.child_fd)[3]
    restored = terminal.sent.rfind(LEAVES) > terminal.sent.rfind(b"\x1b[?1049h")
    return restored and modes & termios.ECHO and modes & termios.ICANON


def test_idle_is_silent_and_a_step_is_small():
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.drain()
        assert terminal.drain(1) == b""
        for step in ["NEAREST", "VOTES", "DECISION", "DISTANCES"] * 2:
            before = len(terminal.sent)
            terminal.press(" ", step)
            terminal.drain(0.1)
            assert len(terminal.sent) - before <= 5000


def test_keys_that_arrive_together_act_in_order():
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.press("mf", "1 of 1: flipped")
        terminal.press("4\x1b[C\r", "class 2, assigned to 4")
        terminal.press("k3\r", "k 3")


def test_sixteen_colours_and_harmless_text():
    with Terminal(hostile_file(), TERM="xterm") as terminal:
        visit_everything(terminal)
        assert b"36" in colour_codes(terminal.sent)
        assert not {b"38", b"48"} & colour_codes(terminal.sent)
        assert not re.search(rb"\x1b\]0;title|\x1b\[2J\.csv", terminal.sent)


def test_no_colour_and_ascii_in_the_c_locale():
    with Terminal("--sample", "ball", "--theme", "dark", NO_COLOR="1", LANG="C") as terminal:
        visit_everything(terminal)
        assert terminal.sent.isascii()
        assert b"\\u" not in terminal.sent
        assert colour_codes(terminal.sent) <= {b"0", b"1", b"2", b"3", b"4", b"7", b"39", b"49"}


@pytest.mark.parametrize(("how", "status"), [("q", 0), ("\x03", 0), (signal.SIGTERM, 143)])
def test_leaving_restores_the_terminal(how, status):
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.child.send(how) if isinstance(how, str) else terminal.child.kill(how)
        assert terminal.wait_for_exit() == status
        assert is_sane(terminal)


def test_suspending_restores_the_terminal_and_resuming_redraws():
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.drain()
        terminal.child.send("\x1a")
        os.waitpid(terminal.child.pid, os.WUNTRACED)
        terminal.drain()
        assert is_sane(terminal)
        terminal.child.kill(signal.SIGCONT)
        resumed = terminal.drain(2)
        assert all(part in resumed for part in (b"tui-knn", b"DISTANCES", b"quit"))
        terminal.press(" ", "NEAREST")


@pytest.mark.parametrize("signalled", [True, False])
def test_a_dropped_connection_leaves_no_process(signalled):
    # A shell in between that ignores the hang-up keeps the signal from arriving.
    shield = [] if signalled else ["sh", "-c", 'trap "" HUP; "$@"; exit', "sh"]
    with Terminal(program=[*shield, *APP]) as terminal:
        terminal.wait_for("DISTANCES")
        terminal.child.ptyproc.fileobj.close()
        terminal.child.ptyproc.wait()
        assert terminal.child.ptyproc.exitstatus == 128 + signal.SIGHUP


def test_a_stray_byte_and_a_tiny_window_break_nothing():
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.press(b"\xe9\xff ", "NEAREST")
        terminal.resize(30, 6)
        terminal.drain()
        terminal.resize(1, 1)
        terminal.drain()
        terminal.resize(80, 24)
        terminal.press(" ", "VOTES")
        terminal.wait_for("q quit")


def test_keys_that_outrun_a_dialog_break_nothing():
    dialogs = {":": "Search for", "e": "Export", "?": "Help", "o": "Tab lists"}
    moves = ["\x1b[6~", "\x1b[5~", "\x1b[1;5F", "\x1b[1;5H", "\x1b[A", "\x1b[B", "\t"]
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        for (opening, sign), move in product(dialogs.items(), moves):
            terminal.press(opening + move * 2, sign)
            terminal.child.send("\x1b")
            while sign in terminal.screen:
                assert terminal.child.isalive()
                terminal.read(0.05)
        terminal.press("2", "test on")


@pytest.mark.parametrize(("keys", "sign"), [("", "k 2"), ("+5", "k 3")])
def test_leaving_prints_the_way_back_if_anything_changed(keys, sign):
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.press(keys, sign)
        terminal.child.send("q")
        terminal.wait_for_exit()
        last_words = terminal.sent.rpartition(LEAVES)[2]
    assert (b"tui-knn --sample worked -k 3 --pane ranking" in last_words) == bool(keys)
    assert (b"tui-knn" in last_words) == bool(keys)


def test_an_arrow_that_a_slow_link_splits_is_still_an_arrow():
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        for pieces, name in (
            (["\x1b", "[B"], "x2"),
            (["\x1b[", "B"], "x3"),
            (["\x1b", "[", "A"], "x2"),
            (["\x1bO", "A"], "x1"),
        ):
            for piece in pieces:
                terminal.child.send(piece)
                terminal.drain(0.25)  # longer than Textual waits
            terminal.wait_for(f"{name} = ")
        assert b"Chose" not in terminal.sent
        terminal.press("A", "Chose")


def test_a_latin_2_terminal_is_sent_latin_2_and_its_keys_are_read_so(tmp_path):
    environment = latin_2(tmp_path)
    file = write("a.csv", "x,kolor,kind\n1,żółty,żuk\n2,żółty,żuk\n8,śniady,ćma\n9,śniady,ćma")
    with Terminal(file, file, encoding="iso-8859-2", **environment) as terminal:
        terminal.wait_for("x1 = (1, żółty), class żuk")
        terminal.press("w", "What if x")
        terminal.press("9 śniady".encode("iso-8859-2"), "x? = (9, śniady)")
        assert "ż".encode() not in terminal.sent


def test_a_locale_named_by_lc_ctype_alone_gets_unicode():
    with Terminal(LANG="", LC_CTYPE="C.UTF-8") as terminal:
        terminal.wait_for("√2")
        assert "╭".encode() in terminal.sent
