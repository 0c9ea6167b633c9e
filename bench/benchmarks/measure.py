"""Time and memory of whole processes."""

import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Command = Sequence[str | Path]

_ANONYMOUS_KIB = re.compile(r"^RssAnon:\s+(\d+)", re.MULTILINE)
_PARTIAL = 4
_IDLE_TICKS = 5
_MOST_BUSY_SECONDS = 600


def empty_cache() -> None:
    """Removes the indexes that the program keeps. __main__ gives them a folder of their own."""
    shutil.rmtree(os.environ["VMCORE_BENCH_CACHE"], ignore_errors=True)


def seconds(action: Callable[[], object], keeps_cache: bool = False) -> float:
    if not keeps_cache:
        empty_cache()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def await_idle(pid: int) -> None:
    """G1 goes on marking for seconds after a heap is built, and would slow whatever is timed."""
    def ticks() -> int:
        after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return int(after_name[11]) + int(after_name[12])

    for _ in range(_MOST_BUSY_SECONDS):
        before = ticks()
        time.sleep(1)
        if ticks() - before <= _IDLE_TICKS:
            return
    raise TimeoutError(f"process {pid} is still busy after {_MOST_BUSY_SECONDS} s")


def seconds_in_turns(actions: Sequence[Callable[[], object]], runs: int,
                     output: Path | None = None) -> list[float]:
    """The median of each action. They take turns, since a shared machine's speed drifts. Neither
    the first round, which fills the page cache, nor deleting an action's `output` is timed."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(1 + runs):
        for action, taken in zip(actions, times):
            taken.append(seconds(action))
            if output:
                output.unlink(missing_ok=True)
    return [statistics.median(taken[1:]) for taken in times]


def median_seconds(action: Callable[[], object], runs: int, output: Path | None = None) -> float:
    return seconds_in_turns([action], runs, output)[0]


def running(command: Command, may_be_partial: bool = False) -> Callable[[], object]:
    def run() -> None:
        result = subprocess.run(command, capture_output=True)
        if not (may_be_partial and result.returncode == _PARTIAL):
            result.check_returncode()
    return run


def command_seconds(command: Command, runs: int, output: Path | None = None) -> float:
    return median_seconds(running(command), runs, output)


def peak_anonymous_bytes(command: Command) -> int:
    """Polls without pause: the kernel's own peak also counts the mapped pages of the core."""
    empty_cache()
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            if match := _ANONYMOUS_KIB.search(status.read_text()):
                peak = max(peak, int(match[1]) * 1024)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak
