"""jfr against the JDK's `jfr summary` and `jfr print`, and its memory against a chunk's size."""

import json
import re
import subprocess
from pathlib import Path

from corekit.errors import FixtureError, run_tool
from corekit.jvm import Jvm

from .figures import Figure
from .measure import Command, command_seconds, peak_anonymous_bytes, seconds
from .workload import Workload

BYTES_PER_EVENT = 48
TARGET = 5


def run(workload: Workload) -> list[Figure]:
    recording = _record(workload)
    size = f"{recording.stat().st_size / 1e6:.0f} MB"
    tool = workload.jdk.tool("jfr")
    count: Command = [workload.program, "jfr", recording]
    printing: Command = [*count, "--events", "*"]
    _check_count(workload, recording)
    return [
        Figure(f"jfr of {size}", command_seconds(count, workload.runs), "jfr summary",
               command_seconds([tool, "summary", recording], min(workload.runs, 3)), "s", TARGET),
        Figure(f"jfr --events of {size}", seconds(lambda: _discard(printing)),
               "jfr print", seconds(lambda: _discard([tool, "print", recording])), "s", TARGET),
        Figure("memory of jfr --events", peak_anonymous_bytes(printing) / 1e6,
               "the largest chunk", _largest_chunk(recording) / 1e6, "MB", 1),
    ]


def _record(workload: Workload) -> Path:
    recording = workload.folder / "large.jfr"
    events = workload.recording_megabytes * 10**6 // BYTES_PER_EVENT
    flags = ["-XX:StartFlightRecording=disk=true,maxsize=0,settings=profile",
             f"-XX:FlightRecorderOptions=repository={workload.folder}"]
    with Jvm(workload.jdk, "Recorded", flags, [str(events), str(recording)]) as jvm:
        jvm.ask("dump")
    return recording


def _discard(command: Command) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _check_count(workload: Workload, recording: Path) -> None:
    """The time of a wrong answer means nothing."""
    ours = json.loads(run_tool(workload.program, "jfr", recording, "--json"))["counts"]
    theirs = run_tool(workload.jdk.tool("jfr"), "summary", recording)
    if not re.search(rf"fixture\.Tick +{ours['fixture.Tick']} ", theirs):
        raise FixtureError("jfr does not count what the JDK's `jfr summary` does")


def _largest_chunk(recording: Path) -> int:
    sizes = [0]
    with recording.open("rb") as file:
        while header := file.read(16):
            sizes.append(int.from_bytes(header[8:], "big"))
            file.seek(sum(sizes))
    return max(sizes)
