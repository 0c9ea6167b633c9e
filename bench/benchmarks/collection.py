"""Cores taken inside a full collection, against a quiet core of the same heap."""

import os
import random
from pathlib import Path

from corekit.gc_log import FULL_GC_PHASES, GcLog

from .figures import Figure
from .measure import running, seconds_in_turns
from .workload import Workload


def _take(workload: Workload, phase: str) -> Path:
    log = GcLog(workload.folder / f"{phase}.log")
    with workload.start(workload.large.shape, ["-XX:MarkSweepDeadRatio=0", *log.flags]) as jvm:
        jvm.tell("collect")
        log.await_moment(phase, random.Random(1), patience_seconds=60)
        core = jvm.dump_at_once(workload.folder / "collection.core")
    with core.open("rb") as file:
        os.fsync(file.fileno())
    return core


def run(workload: Workload) -> list[Figure]:
    figures = []
    for phase in (FULL_GC_PHASES[0], *FULL_GC_PHASES[2:4]):
        core = _take(workload, phase)
        for command in ("histogram", "verify", "leaks"):
            ours, quiet = seconds_in_turns(
                [running([workload.program, command, core], may_be_partial=True),
                 running(workload.analyzer(command, workload.large))], workload.runs)
            figures.append(Figure(f"{command} in a full collection: {phase}", ours,
                                  "twice a quiet core's time", 2 * quiet, "s", 1))
        core.unlink()
    return figures
