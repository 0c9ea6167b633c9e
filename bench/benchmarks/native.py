"""The accounting of malloc's blocks, half of which are held and half leaked."""

import os
from pathlib import Path

from corekit.jvm import Jvm
from corekit.native import compiled_library

from .figures import Figure
from .measure import peak_anonymous_bytes, running, seconds_in_turns
from .workload import Workload

_BLOCKS = 10_000_000


def _take(workload: Workload, blocks: int) -> Path:
    library = compiled_library(workload.jdk, "hoarder")
    with Jvm(workload.jdk, "Hoarder", [], [str(library), str(blocks)]) as jvm:
        jvm.ask("blocks")
        core = jvm.dump(workload.folder / f"blocks-{blocks}.core")
    with core.open("rb") as file:
        os.fsync(file.fileno())
    return core


def _read_once(core: Path) -> None:
    buffer = memoryview(bytearray(1 << 20))
    with core.open("rb", buffering=0) as file:
        end = file.seek(0, os.SEEK_END)
        at = 0
        while at < end:
            try:
                start = os.lseek(file.fileno(), at, os.SEEK_DATA)
            except OSError:
                return
            at = os.lseek(file.fileno(), start, os.SEEK_HOLE)
            for offset in range(start, at, len(buffer)):
                os.preadv(file.fileno(), [buffer[:at - offset]], offset)


def run(workload: Workload) -> list[Figure]:
    large, small = _take(workload, _BLOCKS), _take(workload, _BLOCKS // 10)
    ours, tenth, read = seconds_in_turns(
        [running([workload.program, "native", large]), running([workload.program, "native", small]),
         lambda: _read_once(large)], workload.runs)
    peak = peak_anonymous_bytes([workload.program, "native", large])
    large.unlink()
    small.unlink()
    return [Figure("native, 10 million blocks", ours, "ten reads of their 2 GB", 10 * read, "s", 1),
            Figure("native, ten times the blocks", ours, "15 times the time", 15 * tenth, "s", 1),
            Figure("native's private memory", peak / _BLOCKS, "the allowance", 24, "B a block", 1)]
