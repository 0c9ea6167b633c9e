"""histogram of a core that is not in the page cache, against reading the heap's bytes in order."""

import functools
import statistics

from corekit.errors import run_tool

from . import floors
from .figures import Figure
from .measure import seconds
from .workload import Workload

NEAR = 1.25


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    actions = (functools.partial(run_tool, *workload.analyzer("histogram", heap)),
               functools.partial(floors.read_heap, workload, heap.core))
    floors.stretches(workload.program, heap.core)
    times: tuple[list[float], ...] = ([], [])
    # In turns, since a shared disk's speed drifts.
    for _ in range(workload.runs):
        for action, taken in zip(actions, times):
            floors.evict(heap.core)
            taken.append(seconds(action))
    ours, disk = map(statistics.median, times)
    return [Figure(f"histogram of {heap}, cold", ours, f"{NEAR:g} x reading it", NEAR * disk, "s",
                   1, disk)]
