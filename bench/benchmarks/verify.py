"""verify against the live VM's histogram, and its private memory."""

from .figures import Figure
from .floors import bare_loop_seconds
from .measure import peak_anonymous_bytes
from .memory import MEGABYTE
from .workload import Heap, Workload


def run(workload: Workload) -> list[Figure]:
    return [figure for heap in workload.heaps for figure in _measure(workload, heap)]


def _measure(workload: Workload, heap: Heap) -> list[Figure]:
    # A status other than clean fails the run: the time of a wrong answer means nothing.
    command = workload.analyzer("verify", heap)
    allowed = 64 + 0.04 * heap.used_bytes / MEGABYTE
    ours, live = workload.beside_live_histogram(heap, command)
    return [
        Figure(f"verify of {heap}", ours, "the live VM's histogram", live, "s",
               1.25 if heap is workload.large else 1, bare_loop_seconds(workload, heap.core)),
        Figure("its private memory", peak_anonymous_bytes(command) / MEGABYTE,
               "64 MB + 4% of the heap", allowed, "MB", 1),
    ]
