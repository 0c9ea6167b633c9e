"""Recordings of a program that commits numbered events, read from files and recovered from cores.

The truth is known by construction, and the JDK's own `jfr` must accept each recovered file.
"""

import contextlib
import gzip
import json
import random
import re
import shutil
import struct
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from analyzer import COMPLETE, PARTIAL, PROGRAM, USAGE, answer, refusal, run, text
from corekit import elf, jdks
from corekit.dumping import Ending
from corekit.errors import run_tool
from corekit.javac import QUICK_START, SOURCES
from corekit.jvm import Jvm
from corekit.native import compiled_library
from packing import flipped, gzipped, zipped

EARLY = 600  # several times what a thread's buffer holds
COMMITTED = EARLY + 10
NOTE = "a note that is long enough to be pooled"
SOURCE = (SOURCES / "11/fixture/Recorded.java").read_text().splitlines()


@dataclass
class Killed:
    jdk: jdks.Jdk
    core: Path
    repository: Path
    dumped: Path  # by the live VM, before the last ten events; only with a repository
    pid: int


def record(jdk, folder, disk, *flags, ending=Ending.ABORT):
    if jdk.major < 11:
        pytest.skip("the fixture needs the module jdk.jfr")
    flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", *flags,
             f"-XX:StartFlightRecording=name=probe,disk={str(disk).lower()}",
             f"-XX:FlightRecorderOptions=repository={folder}/repository"]
    return Jvm(jdk, "Recorded", flags, [str(EARLY), f"{folder}/dumped.jfr"], ending)


def kill(jdk, folder, disk, *flags, ending=Ending.ABORT):
    repository, dumped = folder / "repository", folder / "dumped.jfr"
    with record(jdk, folder, disk, *flags, ending=ending) as jvm:
        for command in ["dump"] * disk + ["commit", "late"]:
            jvm.ask(command)
        return Killed(jdk, jvm.dump(folder / "core"), repository, dumped, jvm.pid)


@pytest.fixture(scope="module")
def killed(pytestconfig):
    """One VM with a repository, for what does not depend on the JDK."""
    jdk = jdks.find_jdk((pytestconfig.getoption("jdks") or [jdks.SYSTEM])[0])
    if jdk is None:
        pytest.skip("the JDK is not installed")
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield kill(jdk, Path(folder), True)


def jdk_tool(jdk, *args):
    return run_tool(jdk.tool("jfr"), *QUICK_START, "-J-Dfile.encoding=UTF-8",
                    "-J-Dstdout.encoding=UTF-8", *args)


def ticks(path, status=COMPLETE):
    return answer("jfr", path, "--events", "fixture.Tick", status=status)["events"]


def numbers(events):
    return sorted(event["fields"]["number"] for event in events)


def line_of(code):
    return next(number for number, line in enumerate(SOURCE, 1) if code in line)


