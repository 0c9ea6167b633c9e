"""The heaps that the benchmarks share, each built once and only if one asks for it."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

from corekit.flags import COLLECTORS
from corekit.jcmd import HistogramRow
from corekit.jdks import Jdk
from corekit.jvm import Jvm

from .measure import Command, median_seconds, median_seconds_writing

# BigHeap's objects average 30 bytes with the references to them; the rest is room for G1.
_HEAP_BYTES_PER_OBJECT = 48


@dataclass(frozen=True)
class Heap:
    core: Path
    histogram: list[HistogramRow]
    live_histogram_seconds: float

    @property
    def objects(self) -> int:
        return sum(row.instances for row in self.histogram)

    @property
    def used_bytes(self) -> int:
        return sum(row.bytes for row in self.histogram)


@dataclass
class Workload:
    program: Path
    jdk: Jdk
    folder: Path
    runs: int
    objects: int
    jhsdb_objects: int
    recording_megabytes: int = 100

    @functools.cached_property
    def live_dump_seconds(self) -> float:
        """The live VM's `GC.heap_dump -all` of the large heap, less jcmd's start-up."""
        file = self.folder / "live.hprof"
        with self._start(self.objects) as jvm:
            start_up = median_seconds(lambda: jvm.jcmd.run("VM.version"), self.runs)
            whole = median_seconds_writing(
                file, lambda: jvm.jcmd.run("GC.heap_dump", "-all", str(file)), self.runs)
        return whole - start_up

    @functools.cached_property
    def large(self) -> Heap:
        return self.build("large.core", self.objects)

    @functools.cached_property
    def small(self) -> Heap:
        """For jhsdb, which would need minutes on the large one."""
        return self.build("small.core", self.jhsdb_objects)

    def analyzer(self, command: str, heap: Heap, *options: str) -> Command:
        return [self.program, command, heap.core, *options]

    def jhsdb(self, heap: Heap, *tool: str) -> Command:
        return [self.jdk.tool("jhsdb"), *tool, "--exe", self.jdk.tool("java"), "--core", heap.core]

    def _start(self, objects: int) -> Jvm:
        megabytes = 64 + (objects * _HEAP_BYTES_PER_OBJECT >> 20)
        return Jvm(self.jdk, "BigHeap", [COLLECTORS["G1"], f"-Xmx{megabytes}m"], [str(objects)])

    def build(self, name: str, objects: int) -> Heap:
        with self._start(objects) as jvm:
            jcmd = jvm.jcmd
            start_up = median_seconds(lambda: jcmd.run("VM.version"), self.runs)
            whole = median_seconds(lambda: jcmd.run("GC.class_histogram", "-all"), self.runs)
            histogram = jcmd.histogram()
            core = jvm.dump(self.folder / name)
        # Otherwise the kernel would still be writing the core out during the measurements.
        with core.open("rb") as file:
            os.fsync(file.fileno())
        return Heap(core, histogram, whole - start_up)
