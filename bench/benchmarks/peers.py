"""leaks against VisualVM, which needs minutes for the large heaps and so gets a tenth of them."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from corekit.errors import run_tool
from realapps.visualvm import HEAP_LIBRARY

from .figures import Figure
from .measure import command_seconds, running, seconds
from .workload import Shape, Workload


def run(workload: Workload) -> Iterator[Figure]:
    folder = workload.folder / "visualvm"
    run_tool(workload.jdk.tool("javac"), "-cp", HEAP_LIBRARY, "-d", folder,
             Path(__file__).with_name("BiggestObjects.java"))
    for shape in (Shape.uniform(workload.objects // 10), Shape.service(workload.objects // 10)):
        heap = workload.build("peer.core", shape)
        hprof = folder / f"{shape.name}.hprof"
        run_tool(*workload.analyzer("hprof", heap, "-o", str(hprof)))
        theirs = seconds(running(
            [workload.jdk.java, "-cp", f"{folder}:{HEAP_LIBRARY}", "BiggestObjects", hprof]))
        ours = command_seconds(workload.analyzer("leaks", heap), workload.runs)
        yield Figure(f"leaks of {heap}", ours, "VisualVM's retained sizes", theirs, "s", 1)
        heap.core.unlink()
    shutil.rmtree(folder)
