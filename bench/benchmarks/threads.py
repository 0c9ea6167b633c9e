"""threads against jhsdb jstack, and how its time grows with threads, virtual threads and depth."""

import json
from collections.abc import Callable
from pathlib import Path

from corekit.errors import FixtureError, run_tool
from corekit.flags import COLLECTORS
from corekit.jdks import Jdk, require_jdk
from corekit.jvm import Jvm

from .figures import Figure
from .measure import command_seconds
from .workload import Workload

THREADS = 5_000
TYPICAL_THREADS = 200
VIRTUAL_THREADS = 100_000
STACK_KIB = 32_768
SMALLEST_STACK_KIB = 256
# Growth is measured from an input this many times smaller, and may be this much worse than linear.
STEP = 4
SLACK = 1.5


def run(workload: Workload) -> list[Figure]:
    def platform(count: int) -> Path:
        return _crowd(workload, count, SMALLEST_STACK_KIB)

    def deep(kib: int) -> Path:
        return _crowd(workload, 0, kib)

    def virtual(count: int) -> Path:
        jdk = workload.jdk if workload.jdk.major >= 21 else require_jdk("25")
        flags = ["-Xmx1g", "-Djdk.virtualThreadScheduler.parallelism=4"]
        core = _take(workload, jdk, "Carried", flags, count)
        _check_count(workload, core, count, "--virtual")
        return core

    return [
        _against_jhsdb(workload, platform(TYPICAL_THREADS)),
        Figure(f"threads beside {workload.large.objects:,} objects",
               _seconds(workload, workload.large.core),
               f"twice that beside {workload.small.objects:,}",
               2 * _seconds(workload, workload.small.core), "s", 1),
        _growth(workload, "threads", THREADS, platform),
        _growth(workload, "virtual threads", VIRTUAL_THREADS, virtual, "--virtual"),
        _growth(workload, "KiB of overflowed stack", STACK_KIB, deep),
    ]


def _against_jhsdb(workload: Workload, core: Path) -> Figure:
    jdk = workload.jdk
    jhsdb: list[str | Path] = [jdk.tool("jhsdb"), "jstack", "--exe", jdk.tool("java"),
                               "--core", core]
    return Figure(f"threads of {TYPICAL_THREADS} threads", _seconds(workload, core),
                  "jhsdb jstack", command_seconds(jhsdb, runs=1), "s", 20)


def _growth(workload: Workload, unit: str, size: int, make: Callable[[int], Path],
            *options: str) -> Figure:
    small = _seconds(workload, make(size // STEP), *options)
    core = make(size)
    large = _seconds(workload, core, *options)
    core.unlink()
    return Figure(f"threads of {size:,} {unit}", large,
                  f"{SLACK:g} x linear from {size // STEP:,}", SLACK * STEP * small, "s", 1)


def _seconds(workload: Workload, core: Path, *options: str) -> float:
    """A broken stack fails the run by its exit status."""
    return command_seconds([workload.program, "threads", core, *options], workload.runs)


def _crowd(workload: Workload, threads: int, stack_kib: int) -> Path:
    core = _take(workload, workload.jdk, "Crowd", [], threads, stack_kib)
    _check_count(workload, core, threads)
    return core


def _take(workload: Workload, jdk: Jdk, program: str, flags: list[str], *args: int) -> Path:
    with Jvm(jdk, program, [COLLECTORS["G1"], *flags], list(map(str, args))) as jvm:
        return jvm.dump(workload.folder / "threads.core")


def _check_count(workload: Workload, core: Path, count: int, *options: str) -> None:
    """The time of a wrong answer means nothing."""
    answer = json.loads(run_tool(workload.program, "threads", core, "--group", "--json", *options))
    if count > 0 and answer["threads"][0]["count"] != count:
        raise FixtureError(f"threads does not find {count:,} threads with one stack")
