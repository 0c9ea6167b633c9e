"""verify against the live VM's histogram, and its private memory."""

from .figures import Figure
from .measure import command_seconds, peak_anonymous_bytes
from .memory import MEGABYTE
from .workload import Workload


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    # A status other than clean fails the run: the time of a wrong answer means nothing.
    command = workload.analyzer("verify", heap)
    allowed = 64 + 0.04 * heap.used_bytes / MEGABYTE
    return [
        Figure(f"verify of {heap.objects:,} objects", command_seconds(command, workload.runs),
               "twice the live VM's histogram", 2 * heap.live_histogram_seconds, "s", 1),
        Figure("private memory of verify", peak_anonymous_bytes(command) / MEGABYTE,
               "64 MB + 4% of the heap", allowed, "MB", 1),
    ]
