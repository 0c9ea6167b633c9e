"""hprof against the live VM's heap dump and a bare write of as many bytes; its private memory."""

import json
from pathlib import Path

from corekit.errors import FixtureError, run_tool

from .figures import Figure
from .measure import median_seconds_writing, peak_anonymous_bytes
from .memory import MEGABYTE
from .workload import Workload


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    file = workload.folder / "large.hprof"
    command = workload.analyzer("hprof", heap, "-o", str(file), "--json")
    answer = json.loads(run_tool(*command))
    file.unlink()
    # The time of a wrong answer means nothing. The VM's own objects may differ by a few.
    if abs(answer["objects"] - heap.objects) > 5000:
        raise FixtureError(f"hprof wrote {answer['objects']} objects of {heap.objects}")
    ours = median_seconds_writing(file, lambda: run_tool(*command), workload.runs)
    bare = median_seconds_writing(file, lambda: _write(file, answer["bytes"]), workload.runs)
    peak = peak_anonymous_bytes(command)
    file.unlink()
    name = f"hprof of {heap.objects:,} objects"
    return [
        Figure(name, ours, "live VM, less jcmd's start-up", workload.live_dump_seconds, "s", 3),
        Figure(name, ours, f"writing {answer['bytes'] // MEGABYTE:,} MB alone", bare, "s", 0),
        Figure("private memory of hprof", peak / MEGABYTE, "the allowance", 256, "MB", 1),
    ]


def _write(file: Path, size: int) -> None:
    block = b"\x21" * (1 << 20)
    with file.open("wb", buffering=0) as stream:
        for start in range(0, size, len(block)):
            stream.write(block[:size - start])
