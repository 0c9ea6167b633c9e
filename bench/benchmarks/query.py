"""A filter on a field, in SQL, against the live VM's histogram."""

import json

from corekit.errors import FixtureError, run_tool

from .figures import Figure
from .measure import Command, peak_anonymous_bytes
from .workload import Heap, Workload

CLASS = "fixture.BigHeap$Link"
SLACK = 1.33


def _filter(workload: Workload, heap: Heap) -> Command:
    return workload.analyzer("query", heap, f'SELECT count(*) FROM "{CLASS}" WHERE weight < 1')


def run(workload: Workload) -> list[Figure]:
    heap = workload.large
    command = _filter(workload, heap)
    (count,) = (row.instances for row in heap.histogram if row.name == CLASS)
    if json.loads(run_tool(*command, "--json"))["rows"] != [[count]]:
        raise FixtureError(f"the query disagrees with jcmd on the instances of {CLASS}")
    ours, live = workload.beside_live_histogram(heap, command)
    large, small = (peak_anonymous_bytes(_filter(workload, each)) / 1e6
                    for each in (heap, workload.small))
    return [Figure(f"query filters {count:,} of {heap}", ours,
                   f"{SLACK:g} x the live VM's histogram", SLACK * live, "s", 1),
            Figure("private memory of that query", large,
                   f"2 x that for {workload.small}", 2 * small, "MB", 1)]
