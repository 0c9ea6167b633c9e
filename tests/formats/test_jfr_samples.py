"""The reader against JDK Mission Control's printouts and `jfr summary`, on JMC's own recordings.

Those are not part of the project. VMCORE_SAMPLES names a folder whose jfr/ holds them.
"""

import collections
import csv
import gzip
import html
import os
import re
from pathlib import Path

import pytest

from analyzer import PARTIAL, answer

LEGACY = ["7u40", "8u60"]
MODERN = ["9u0", "flush_incremental_metadata", "jdk18-finalizers"]


@pytest.fixture
def samples():
    folder = Path(os.environ.get("VMCORE_SAMPLES", "/nonexistent"), "jfr")
    if not folder.is_dir():
        pytest.skip("VMCORE_SAMPLES does not name a folder with JMC's recordings in jfr/")
    return folder


def legacy_types(samples, name):
    with (samples / f"{name}.counts.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def printed_by_jmc(path):
    """Each event as its type, end and frames."""
    for kind, body in re.findall(r'^<event name="[^\n]*?" path="(.*?)">\n(.*?)^</event>',
                                 path.read_text(errors="replace"), re.DOTALL | re.MULTILINE):
        times = dict(re.findall(r"^  <\(?(\w+Time|duration)\)? [^>]*>(-?\d+) ", body, re.MULTILINE))
        frames = re.findall(r'<frame method="(.*?)" modifier=".*?" line="(.*?)"', body)
        yield kind, times, tuple((html.unescape(method), line) for method, line in frames)


def frames_as_jmc(event):
    frames = event["stack"]["frames"] if event["stack"] else []
    return tuple((f"{each['class']}#{each['method']}{each['descriptor']}", str(each["line"] or -1))
                 for each in frames
                 if not re.match(r"oracle\.jrockit\.jfr\.\w+\.", each["class"]))


@pytest.mark.parametrize("name", LEGACY)
def test_counts_of_format_0_9(samples, name):
    counts = answer("jfr", samples / f"{name}.jfr")["counts"]
    # JMC prints each setting as three or four events.
    assert counts == {
        row["type_uri"]: int(row["records_in_file" if row["label"] == "Recording Setting"
                                 else "events_in_jmc_printout"])
        for row in legacy_types(samples, name)}


@pytest.mark.parametrize("name", MODERN)
def test_counts_equal_jfr_summary(samples, name):
    rows = re.findall(r"^ (\S+) +(\d+) +\d+$", (samples / f"{name}.jdk17-summary.txt").read_text(),
                      re.MULTILINE)
    expected = {kind: int(count) for kind, count in rows
                if count != "0" and not kind.endswith(("jdk.CheckPoint", "jdk.Metadata"))}
    assert answer("jfr", samples / f"{name}.jfr")["counts"] == expected


@pytest.mark.parametrize("name", [*LEGACY, *MODERN[:2]])
def test_times_and_stacks_equal_the_printout(samples, name):
    events = answer("jfr", samples / f"{name}.jfr", "--events", "*")["events"]
    renamed = {}
    if name in LEGACY:
        renamed = {row["type_uri"]: row["jmc_path"] for row in legacy_types(samples, name)}
    found, expected = collections.Counter(), collections.Counter()
    for event in events:
        kind = renamed.get(event["type"], event["type"].removeprefix("com.oracle."))
        time = event["start_ns"] + (event["duration_ns"] if name in LEGACY else 0)
        found[kind, time, frames_as_jmc(event)] += 1
    for kind, times, frames in printed_by_jmc(samples / f"{name}.jfr.txt"):
        expected[kind, int(times["endTime" if name in LEGACY else "startTime"]), frames] += 1
    if name in LEGACY:
        for counter in (found, expected):
            for key in [key for key in counter if key[0] == "jdk.ActiveSetting"]:
                del counter[key]
    assert sum(expected.values()) > 150
    assert found == expected


def test_chunks_of_different_formats_in_one_file(samples, scratch):
    parts = [samples / "8u60.jfr", samples / "9u0.jfr", samples / "7u40.jfr"]
    contents = [part.read_bytes() for part in parts]
    joined = scratch / "joined.jfr"
    joined.write_bytes(b"".join(each if each.startswith(b"FLR") else gzip.decompress(each)
                                for each in contents))
    result = answer("jfr", joined)
    assert result["chunks"] == 3
    assert result["total"] == sum(answer("jfr", part)["total"] for part in parts)


def test_cut_recording_of_format_0_9_is_still_counted(samples, scratch):
    whole = gzip.decompress((samples / "8u60.jfr").read_bytes())
    (scratch / "cut.jfr").write_bytes(whole[:-100])
    assert answer("jfr", scratch / "cut.jfr", status=PARTIAL)["total"] == 281
