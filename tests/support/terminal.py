"""Runs the program with a terminal for its standard error."""

import contextlib
import os
import pty
import subprocess

from analyzer import PROGRAM


def shown_on_terminal(*args):
    screen, line = pty.openpty()
    shown = b""
    with subprocess.Popen([PROGRAM, *map(str, args)], stdout=subprocess.DEVNULL, stderr=line):
        os.close(line)
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while piece := reader.read(4096):
                shown += piece
    return shown.decode()
