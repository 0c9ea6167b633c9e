"""The shell, through a pipe and at a real terminal."""

import contextlib
import json
import os
import pty
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

from analyzer import COMPLETE, NO_ANSWER, PARTIAL, PROGRAM, USAGE, answer, refusal, run, text
from corekit import elf
from core_patcher import address

CORRUPT = 1
PROMPT = "vmcore> "


def piped(core, lines, *options, status=COMPLETE):
    return run("shell", core, *options, input=lines.encode(), status=status)


def test_lines_may_end_with_a_carriage_return_alone(sample):
    assert piped(sample.core, "# a comment\rheap\rloaders\r").stdout == (
        text("heap", sample.core) + text("loaders", sample.core))


def test_answers_are_those_of_the_commands(sample):
    typed = ("\ufeffhistogram --top 3\r\n\n  # a comment\nfind 'needle-2'\n"
             f"vmcore-analyze class {sample.core} fixture.Settings\nquit\nheap\n")
    assert piped(sample.core, typed).stdout == (
        text("histogram", sample.core, "--top", 3) + text("find", sample.core, "needle-2")
        + text("class", sample.core, "fixture.Settings"))


def test_options_may_stand_anywhere(sample):
    typed = f"--top 3 histogram\nhistogram --top 3 {sample.core}\n"
    assert piped(sample.core, typed).stdout == 2 * text("histogram", sample.core, "--top", 3)


def test_errors_do_not_end_it_and_set_its_status(sample):
    result = piped(sample.core, "histgram\nclass Nothing\nfind 'open\nshell\nheap --libjvm x\nheap",
                   "--json", status=USAGE)
    *errors, last = map(json.loads, result.stdout.splitlines())
    assert len(errors) == 5
    assert "histogram?" in errors[0]["error"]["message"]
    assert all(each["error"]["kind"] for each in errors)
    assert last == answer("heap", sample.core)


def test_a_core_that_is_cut_while_in_use_is_refused(sample, tmp_path):
    core = elf.sparse_copy(sample.core, tmp_path / "core")
    with subprocess.Popen([PROGRAM, "shell", core, "--json"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as shell:
        print("heap", file=shell.stdin, flush=True)
        assert json.loads(shell.stdout.readline())["regions"]
        os.truncate(core, 0)
        output, complaint = shell.communicate("histogram\n", timeout=60)
    assert shell.returncode == NO_ANSWER
    refused = json.loads(output)
    assert (refused["command"], refused["error"]["kind"]) == ("histogram", "unreadable_file")
    assert complaint.splitlines()[-1] == f"vmcore-analyze: {refused['error']['message']}"


def test_the_core_and_its_graph_are_read_once(sample):
    def steps(lines):
        return len(piped(sample.core, lines, "-v").stderr.splitlines())

    assert steps("dominators --top 1\n" * 3) == steps("dominators --top 1\n") > steps("")


def test_each_command_has_its_own_findings(sample):
    order = address(answer("objects", sample.core, "fixture.Order")["objects"][99]["address"])
    with elf.overwritten(sample.core, elf.file_offset(sample.core, order + 8), b"\xff" * 4):
        result = piped(sample.core, "histogram\nclasses fixture.*\n", "--json", status=PARTIAL)
        piped(sample.core, "verify\nhistogram\n", status=CORRUPT)
    assert [json.loads(line)["complete"] for line in result.stdout.splitlines()] == [False, True]


def test_a_file_that_is_no_core_is_refused_at_once():
    assert refusal("shell", __file__, status=NO_ANSWER)


class Terminal:
    def __init__(self, core, home):
        self.screen, line = pty.openpty()
        settings = {"XDG_STATE_HOME": str(home), "HOME": str(home), "TERM": "dumb"}
        self.shell = subprocess.Popen(["setsid", "--ctty", PROGRAM, "shell", core], stdin=line,
                                      stdout=line, stderr=line, env=os.environ | settings)
        os.close(line)
        self.unread = b""

    def until(self, wanted):
        """What was shown up to that text."""
        while wanted.encode() not in self.unread:
            assert select.select([self.screen], [], [], 120)[0], self.unread
            self.unread += os.read(self.screen, 4096)
        shown, _, self.unread = self.unread.partition(wanted.encode())
        return shown.decode(errors="replace")

    def await_editor(self):
        """The prompt is shown a moment before the editor takes over the terminal."""
        while termios.tcgetattr(self.screen)[3] & termios.ICANON:
            assert self.shell.poll() is None
            time.sleep(0.005)

    def type(self, keys, until=PROMPT):
        if keys != "\x03":
            self.await_editor()
        os.write(self.screen, keys.encode())
        # Editing may draw the prompt again before the line ends.
        echo = self.until("\n") if keys.endswith("\n") else ""
        return echo + self.until(until)

    def worker(self):
        """Once it waits for a key."""
        while True:
            children = Path(f"/proc/{self.shell.pid}/task/{self.shell.pid}/children").read_text()
            stat = Path(f"/proc/{children.split()[0]}/stat").read_text()
            if stat.rpartition(") ")[2].startswith("S"):
                return int(children.split()[0])

    def leave(self):
        self.await_editor()
        os.write(self.screen, b"\x04")
        return self.shell.wait(120)


@pytest.fixture
def terminal(sample, scratch):
    with contextlib.ExitStack() as stack:
        def start():
            started = Terminal(sample.core, scratch)
            stack.callback(os.close, started.screen)
            stack.callback(started.shell.kill)
            started.until(PROMPT)
            return started
        yield start


def test_completion_and_history(terminal):
    first = terminal()
    assert "  fixture.Settings\r\n  fixture.Shop" in first.type("objects fixture.S\t")
    assert "fixture.Shop" in first.type("h\t\n")
    assert "featured" in first.type("class fixture.Sett\t--to\t99\n")
    assert first.leave() == COMPLETE
    second = terminal()
    assert "class fixture.Settings --top 99" in second.type("\x10\n")
    assert "#instances" in second.type("histog\t--top 1\n")
    assert "dominators" in second.type("help\n")
    assert "1 row" in second.type('select count(*) from "fixture.Ord\twhere quanti\t> 0\n')
    assert second.leave() == COMPLETE


def test_ctrl_c_ends_only_the_line_or_the_command(terminal):
    shell = terminal()
    shell.type("half a line", until="half a line")
    shell.worker()
    shell.type("\x03")
    for _ in range(2):
        # It prints more than a terminal holds, so it cannot end before the interrupt.
        shell.type("objects java.lang.String --top all\n", until="0x")
        assert "Interrupted" in shell.type("\x03")
    assert "no command" in shell.type("nonsense\n")
    assert "#instances" in shell.type("histogram --top 1\n")
    assert shell.leave() == COMPLETE


def test_nothing_outlives_a_killed_shell(terminal):
    shell = terminal()
    ended = os.pidfd_open(shell.worker())
    shell.shell.send_signal(signal.SIGKILL)
    assert select.select([ended], [], [], 120)[0]
    os.close(ended)
