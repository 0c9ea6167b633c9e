"""Time and memory of whole processes."""

import re
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Command = Sequence[str | Path]

_ANONYMOUS_KIB = re.compile(r"^RssAnon:\s+(\d+)", re.MULTILINE)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action: Callable[[], object], runs: int) -> float:
    """An untimed first run fills the page cache."""
    action()
    return statistics.median(seconds(action) for _ in range(runs))


def median_seconds_writing(file: Path, action: Callable[[], object], runs: int) -> float:
    """For an action that makes `file`. Deleting that is not timed, and nor is the first run."""
    times = []
    for _ in range(1 + runs):
        times.append(seconds(action))
        file.unlink()
    return statistics.median(times[1:])


def command_seconds(command: Command, runs: int) -> float:
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), runs)


def peak_anonymous_bytes(command: Command) -> int:
    """Polls without pause: the kernel's own peak also counts the mapped pages of the core."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            if match := _ANONYMOUS_KIB.search(status.read_text()):
                peak = max(peak, int(match[1]) * 1024)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak
