"""A native image's core against HotSpot's: opening it, and the histogram's time per object."""

import json

from corekit.errors import run_tool
from corekit.native_image import NEWEST, ClosureCompiler, image_folder

from .figures import Figure
from .measure import running, seconds_in_turns
from .workload import Shape, Workload

# Each leaves about ten objects, most of them garbage.
LITERALS = 1_000_000


def run(workload: Workload) -> list[Figure]:
    with ClosureCompiler(image_folder(NEWEST) / "compiler", ["-Xmn2g", "-Xms4g"],
                         strings=LITERALS) as compiler:
        core = compiler.abort(workload.folder / "image.core")
    objects = json.loads(run_tool(workload.program, "histogram", core, "--json"))["total"][
        "instances"]
    heap = workload.build("alike.core", Shape.uniform(objects))
    figures = []
    for name, what, slack, scale in (("classes", "opening", 10, 1.0),
                                     ("histogram", "histogram", 2, objects / heap.objects)):
        ours, hotspot = seconds_in_turns([running([workload.program, name, core]),
                                          running(workload.analyzer(name, heap))], workload.runs)
        figures.append(Figure(f"{what} of a native image of {objects:,} objects", ours,
                              f"{slack} x that of as many of HotSpot", slack * hotspot * scale,
                              "s", 1))
    core.unlink()
    heap.core.unlink()
    return figures
