"""Runs other projects' readers, VisualVM's and ddmlib, on the files that the program writes."""

import atexit
import functools
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from corekit import jdks
from corekit.errors import run_tool
from corekit.javac import QUICK_START
from realapps.visualvm import HEAP_LIBRARY

JARS = [HEAP_LIBRARY, "/usr/share/java/com.android.tools.ddms.ddmlib.jar"]


@functools.cache
def _class_path():
    classes = tempfile.mkdtemp(prefix="vmcore-readers-")
    atexit.register(shutil.rmtree, classes, ignore_errors=True)
    run_tool(jdks.require_jdk(jdks.SYSTEM).tool("javac"), *QUICK_START, "-cp", ":".join(JARS),
             "-d", classes, *(Path(__file__).parent / "readers").glob("*.java"))
    return ":".join([classes, *JARS])


def _run(reader, *files):
    flags = [flag.removeprefix("-J") for flag in QUICK_START]
    return run_tool(jdks.require_jdk(jdks.SYSTEM).tool("java"), *flags, "-cp", _class_path(),
                    reader, *files)


def visualvm_facts(*dumps):
    """For each dump, {"class" | "object" | "thread": {id: cells}} as HeapFacts.java lists them."""
    _run("HeapFacts", *dumps)
    for dump in dumps:
        facts = defaultdict(dict)
        for line in Path(f"{dump}.facts").read_text().splitlines():
            kind, identity, *cells, _ = line.split("\t")
            facts[kind][int(identity)] = cells
        yield facts


def ddmlib_chunks(file):
    """Each as (type, heap id, start, length, [(solidity, kind, bytes)])."""
    for line in _run("SegmentFacts", file).splitlines():
        name, heap, *rest = line.split()
        start, length, *elements = rest or (0, 0)
        yield (name, int(heap), int(start), int(length),
               [tuple(map(int, each.split(","))) for each in elements])
