"""Time and memory at ten times the usual size, against linear growth from a smaller input."""

import functools
import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from corekit import elf
from corekit.errors import FixtureError, run_tool
from corekit.flags import COLLECTORS, NO_FILE_MAPPINGS
from corekit.jvm import Jvm

from . import cold, floors
from .figures import Figure
from .histogram import check_answer
from .leaks import limited
from .measure import (Command, command_seconds, median_seconds, peak_anonymous_bytes, running,
                      seconds)
from .memory import MEGABYTE
from .workload import Heap, Shape, Workload

CLASSES = 100_000
CORES = 500
ARRAY_BYTES = 4_400_000_000
SLACK = 1.5
COLD_RUNS = 3
HEAP_COMMANDS = ("histogram", "verify", "leaks", "hprof")

# The seconds and the private megabytes of each command.
Costs = dict[str, tuple[float, float]]


def run(workload: Workload) -> Iterator[Figure]:
    for measure in (_classes, _cores, _arrays, _objects):
        yield from measure(workload)


def _objects(workload: Workload) -> Iterator[Figure]:
    small = _heap_costs(workload, workload.large, HEAP_COMMANDS)
    heap = workload.build("vast.core", Shape.uniform(10 * workload.objects))
    large = _heap_costs(workload, heap, HEAP_COMMANDS)
    for figure in _growth(f"{heap.objects:,} objects", large, small, 10):
        if figure.name.startswith("hprof") and figure.unit == "s":
            bare = _bare_write_seconds(workload, heap)
            figure = replace(figure, baseline_name="1.25 x a bare write", baseline=1.25 * bare)
        yield figure
    yield Figure("leaks of them in 2 GB",
                 seconds(running(limited(workload.analyzer("leaks", heap), 2000))),
                 "3 x its time with no limit", 3 * large["leaks"][0], "s", 1)
    yield cold.against_disk(workload, heap, COLD_RUNS)
    heap.core.unlink()


def _classes(workload: Workload) -> Iterator[Figure]:
    costs = []
    for count in (CLASSES, CLASSES // 4):
        heap = workload.build("classes.core", Shape.service(10 * count, count))
        costs.append(_heap_costs(workload, heap, ("classes", *HEAP_COMMANDS)))
        heap.core.unlink()
    return _growth(f"{CLASSES:,} classes", costs[0], costs[1], 4)


def _arrays(workload: Workload) -> Iterator[Figure]:
    costs = []
    for size in (ARRAY_BYTES, ARRAY_BYTES // 4):
        shape = Shape("two arrays", "Vast", (size,), 256 + (2 * size >> 20))
        heap = workload.build("arrays.core", shape)
        # The last element is all that holds this object.
        (held,) = json.loads(run_tool(*workload.analyzer(
            "dominators", heap, "--class", "fixture.Vast", "--json")))["objects"]
        if held["retained_bytes"] == 0:
            raise FixtureError("the last element of a large array is missed")
        costs.append(_heap_costs(workload, heap, ("histogram", "verify", "leaks")))
        heap.core.unlink()
    return _growth(f"two arrays of {ARRAY_BYTES / 1e9:g} GB", costs[0], costs[1], 4)


def _cores(workload: Workload) -> Iterator[Figure]:
    with Jvm(workload.jdk, "Shop", [COLLECTORS["Serial"], *NO_FILE_MAPPINGS]) as jvm:
        core = jvm.dump(workload.folder / "shop.core")
    # Copies, since triage counts a file once however many links it has.
    copies = [elf.sparse_copy(core, workload.folder / f"copy-{i}.core") for i in range(CORES)]
    costs = []
    for paths in (copies, copies[:CORES // 4]):
        command: Command = [workload.program, "triage", *paths, "--json"]
        if [len(each["cores"]) for each in json.loads(run_tool(*command))["buckets"]] != [
                len(paths)]:
            raise FixtureError(f"triage does not put {len(paths)} copies in one bucket")
        # From disk both times, since only the fewer would fit in the page cache.
        os.sync()
        for path in paths:
            floors.evict(path)
        elapsed = seconds(functools.partial(run_tool, *command))
        costs.append({"triage": (elapsed, peak_anonymous_bytes(command) / MEGABYTE)})
    for copy in copies:
        copy.unlink()
    return _growth(f"{CORES} cores from disk", costs[0], costs[1], 4)


def _cost(command: Command) -> tuple[float, float]:
    return command_seconds(command, 1), peak_anonymous_bytes(command) / MEGABYTE


def _writing_cost(command: Command, file: Path) -> tuple[float, float]:
    peak = peak_anonymous_bytes(command)
    file.unlink()
    return command_seconds(command, 1, file), peak / MEGABYTE


def _bare_write_seconds(workload: Workload, heap: Heap) -> float:
    """A file this large waits for the disk, where the smaller one stays in the page cache."""
    file = workload.dump_file
    run_tool(*workload.analyzer("hprof", heap, "-o", str(file)))
    size = file.stat().st_size
    file.unlink()
    return median_seconds(lambda: floors.write(file, size), 1, file)


def _heap_costs(workload: Workload, heap: Heap, commands: tuple[str, ...]) -> Costs:
    check_answer(workload, heap)
    file = workload.dump_file
    return {name: _writing_cost(workload.analyzer(name, heap, "-o", str(file)), file)
            if name == "hprof" else _cost(workload.analyzer(name, heap)) for name in commands}


def _growth(what: str, large: Costs, small: Costs, step: int) -> Iterator[Figure]:
    baseline = f"{SLACK:g} x linear from 1/{step}"
    for name in large:
        for ours, before, unit in zip(large[name], small[name], ("s", "MB")):
            yield Figure(f"{name} of {what}", ours, baseline, SLACK * step * before, unit, 1)
