"""leaks against the live VM's heap dump alone, its private memory, and a very long list."""

from corekit.flags import COLLECTORS
from corekit.jvm import Jvm

from .figures import Figure
from .measure import Command, command_seconds, peak_anonymous_bytes
from .workload import Workload


def _long_list(workload: Workload, seconds_per_object: float) -> list[Figure]:
    nodes = workload.objects * 5 // 3
    flags = [COLLECTORS["Epsilon"], f"-Xmx{64 + (nodes * 16 >> 20)}m"]
    with Jvm(workload.jdk, "Tangle", flags, ["list", str(nodes)]) as jvm:
        core = jvm.dump(workload.folder / "list.core")
    command: Command = [workload.program, "leaks", core]
    figures = [
        Figure(f"leaks of a linked list of {nodes:,}", command_seconds(command, 1),
               "twice the large heap's time per object", 2 * nodes * seconds_per_object, "s", 1),
        Figure("its private memory, per object", peak_anonymous_bytes(command) / nodes,
               "the allowance", 32, "B", 1),
    ]
    core.unlink()
    return figures


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    command = workload.analyzer("leaks", heap)
    seconds = command_seconds(command, workload.runs)
    return [
        Figure(f"leaks of {heap.objects:,} objects", seconds,
               "the live VM's heap dump", workload.live_dump_seconds, "s", 1),
        Figure("private memory of leaks, per object", peak_anonymous_bytes(command) / heap.objects,
               "the allowance", 32, "B", 1),
        *_long_list(workload, seconds / heap.objects),
    ]