def check_tick(event):
    fields = event["fields"]
    number = fields["number"]
    assert fields == {
        "number": number, "millis": fields["millis"], "kind": "fixture.Recorded", "size": 1536,
        "note": "né世" if number % 2 else NOTE,
        "pause": -number * 10**6, "ratio": 0.25, "letter": "x", "even": number % 2 == 0}
    # The wall clock was read during the event. The VM reads its two clocks one after the other.
    start, end = event["start_ns"] / 1e6, (event["start_ns"] + event["duration_ns"]) / 1e6
    assert start - 250 <= fields["millis"] <= end + 250
    assert event["thread"]["name"] == ("short-lived" if number < EARLY // 2 else "main")
    top, caller = event["stack"]["frames"][:2]
    assert (top["class"], top["method"], top["descriptor"], top["line"]) == (
        "fixture.Recorded", "tick", "()V", line_of("tick.commit()"))
    assert caller["method"] == ("early" if number < EARLY else "last")


def check_recovered(jdk, file):
    events = ticks(file)
    assert numbers(events) == list(range(COMMITTED))
    for event in events:
        check_tick(event)
    printed = jdk_tool(jdk, "print", file)
    assert sorted(map(int, re.findall(r"^  number = (\d+)\n  millis", printed, re.MULTILINE))) == (
        list(range(COMMITTED)))
    assert printed.count('words = "the last words"') == 1
    assert printed.count("fixture.Recorded.last() line:") >= 10
    assert printed.count('eventThread = "short-lived"') >= EARLY // 2


def start_of_a_full_buffer(core):
    """As a file offset. A header ends with the end of its events, its top and two sizes."""
    tick = b"\x04\x03n\xe9\x01"  # the start of the note that is not pooled
    for segment in (each for each in elf.segments(core) if each.address > 1 << 40):
        content = elf.read_at(core, segment.offset, min(segment.file_size, 1 << 26))
        for header in re.finditer(rb"\0\0\x08\0{5}[\x30\x38\x40]\0", content):  # of 512 KiB
            start = header.start() + 16
            (end,) = struct.unpack_from("<Q", content, start - 32)
            used = end - segment.address - start
            if 0 < used <= 512 << 10 and content.count(tick, start, start + used) > 10:
                return segment.offset + start
    raise AssertionError("no buffer holds events")


def check_that_a_dropped_buffer_is_missed(core, total):
    for damage in (b"\0", b"\xff\xff\xff\x7f"):
        with elf.overwritten(core, start_of_a_full_buffer(core), damage):
            document = answer("jfr", core, status=PARTIAL)
        assert document["total"] < total
        assert "doubtful_events" in {each["kind"] for each in document["warnings"]}


def test_every_event_of_a_recording_in_memory_is_recovered_once(jdk, scratch):
    # The newest JDKs run on the CPU's own clock, where it has one, and the others on the system's.
    clock = f"-XX:{'+' if jdk.major >= 21 else '-'}UseFastUnorderedTimeStamps"
    core = kill(jdk, scratch, False, clock).core
    result = answer("jfr", core, "-o", scratch / "out.jfr")
    assert result["recording"] == {"names": ["probe"], "repository": None, "crash_file": None}
    assert result["events_from_core"] == result["total"]
    assert result["bytes"] == (scratch / "out.jfr").stat().st_size
    check_recovered(jdk, scratch / "out.jfr")
    check_that_a_dropped_buffer_is_missed(core, result["total"])


def test_every_event_is_once_in_the_join_with_the_repository(jdk, scratch):
    vm = kill(jdk, scratch, True)
    result = answer("jfr", vm.core, "-o", scratch / "out.jfr", "--repository", vm.repository)
    assert result["chunks"] == 2
    chunk = min(vm.repository.rglob("*.jfr"))
    assert "is a chunk" in refusal("jfr", vm.core, "-o", chunk, "--repository", vm.repository)
    check_recovered(jdk, scratch / "out.jfr")


def plant_false_string_buffers(core):
    """Each gives the first keys a text, and is no whole list of pooled strings."""
    empty = b"".join(bytes([key, 1]) for key in range(100))
    torn = b"".join(bytes([key, 3, 1, 65]) for key in range(100)) + b"\xff"
    for segment in (each for each in elf.segments(core) if each.address > 1 << 40):
        at = elf.read_at(core, segment.offset, min(segment.file_size, 1 << 20)).find(bytes(1 << 16))
        for page, content in enumerate((empty, torn) if at >= 0 else (), start=at // 4096 + 1):
            start = segment.address + page * 4096 + 64
            header = struct.pack("<8Q", 0, 0, start + len(content), start, 4096, 64, 0, 0)
            elf.write_at(core, segment.offset + page * 4096, header + content)


def test_flushed_strings_and_the_rate_of_the_cpus_counter(jdk, scratch):
    symbols = run_tool("nm", "--no-sort", jdk.libjvm)
    variable = re.search(r"^(\w+) [bB] \w+_max_qualified_cpu_frequencyE?$", symbols, re.MULTILINE)
    if variable is None or jdk.major < 14:
        pytest.skip("this VM does not flush, or has no symbol for the rate")
    agent = f"-agentpath:{compiled_library(jdk, 'rate')}={int(variable[1], 16)},2345678000"
    with record(jdk, scratch, True, agent, "-XX:+UseFastUnorderedTimeStamps") as jvm:
        (chunk,) = (scratch / "repository").rglob("*.jfr")
        deadline = time.monotonic() + 120
        while NOTE.encode() not in chunk.read_bytes() and time.monotonic() < deadline:
            time.sleep(0.05)
        jvm.ask("commit")
        core = jvm.dump(scratch / "core")
    plant_false_string_buffers(core)
    counts = answer("jfr", core, "-o", scratch / "out.jfr")["counts"]
    assert not any(name.startswith("unknown type") for name in counts)
    start, _, *ticks_and_rate = struct.unpack_from(">4Q", chunk.read_bytes(), 32)
    ours = struct.unpack_from(">4Q", (scratch / "out.jfr").read_bytes(), 32)
    assert [ours[0], *ours[2:]] == [start, *ticks_and_rate]
    assert {NOTE, "né世"} >= {each["fields"]["note"] for each in ticks(scratch / "out.jfr")} != set()


@pytest.mark.parametrize("name", ["21", "25", "27"])
def test_virtual_threads_that_ended_keep_their_names(need_jdk, name, scratch):
    flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:StartFlightRecording=disk=false"]
    with Jvm(need_jdk(name), "RecordedVirtually", flags) as jvm:
        jvm.ask("commit")
        core = jvm.dump(scratch / "core")
    answer("jfr", core, "-o", scratch / "out.jfr")
    threads = {each["fields"]["number"]: each["thread"] for each in ticks(scratch / "out.jfr")}
    assert {number: (each["name"], each["virtual"]) for number, each in threads.items()} == {
        number: (f"request-{number}", True) for number in range(5)}
    printed = jdk_tool(jvm.jdk, "print", "--events", "fixture.Tick", scratch / "out.jfr")
    assert printed.count('eventThread = "request-') == 5


def test_crash_handler_has_written_the_recording(need_jdk, scratch):
    vm = kill(need_jdk(jdks.SYSTEM), scratch, False, ending=Ending.CRASH)
    (path,) = re.findall(r"Location: (\S+\.jfr)", Path(f"{vm.core}.hs_err").read_text()) or (
        [f"hs_err_pid{vm.pid}.jfr"])
    assert path in refusal("jfr", vm.core, "-o", scratch / "out.jfr")
    assert not (scratch / "out.jfr").exists()
    assert path in text("summary", vm.core)
    forced = answer("jfr", vm.core, "-o", scratch / "out.jfr", "--force", status=PARTIAL)
    assert forced["counts"]["fixture.Late"] == 1


def test_core_without_a_recording(sample, scratch):
    assert "no recording" in refusal("jfr", sample.core, "-o", scratch / "out.jfr")
    assert not (scratch / "out.jfr").exists()
    assert answer("summary", sample.core)["recording"] is None


def test_summary_shows_the_last_events(killed):
    recording = answer("summary", killed.core, "--show-secrets")["recording"]
    in_core = answer("jfr", killed.core, "--events", "*")
    assert recording["names"] == ["probe"]
    assert Path(recording["repository"]).parent == killed.repository
    assert recording["events_in_memory"] == in_core["total"]
    assert recording["last_events"] == in_core["events"][-5:]
    shown = text("summary", killed.core).partition('Flight recording "probe"')[2]
    assert all(event["type"] in shown for event in recording["last_events"])


def test_report_shows_the_last_events(killed, scratch):
    run("report", killed.core, "-o", scratch / "report.html")
    page = (scratch / "report.html").read_text()
    rows = page.partition("id='recording'")[2].partition("</section>")[0].split("<tr>")[2:]
    last = answer("summary", killed.core)["recording"]["last_events"]
    assert len(rows) > len(last) > 0
    assert all(event["type"] in row for event, row in zip(reversed(last), rows))


def test_without_the_repository_a_note_names_it(killed, scratch):
    result = answer("jfr", killed.core, "-o", scratch / "out.jfr")
    assert any(str(killed.repository) in each["message"] for each in result["warnings"])
    assert result["counts"]["fixture.Late"] == 1
    assert "fixture.Late" in jdk_tool(killed.jdk, "print", scratch / "out.jfr")


def test_recovery_needs_no_symbols(killed, scratch):
    run("jfr", killed.core, "-o", scratch / "with.jfr")
    run_tool("strip", "-o", scratch / "libjvm.so", killed.jdk.libjvm)
    run("jfr", killed.core, "-o", scratch / "without.jfr", "--libjvm", scratch / "libjvm.so")
    assert (scratch / "with.jfr").read_bytes() == (scratch / "without.jfr").read_bytes()


def test_repository_may_be_a_copy_of_the_vms_own_folder(killed, scratch):
    shutil.copytree(next(killed.repository.iterdir()), scratch / "copy")
    for _ in range(2):  # the second time, the first's file is among the chunks
        run("jfr", killed.core, "-o", scratch / "copy/out.jfr", "--repository", scratch / "copy")
        assert numbers(ticks(scratch / "copy/out.jfr")) == list(range(COMMITTED))


def test_names_of_one_mended_chunk_do_not_show_in_the_next(killed, scratch):
    shutil.copytree(next(killed.repository.iterdir()), scratch / "copy")
    first = min((scratch / "copy").iterdir())
    content = first.read_bytes()
    first.write_bytes(content[:content.index(b"fixture/Recorded")])
    run("jfr", killed.core, "-o", scratch / "out.jfr", "--repository", scratch / "copy",
        status=PARTIAL)
    printed = jdk_tool(killed.jdk, "print", "--events", "fixture.Tick", scratch / "out.jfr")
    assert printed.count("fixture.Recorded.last() line:") == 10


def test_another_folder_is_not_joined(killed, scratch):
    shutil.copy(killed.dumped, scratch)
    for folder in (scratch, scratch / "absent"):
        assert str(killed.repository) in refusal("jfr", killed.core, "-o", scratch / "out.jfr",
                                                 "--repository", folder)


def test_counts_equal_jfr_summary(killed):
    rows = re.findall(r"^ (\S+) +([1-9]\d*) +\d+$", jdk_tool(killed.jdk, "summary", killed.dumped),
                      re.MULTILINE)
    assert answer("jfr", killed.dumped)["counts"] == {
        kind: int(count) for kind, count in rows
        if kind.lower() not in ("jdk.checkpoint", "jdk.metadata")}


def test_text_is_laid_out_as_by_jfr_print(killed):
    def lines(printed):
        # Releases differ in how they show times, and in whether they count hidden frames.
        return [line for line in printed.splitlines()
                if not re.match(r"  (startTime|duration|pause) = |    \.\.\.", line)]

    options = ["--events", "fixture.Tick", "--stack-depth", "2"]
    theirs = jdk_tool(killed.jdk, "print", *options, killed.dumped)
    assert lines(text("jfr", killed.dumped, *options)) == lines(theirs)


def test_gzipped_recording_of_several_chunks(killed, scratch):
    (scratch / "three.jfr").write_bytes(gzip.compress(killed.dumped.read_bytes() * 3, 1))
    assert numbers(ticks(scratch / "three.jfr")) == sorted(list(range(EARLY)) * 3)


def test_zipped_recording(killed, scratch):
    (scratch / "events.zip").write_bytes(zipped(killed.dumped.read_bytes()))
    assert numbers(ticks(scratch / "events.zip")) == list(range(EARLY))


@pytest.mark.parametrize("pack", [gzipped, zipped])
def test_flipped_bit_in_a_packed_recording_gives_no_events(killed, scratch, pack):
    content = pack(killed.dumped.read_bytes() * 8)
    for bit in random.Random(1).sample(range(2000, (len(content) - 250) * 8), 4):
        (scratch / "packed").write_bytes(flipped(content, bit))
        assert "is damaged (" in refusal("jfr", scratch / "packed", "--events", "*")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped], ids=["plain", "gzip", "zip"])
