"""The heaps that the benchmarks share, each built once and only if one asks for it."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corekit.flags import COLLECTORS
from corekit.jcmd import HistogramRow
from corekit.jdks import Jdk
from corekit.jvm import Jvm

from .measure import Command, await_idle, running, seconds_in_turns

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

    @property
    def dump_file(self) -> Path:
        return self.folder / "heap.hprof"

    def beside_live_histogram(self, heap: Heap, command: Command) -> tuple[float, float]:
        return self._beside_live_vm(heap, command, "GC.class_histogram", "-all")

    def beside_live_dump(self, heap: Heap, command: Command) -> tuple[float, float]:
        return self._beside_live_vm(heap, command, "GC.heap_dump", "-all", str(self.dump_file))

    def _beside_live_vm(self, heap: Heap, command: Command, *request: str) -> tuple[float, float]:
        """The command's seconds, and those of a VM with such a heap, less jcmd's start-up."""
        with self.start(heap.shape) as jvm:
            await_idle(jvm.pid)
            jcmd = jvm.jcmd
            ours, start_up, whole = seconds_in_turns(
                [running(command), lambda: jcmd.run("VM.version"), lambda: jcmd.run(*request)],
                self.runs, self.dump_file)
        return ours, whole - start_up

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

    def start(self, shape: Shape, more_flags: Sequence[str] = ()) -> Jvm:
        flags = [COLLECTORS["G1"], f"-Xmx{shape.heap_megabytes}m",
                 "-XX:CompressedClassSpaceSize=128m", *more_flags]
        return Jvm(self.jdk, shape.program, flags, list(map(str, shape.args)))

    def build(self, name: str, shape: Shape) -> Heap:
        with self.start(shape) as jvm:
            histogram = jvm.jcmd.histogram()
            core = jvm.dump(self.folder / name)
        # Otherwise the kernel would still be writing the core out during the measurements.
        with core.open("rb") as file:
            os.fsync(file.fileno())
        return Heap(shape, core, histogram)
