"""histogram, as a whole process, against the live VM's own and against jhsdb."""

import json
from dataclasses import replace

from corekit.errors import FixtureError, run_tool
from corekit.jcmd import HistogramRow

from .figures import Figure
from .floors import bare_loop_seconds
from .measure import command_seconds, seconds
from .workload import Heap, Workload


def run(workload: Workload) -> list[Figure]:
    figures = [_against_live_vm(workload, heap) for heap in workload.heaps]
    # One run is enough: it takes seconds, and the ratio is in the hundreds.
    jhsdb_command = workload.jhsdb(workload.small, "jmap", "--histo")
    jhsdb = seconds(lambda: run_tool(*jhsdb_command))
    start_up = command_seconds(workload.jhsdb(workload.small, "jinfo", "--flags"), runs=1)
    scaled = start_up + (jhsdb - start_up) * workload.large.objects / workload.small.objects
    baseline = f"jhsdb, scaled from {workload.small.objects:,}"
    return [*figures, replace(figures[0], baseline_name=baseline, baseline=scaled, target=1000)]


def _against_live_vm(workload: Workload, heap: Heap) -> Figure:
    check_answer(workload, heap)
    ours, live = workload.beside_live_histogram(heap, workload.analyzer("histogram", heap))
    return Figure(f"histogram of {heap}", ours, "live VM, less jcmd's start-up", live, "s", 4,
                  bare_loop_seconds(workload, heap.core))


def check_answer(workload: Workload, heap: Heap) -> None:
    """The time of a wrong answer means nothing."""
    answer = json.loads(run_tool(*workload.analyzer("histogram", heap, "--json")))
    rows = {HistogramRow(row["name"], row["instances"], row["bytes"]) for row in answer["classes"]}
    wrong = [row for row in heap.histogram if "fixture." in row.name and row not in rows]
    if wrong:
        raise FixtureError(f"the histogram disagrees with jcmd on {wrong[:10]}")
