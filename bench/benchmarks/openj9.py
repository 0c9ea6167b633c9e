"""OpenJ9's time per object against HotSpot's, if $VMCORE_OPENJ9 names a launcher."""

import json

from corekit.errors import FixtureError, run_tool
from corekit.jdks import require_jdk
from corekit.openj9.live import LAUNCHER, OpenJ9

from .figures import Figure
from .measure import running, seconds_in_turns
from .workload import Heap, Workload

SLACK = 1.5


def _measure(workload: Workload, heap: Heap) -> list[Figure]:
    shape = heap.shape
    with OpenJ9(require_jdk("8"), shape.program, [f"-Xmx{2 * shape.heap_megabytes}m"],
                list(map(str, shape.args)), dumps=["system"]) as vm:
        core = vm.request_dumps(workload.folder / "openj9.core")
    objects = json.loads(run_tool(workload.program, "histogram", core, "--json"))["total"][
        "instances"]
    if objects < 0.99 * heap.objects:
        raise FixtureError(f"the OpenJ9 core has only {objects:,} objects")
    figures = []
    for name in ("histogram", "leaks"):
        ours, hotspot = seconds_in_turns([running([workload.program, name, core]),
                                          running(workload.analyzer(name, heap))], workload.runs)
        figures.append(Figure(f"{name} of {objects:,} {shape.name} objects of OpenJ9", ours,
                              f"{SLACK:g} x HotSpot's time per object",
                              SLACK * hotspot * objects / heap.objects, "s", 1))
    core.unlink()
    return figures


def run(workload: Workload) -> list[Figure]:
    return _measure(workload, workload.large) if LAUNCHER else []
