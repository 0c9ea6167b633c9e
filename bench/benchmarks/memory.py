"""Private memory of histogram."""

from .figures import Figure
from .measure import peak_anonymous_bytes
from .workload import Heap, Workload

MEGABYTE = 1_000_000


def run(workload: Workload) -> list[Figure]:
    return [_measure(workload, heap) for heap in workload.heaps]


def _measure(workload: Workload, heap: Heap) -> Figure:
    command = workload.analyzer("histogram", heap)
    peak = max(peak_anonymous_bytes(command) for _ in range(workload.runs))
    allowance = 64 + 0.02 * heap.used_bytes / MEGABYTE
    return Figure(f"private memory of histogram, {heap.shape.name}", peak / MEGABYTE,
                  "64 MB + 2% of the heap", allowance, "MB", 1)
