"""histogram, as a whole process, against the live VM's own and against jhsdb."""

import json

from corekit.errors import FixtureError, run_tool
from corekit.jcmd import HistogramRow

from .figures import Figure
from .measure import command_seconds, seconds
from .workload import Workload


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    _check_answer(workload)
    ours = command_seconds(workload.analyzer("histogram", heap), workload.runs)
    # One run is enough: it takes seconds, and the ratio is in the hundreds.
    jhsdb_command = workload.jhsdb(workload.small, "jmap", "--histo")
    jhsdb = seconds(lambda: run_tool(*jhsdb_command))
    jhsdb_start_up = command_seconds(workload.jhsdb(workload.small, "jinfo", "--flags"), runs=1)
    scaled = jhsdb_start_up + (jhsdb - jhsdb_start_up) * heap.objects / workload.small.objects
    name = f"histogram of {heap.objects:,} objects"
    return [
        Figure(name, ours, "live VM, less jcmd's start-up", heap.live_histogram_seconds, "s", 2),
        Figure(name, ours, f"jhsdb, scaled from {workload.small.objects:,}", scaled, "s", 1000),
    ]


def _check_answer(workload: Workload) -> None:
    """The time of a wrong answer means nothing."""
    answer = json.loads(run_tool(*workload.analyzer("histogram", workload.large, "--json")))
    rows = {HistogramRow(row["name"], row["instances"], row["bytes"]) for row in answer["classes"]}
    wrong = [row for row in workload.large.histogram if "fixture." in row.name and row not in rows]
    if wrong:
        raise FixtureError(f"the histogram disagrees with jcmd on {wrong}")
