"""Private memory of histogram."""

from .figures import Figure
from .measure import peak_anonymous_bytes
from .workload import Workload

MEGABYTE = 1_000_000


def run(workload: Workload) -> list[Figure]:
    command = workload.analyzer("histogram", workload.large)
    peak = max(peak_anonymous_bytes(command) for _ in range(workload.runs))
    allowance = 64 + 0.02 * workload.large.used_bytes / MEGABYTE
    return [Figure("private memory of histogram", peak / MEGABYTE, "64 MB + 2% of the heap",
                   allowance, "MB", 1)]
