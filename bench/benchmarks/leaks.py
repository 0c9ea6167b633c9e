"""leaks against the live VM's heap dump alone, its private memory, and a very long list."""

from corekit.flags import COLLECTORS
from corekit.jvm import Jvm

from .figures import Figure
from .floors import bare_loop_seconds
from .measure import Command, command_seconds, peak_anonymous_bytes
from .workload import Heap, Workload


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


def _measure(workload: Workload, heap: Heap) -> list[Figure]:
    command = workload.analyzer("leaks", heap)
    ours, live = workload.beside_live_dump(heap, command)
    return [
        Figure(f"leaks of {heap}", ours, "the live VM's heap dump", live, "s", 1.5,
               bare_loop_seconds(workload, heap.core)),
        Figure("its private memory, per object", peak_anonymous_bytes(command) / heap.objects,
               "the allowance", 32, "B", 1),
    ]


def run(workload: Workload) -> list[Figure]:
    figures = [figure for heap in workload.heaps for figure in _measure(workload, heap)]
    return [*figures, *_long_list(workload, figures[0].value / workload.large.objects)]
