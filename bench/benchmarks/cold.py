"""histogram of a core that is not in the page cache, against reading the heap's bytes in order."""

import statistics
from collections.abc import Callable

from corekit.errors import run_tool

from . import floors
from .figures import Figure
from .measure import seconds
from .workload import Heap, Workload

NEAR = 1.25


def run(workload: Workload) -> list[Figure]:
    return [against_disk(workload, workload.large, workload.runs)]


def against_disk(workload: Workload, heap: Heap, runs: int) -> Figure:
    def cold(action: Callable[[], object]) -> float:
        floors.evict(heap.core)
        return seconds(action)

    floors.stretches(workload.program, heap.core)
    # In turns, since a shared disk's speed drifts.
    pairs = [(cold(lambda: run_tool(*workload.analyzer("histogram", heap))),
              cold(lambda: floors.read_heap(workload, heap.core))) for _ in range(runs)]
    ours = statistics.median(pair[0] for pair in pairs)
    disk = statistics.median(pair[1] for pair in pairs)
    return Figure(f"histogram of {heap}, cold", ours, f"{NEAR:g} x reading it", NEAR * disk, "s",
                  1, disk)
