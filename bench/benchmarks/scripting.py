"""A script that reads a field of a million objects, as a whole process, against jhsdb's start."""

from corekit.errors import FixtureError, run_tool

from .figures import Figure
from .measure import running, seconds_in_turns
from .workload import Shape, Workload

CLASS = "fixture.BigHeap$Link"
SCRIPT = f"""
count = 0
for link in dump.heap.objects("{CLASS}"):
    count += 1 + link["weight"]
print(count)
"""


def run(workload: Workload) -> list[Figure]:
    # A quarter of BigHeap's objects are of this class.
    heap = workload.build("scripting.core", Shape.uniform(min(workload.objects, 4_000_000)))
    script = workload.folder / "walk.py"
    script.write_text(SCRIPT)
    command = workload.analyzer("script", heap, str(script))
    (count,) = (row.instances for row in heap.histogram if row.name == CLASS)
    if int(run_tool(*command)) != count:
        raise FixtureError(f"the script disagrees with jcmd on the instances of {CLASS}")
    ours, jhsdb = seconds_in_turns(
        [running(command), running(workload.jhsdb(heap, "jinfo", "--flags"))], workload.runs)
    return [Figure(f"script reads a field of {count:,} objects", ours, "jhsdb's start-up", jhsdb,
                   "s", 1)]