def test_cut_recording_gives_the_events_it_has(killed, scratch, pack):
    content = pack(killed.dumped.read_bytes() * 2)
    (scratch / "cut.jfr").write_bytes(content[:len(content) * 9 // 10])
    assert set(numbers(ticks(scratch / "cut.jfr", PARTIAL))) == set(range(EARLY))


def test_unfinished_chunk_gives_the_events_it_has(killed, scratch):
    content = bytearray(killed.dumped.read_bytes())
    content[8:32], content[64] = struct.pack(">3Q", 68, 0, 0), 1
    (scratch / "open.jfr").write_bytes(content)
    events = ticks(scratch / "open.jfr", PARTIAL)
    assert numbers(events) == list(range(EARLY))
    check_tick(events[-1])


def test_wrong_usage(killed, scratch):
    assert "fixture.Tick" in refusal("jfr", killed.dumped, "--events", "fixture.Tik", status=USAGE)
    assert refusal("jfr", killed.dumped, "-o", scratch / "out.jfr", status=USAGE)
    assert refusal("jfr", killed.core, "--repository", killed.repository, status=USAGE)
    assert "core" in refusal("jfr", killed.core, "-o", killed.core)


def test_recovery_to_standard_output(killed, scratch):
    words = ["jfr", killed.core, "--repository", killed.repository, "-o"]
    to_file = answer(*words, scratch / "out.jfr")
    piped = subprocess.run([PROGRAM, *words, "-", "--json"], capture_output=True, check=True)
    assert piped.stdout == (scratch / "out.jfr").read_bytes()
    assert json.loads(piped.stderr) == to_file | {"file": "-"}


def places_of_the_recorder(core):
    """File offsets in and just before the buffers that hold events, and in the metadata."""
    needles = ["né世".encode("utf-16-le"), b"\x04\x03n\xe9\x01", b"\x04\x06region", b"short-lived"]
    for segment in elf.segments(core):
        content = elf.read_at(core, segment.offset, min(segment.file_size, 1 << 26))
        for needle in needles:
            if (at := content.find(needle)) >= 0:
                yield from range(segment.offset + max(0, at - 400), segment.offset + at + 400)


def test_damage_to_the_recorder_causes_no_crash(killed, scratch):
    chance = random.Random(1)
    places = list(places_of_the_recorder(killed.core))
    assert places
    for _ in range(8):
        with contextlib.ExitStack() as corruptions:
            for place in chance.sample(places, 4):
                corruptions.enter_context(elf.overwritten(killed.core, place, chance.randbytes(4)))
            result = run("jfr", killed.core, "-o", scratch / "out.jfr", "--json", status=(0, 3, 4))
        assert json.loads(result.stdout).get("error", {}).get("kind") != "internal_error"
