"""The heaps that the benchmarks share, each built once and only if one asks for it."""

import functools
import os
from dataclasses import dataclass, field
from pathlib import Path

from corekit.flags import COLLECTORS
from corekit.jcmd import HistogramRow
from corekit.jdks import Jdk
from corekit.jvm import Jvm

from .measure import Command, median_seconds, median_seconds_writing

SERVICE_CLASSES = 3_000


@dataclass(frozen=True)
class Shape:
    name: str
    program: str
    args: tuple[int, ...]
    heap_megabytes: int

    @classmethod
    def uniform(cls, objects: int) -> "Shape":
        # Its objects average 30 bytes with the references to them; the rest is room for G1.
        return cls("uniform", "BigHeap", (objects,), 64 + (objects * 48 >> 20))

    @classmethod
    def service(cls, objects: int, classes: int = SERVICE_CLASSES) -> "Shape":
        return cls("service", "Service", (objects, classes), 64 + (objects * 75 >> 20))


@dataclass(frozen=True)
class Heap:
    shape: Shape
    core: Path
    histogram: list[HistogramRow]
    live_histogram_seconds: float

    def __str__(self) -> str:
        return f"{self.objects:,} {self.shape.name} objects"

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
    _dump_seconds: dict[Shape, float] = field(default_factory=dict)

    def live_dump_seconds(self, heap: Heap) -> float:
        """The live VM's `GC.heap_dump -all` of such a heap, less jcmd's start-up."""
        if heap.shape not in self._dump_seconds:
            file = self.folder / "live.hprof"
            with self._start(heap.shape) as jvm:
                jcmd = jvm.jcmd
                start_up = median_seconds(lambda: jcmd.run("VM.version"), self.runs)
                whole = median_seconds_writing(
                    file, lambda: jcmd.run("GC.heap_dump", "-all", str(file)),
                    min(self.runs, 3))
            self._dump_seconds[heap.shape] = whole - start_up
        return self._dump_seconds[heap.shape]

    @functools.cached_property
    def heaps(self) -> tuple[Heap, Heap]:
        """The large heap, and one of its size that is shaped like a real application's."""
        return self.large, self.build("service.core", Shape.service(self.objects))

    @functools.cached_property
    def large(self) -> Heap:
        return self.build("large.core", Shape.uniform(self.objects))

    @functools.cached_property
    def small(self) -> Heap:
        """For jhsdb, which would need minutes on the large one."""
        return self.build("small.core", Shape.uniform(self.jhsdb_objects))

    def analyzer(self, command: str, heap: Heap, *options: str) -> Command:
        return [self.program, command, heap.core, *options]

    def jhsdb(self, heap: Heap, *tool: str) -> Command:
        return [self.jdk.tool("jhsdb"), *tool, "--exe", self.jdk.tool("java"), "--core", heap.core]

    def _start(self, shape: Shape) -> Jvm:
        flags = [COLLECTORS["G1"], f"-Xmx{shape.heap_megabytes}m",
                 "-XX:CompressedClassSpaceSize=128m"]
        return Jvm(self.jdk, shape.program, flags, list(map(str, shape.args)))

    def build(self, name: str, shape: Shape) -> Heap:
        with self._start(shape) as jvm:
            jcmd = jvm.jcmd
            start_up = median_seconds(lambda: jcmd.run("VM.version"), self.runs)
            whole = median_seconds(lambda: jcmd.run("GC.class_histogram", "-all"), self.runs)
            histogram = jcmd.histogram()
            core = jvm.dump(self.folder / name)
        # Otherwise the kernel would still be writing the core out during the measurements.
        with core.open("rb") as file:
            os.fsync(file.fileno())
        return Heap(shape, core, histogram, whole - start_up)
