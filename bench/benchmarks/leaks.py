"""leaks against the live VM's heap dump alone, and against itself under other conditions."""

import json
import statistics

from corekit.errors import FixtureError, run_tool
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm

from .figures import Figure
from .floors import bare_loop_seconds
from .measure import (Command, command_seconds, peak_anonymous_bytes, running, seconds,
                      seconds_in_turns)
from .workload import Heap, Workload

BYTES_PER_OBJECT = 16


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
               "the allowance", BYTES_PER_OBJECT, "B", 1),
    ]
    core.unlink()
    return figures


def _measure(workload: Workload, heap: Heap) -> list[Figure]:
    command = workload.analyzer("leaks", heap)
    ours, live = workload.beside_live_dump(heap, command)
    return [
        Figure(f"leaks of {heap}", ours, "the live VM's heap dump", live, "s", 3,
               bare_loop_seconds(workload, heap.core)),
        Figure("its private memory, per object", peak_anonymous_bytes(command) / heap.objects,
               "the allowance", BYTES_PER_OBJECT, "B", 1),
        *_variations(workload, heap),
    ]


def limited(command: Command, megabytes: int) -> Command:
    return ["prlimit", f"--data={megabytes * 1_000_000}", *command]


def _variations(workload: Workload, heap: Heap) -> list[Figure]:
    leaks = workload.analyzer("leaks", heap, "--json")
    tight = limited(leaks, 200)
    answer = run_tool(*leaks, "--no-cache")
    if run_tool(*tight, "--no-cache") != answer:
        raise FixtureError("leaks answers differently in little memory")
    report = workload.analyzer("report", heap, "-o", str(workload.dump_file))
    in_files, alone, whole_report, first = seconds_in_turns(
        [running(each) for each in (tight, [*leaks, "--jobs=1"], report, leaks)],
        workload.runs, workload.dump_file)
    figures = [
        Figure("in 200 MB", in_files, "3 x its time with no limit", 3 * first, "s", 1),
        Figure("with every CPU", first, "one thread", alone, "s", 1.7),
        Figure("report", whole_report, "1.3 x leaks", 1.3 * first, "s", 1)]
    suspect = json.loads(answer)["suspects"][0]["address"]
    for name, *options in (["dominators"], ["paths", suspect], ["leaks"]):
        later = running(workload.analyzer(name, heap, *options))
        taken = statistics.median(seconds(later, keeps_cache=True) for _ in range(workload.runs))
        figures.append(Figure(f"{name} after leaks", taken, "the first leaks", first, "s", 10))
    return figures


def run(workload: Workload) -> list[Figure]:
    figures = [figure for heap in workload.heaps for figure in _measure(workload, heap)]
    return [*figures, *_long_list(workload, figures[0].value / workload.large.objects)]
