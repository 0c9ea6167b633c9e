"""Prints each figure beside its baseline and target. Exits 1 if a target is not met."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from corekit.errors import FixtureError
from corekit.jdks import SYSTEM, require_jdk

from . import (cold, collection, histogram, hprof, jfr, leaks, memory, native, native_image,
               opening, openj9, peers, query, scale, scripting, threads, verify)
from .figures import Figure, table
from .workload import Workload

BENCHMARKS: dict[str, Callable[[Workload], Iterable[Figure]]] = {
    "histogram": histogram.run, "opening": opening.run, "memory": memory.run,
    "threads": threads.run, "verify": verify.run, "leaks": leaks.run, "hprof": hprof.run,
    "scripting": scripting.run, "jfr": jfr.run, "cold": cold.run, "collection": collection.run,
    "native": native.run, "query": query.run, "openj9": openj9.run,
    "native-image": native_image.run, "peers": peers.run, "scale": scale.run}
USUAL = [name for name in BENCHMARKS if name not in ("peers", "scale")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=USUAL,
                        help="the benchmarks to run; scale needs 20 GB of memory and 60 GB of disk")
    parser.add_argument("--objects", type=int, default=30_000_000, help="objects in the heap")
    parser.add_argument("--jhsdb-objects", type=int, default=1_000_000,
                        help="objects in the heap that jhsdb counts")
    parser.add_argument("--recording-mb", type=int, default=100,
                        help="the size of the flight recording")
    parser.add_argument("--runs", type=int, default=7, help="runs behind each median")
    parser.add_argument("--jdk", default=SYSTEM, help="'system' or a folder in $VMCORE_JDKS")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    jdk = require_jdk(options.jdk)
    program = Path(os.environ.get("VMCORE_PROGRAM", "build/vmcore-analyze")).resolve()
    print(f"JDK {jdk.major}, G1, {len(os.sched_getaffinity(0))} CPUs, "
          f"median of {options.runs} runs\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="vmcore-bench-") as folder:
        os.environ["XDG_CACHE_HOME"] = os.environ["VMCORE_BENCH_CACHE"] = f"{folder}/cache"
        workload = Workload(program, jdk, Path(folder), options.runs, options.objects,
                            options.jhsdb_objects, options.recording_mb)
        figures: list[Figure] = []
        try:
            for name in options.only:
                figures.extend(BENCHMARKS[name](workload))
        finally:
            print(table(figures))
    return 0 if all(figure.met for figure in figures) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (FixtureError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench/run: {error}")
