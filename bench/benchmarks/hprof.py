"""hprof against the live VM's heap dump and a bare write of as many bytes; its private memory."""

import json

from corekit.errors import FixtureError, run_tool

from . import floors
from .figures import Figure
from .measure import median_seconds, peak_anonymous_bytes
from .memory import MEGABYTE
from .workload import Heap, Workload


def run(workload: Workload) -> list[Figure]:
    return [figure for heap in workload.heaps for figure in _measure(workload, heap)]


def _measure(workload: Workload, heap: Heap) -> list[Figure]:
    file = workload.dump_file
    command = workload.analyzer("hprof", heap, "-o", str(file), "--json")
    answer = json.loads(run_tool(*command))
    file.unlink()
    # The time of a wrong answer means nothing. The VM's own objects may differ by a few.
    if abs(answer["objects"] - heap.objects) > 5000:
        raise FixtureError(f"hprof wrote {answer['objects']} objects of {heap.objects}")
    ours, live = workload.beside_live_dump(heap, command)
    bare = median_seconds(lambda: floors.write(file, answer["bytes"]), workload.runs, file)
    peak = peak_anonymous_bytes(command)
    file.unlink()
    return [
        Figure(f"hprof of {heap}", ours, "live VM, less jcmd's start-up", live, "s", 4, bare),
        Figure("its private memory", peak / MEGABYTE, "the allowance", 256, "MB", 1),
    ]
