"""leaks against the live VM's heap dump alone, and its private memory."""

from .figures import Figure
from .measure import command_seconds, peak_anonymous_bytes
from .workload import Workload


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    command = workload.analyzer("leaks", heap)
    return [
        Figure(f"leaks of {heap.objects:,} objects", command_seconds(command, workload.runs),
               "the live VM's heap dump", workload.live_dump_seconds, "s", 1),
        Figure("private memory of leaks, per object", peak_anonymous_bytes(command) / heap.objects,
               "the allowance", 32, "B", 1),
    ]
