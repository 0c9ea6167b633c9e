"""What a heap's bytes cost with no work done on them."""

import functools
import json
import os
from pathlib import Path

from corekit import elf
from corekit.errors import run_tool
from corekit.native import compiled_program

from .measure import command_seconds
from .workload import Workload

_BLOCK = 4 << 20


@functools.cache
def stretches(program: Path, core: Path) -> list[tuple[int, int]]:
    """The offset and size in the file of each part of the heap that is in use."""
    regions = json.loads(run_tool(program, "heap", core, "--json"))["regions"]
    used = [(int(each["start"], 16), int(each["top"], 16)) for each in regions]
    return [(elf.file_offset(core, start), top - start) for start, top in used if top > start]


def bare_loop_seconds(workload: Workload, core: Path) -> float:
    parts = [f"{offset}:{size}" for offset, size in stretches(workload.program, core)]
    threads = str(len(os.sched_getaffinity(0)))
    touch = compiled_program(workload.jdk, "touch", "-pthread")
    return command_seconds([touch, core, threads, *parts], workload.runs)


def read_heap(workload: Workload, core: Path) -> None:
    block = memoryview(bytearray(_BLOCK))
    with core.open("rb", buffering=0) as file:
        for offset, size in stretches(workload.program, core):
            file.seek(offset)
            for done in range(0, size, _BLOCK):
                file.readinto(block[:size - done])


def write(file: Path, size: int) -> None:
    block = b"\x21" * (1 << 20)
    with file.open("wb", buffering=0) as stream:
        for start in range(0, size, len(block)):
            stream.write(block[:size - start])


def evict(core: Path) -> None:
    """Takes the file out of the page cache."""
    with core.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
